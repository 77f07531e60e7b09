"""Moving pictures of solutions."""

import base64
import functools
import numbers
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fewest import mario, style
from fewest.compiler.jit import Array
from fewest.core import picture
from fewest.core.errors import InputError
from fewest.core.result import Result
from fewest.lab import output
from fewest.lab.plots import levels
from fewest.lab.watching import map_still, sheet
from fewest.lab.watching.maps import Map
from fewest.lab.watching.sheet import EM, LINE
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.search import Instance, SearchResult, instance_of
from fewest.style import draw_pictures

MOST_MOVES, LAST_MILLISECONDS = 600, 1500
MOST_WIDTH, MOST_HEIGHT = 560, 360  # of a map, in points


@dataclass(frozen=True, repr=False)
class Animation:
    """A GIF, which shows itself in a notebook."""

    gif: bytes

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.gif)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        source = f"data:image/gif;base64,{base64.b64encode(self.gif).decode()}"
        return {"text/html": f'<img alt="A solution, move by move" src="{source}">', "text/plain": repr(self)}

    def __repr__(self) -> str:
        return "<Animation>"


def animate(result: Result, *, ticks_per_second: float | None = None) -> Animation:
    """A solution, move by move: of a board, a maze or any other puzzle, or as Mario's screen shows it.

    Args:
        result: A result that has a solution.
        ticks_per_second: Moves a second: by default 10 on a map, and otherwise 3.

    Returns:
        A GIF, which a notebook shows.
    """
    if not hasattr(result, "puzzle") or not isinstance(result, Result):
        raise InputError(f"Expected the result of solving one puzzle or level, not this {type(result).__name__}.")
    moves, instance = getattr(result, "moves", ()), instance_of(result.puzzle)
    if result.length is None or len(moves) > MOST_MOVES:
        raise InputError(f"An animation needs a solution, of at most {MOST_MOVES} moves.")
    rate = (10 if instance.shows_route else 3) if ticks_per_second is None else ticks_per_second
    if not (isinstance(rate, numbers.Real) and rate > 0):
        raise InputError(f"ticks_per_second is a number above 0, not {rate!r}.")

    def frames() -> Iterator[bytes]:
        if isinstance(result, mario.LevelResult):
            yield from map(output.png_of, levels.screens(result))
            return
        path = result.path if isinstance(result, SearchResult) else instance.follow(moves)[1]
        titles = ["start", *(f"step {step}: {move}" for step, move in enumerate(moves, 1))]
        yield from (_pictures if instance.spot(instance.start) is None else _maps)(instance, path, titles)

    def work(job: Job) -> bytes:
        return output.as_gif(frames(), [1000 / rate] * len(moves) + [LAST_MILLISECONDS], job)

    return Animation(jobs.run(work, threads=1, progress=True))


def _pictures(instance: Instance, path: list[Array], titles: list[str]) -> Iterator[bytes]:
    def draw(shown: Any, title: str, ax: Any) -> None:
        draw_pictures([shown], [""], ax).set_title(style.literal(title), size=EM)

    for step, title in enumerate(titles):
        shown = instance.picture(path[: step + 1])
        inches = min(0.7, 6.5 / shown.width, 4.5 / shown.height)
        size = max(inches * shown.width, 2.2), inches * shown.height + 0.5
        yield output.as_png(functools.partial(draw, shown, title), size)


def _maps(instance: Instance, path: list[Array], titles: list[str]) -> Iterator[bytes]:
    """As the stepper draws them: a long map follows the route, and the coins are numbered as it collects them."""
    shown, spots = Map(instance), list(map(instance.spot, path))
    width = min(max(map_still.MOST_SCALE * shown.width, 12 * EM), MOST_WIDTH)
    height = map_still.height_of(shown, width, MOST_HEIGHT) + 1.5 * LINE

    def draw(step: int, ax: Any) -> None:
        room, route = sheet.sheet(ax), list(filter(None, spots[: step + 1]))
        sheet.write(ax, 0, LINE / 2, "".join(sheet.wrapped(titles[step], room.width, 1)), ha="left")
        moment = map_still.Moment(route, route[-1], {route[-1]: (picture.SKY, "")})
        map_still.draw(ax, room._replace(top=1.5 * LINE, height=room.height - 1.5 * LINE), shown, moment, {})

    for step in range(len(path)):
        yield output.as_png(functools.partial(draw, step), sheet.inches(width, height))
