"""fewest mario"""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewest.cli.common import Json, MemoryLimit, TimeLimit, report
from fewest.core.errors import InputError
from fewest.core.words import quoted
from fewest.runtime.files import write_signed

if TYPE_CHECKING:
    from fewest.mario.result import LevelResult, MarioResult

app = typer.Typer(
    help="Super Mario as a search problem, in a tile-level model.", no_args_is_help=True, rich_markup_mode=None
)
Method = Annotated[str, typer.Option(metavar="NAME", help="auto, or a method of `fewest search`.")]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Write what the instance becomes, in fewest's format.")]
MOST_COLUMNS = 600


@app.command()
def level(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A level, - for standard input, or meadow, caverns or castle.")
    ],
    no_enemies: Annotated[bool, typer.Option("--no-enemies", help="Take out the walkers.")] = False,
    start: Annotated[
        str | None, typer.Option(metavar="X,Y", help="In place of the level's own. Y counts from the top.")
    ] = None,
    method: Method = "auto",
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    format: Annotated[str, typer.Option(metavar="NAME", help="auto, vglc or fewest.")] = "auto",
    json: Json = False,
) -> None:
    """Reach a level's flag in the fewest ticks."""
    from fewest import mario
    from fewest.mario.formats import level_named_or_read

    def with_drawing(result: "LevelResult") -> str:
        return (f"{result.drawing()}\n" if result.level.width <= MOST_COLUMNS else "") + _for_people(result)

    chosen = level_named_or_read(file, format, start)
    result = mario.solve(
        chosen, enemies=not no_enemies, method=method, time_limit=time_limit, memory_limit=memory_limit
    )
    report([result], json, with_drawing)


@app.command()
def game(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A game in fewest's format, - for standard input, or farm.")
    ],
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    json: Json = False,
) -> None:
    """Rescue the princess, dying where that is needed."""
    from fewest import mario

    chosen = mario.named_game(file) if file in mario.GAMES and not os.path.isfile(file) else mario.read_game(file)
    report([mario.solve_game(chosen, time_limit=time_limit, memory_limit=memory_limit)], json, _for_people)


@app.command()
def knapsack(
    items: Annotated[str, typer.Option(metavar="VALUE:WEIGHT,...", help="Positive whole numbers.")],
    capacity: Annotated[int, typer.Option(metavar="W")],
    target: Annotated[int, typer.Option(metavar="V")],
    save: Save = None,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> None:
    """Turn a knapsack instance into a game with run lengths, and solve the game."""
    from fewest import mario

    pairs = []
    for item in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*:\s*", ":", items))):
        if not (match := re.fullmatch(r"(-?\d{1,100}):(-?\d{1,100})", item)):
            raise InputError(f"The item {quoted(item)} is not VALUE:WEIGHT in whole numbers, as in --items 2:3,3:4.")
        pairs.append((int(match[1]), int(match[2])))
    made = mario.knapsack_game(pairs, capacity=capacity, target=target)
    if save:
        write_signed(save, str(made))
    report([mario.solve_encoded(made, time_limit=time_limit)], json, _for_people)


@app.command()
def qbf(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A formula in QDIMACS, or - for standard input.")],
    method: Method = "auto",
    save: Save = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    format: Annotated[str, typer.Option(metavar="NAME", help="auto or qdimacs.")] = "auto",
    json: Json = False,
) -> None:
    """Turn a quantified Boolean formula into a level of doors, and solve the level."""
    from fewest import mario

    formula = mario.read_formula(file, format=format)
    if save:
        write_signed(save, str(mario.door_level(formula)))
    result = mario.solve_formula(formula, method=method, time_limit=time_limit, memory_limit=memory_limit)
    report([result], json, _for_people)


def _for_people(result: "MarioResult") -> str:
    return "\n".join(result.describe())
