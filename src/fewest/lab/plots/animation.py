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
from fewest.core.errors import InputError
from fewest.core.result import Result
from fewest.lab import output
from fewest.lab.plots import levels
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.search import instance_of
from fewest.style import draw_pictures

MOST_MOVES, LAST_MILLISECONDS = 600, 1500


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
        path = instance.follow(moves)[1]
        for step in range(len(path)):
            shown = instance.picture(path[: step + 1])
            title = style.literal(f"step {step}: {moves[step - 1]}") if step else "start"
            inches = min(0.7, 6.5 / shown.width, 4.5 / shown.height)
            size = max(inches * shown.width, 2.2), inches * shown.height + 0.5
            yield output.as_png(functools.partial(_draw, shown, title), size)

    def work(job: Job) -> bytes:
        return output.as_gif(frames(), [1000 / rate] * len(moves) + [LAST_MILLISECONDS], job)

    return Animation(jobs.run(work, threads=1, progress=True))


def _draw(shown: Any, title: str, ax: Any) -> None:
    draw_pictures([shown], [""], ax).set_title(title, size=10)
