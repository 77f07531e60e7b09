"""Every method, by name. Errors, `--help` and the manual's table come from here."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fewest.core.batches import Numbered
from fewest.core.errors import InputError, one_of
from fewest.core.result import Result
from fewest.search.algorithms import ara_star, bae_star, beam, best_first, breadth_first, focal, ida_star, mm, nbs, rbfs
from fewest.search.method import Method

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        breadth_first.BREADTH_FIRST,
        best_first.UNIFORM_COST,
        best_first.GREEDY,
        best_first.A_STAR,
        ida_star.IDA_STAR,
        rbfs.RBFS,
        beam.BEAM,
        focal.FOCAL,
        ara_star.ARA_STAR,
        mm.MM,
        nbs.NBS,
        bae_star.BAE_STAR,
    )
}
ALIASES = {"bfs": "breadth-first"}


class Specialist(NamedTuple):
    """Tuned methods for one type of puzzle. It gets every search of that type, and passes on those of METHODS."""

    fits: type
    noun: str
    methods: dict[str, str]  # with their summaries
    results: Callable[..., Numbered[Result]]  # (puzzles, label, progress, **options)
    method_for: Callable[..., str]  # (puzzle, **options): what 'auto' comes to


SPECIALISTS: list[Specialist] = []


def specialist_for(puzzle: Any) -> Specialist | None:
    return next((specialist for specialist in SPECIALISTS if isinstance(puzzle, specialist.fits)), None)


def methods(puzzle: Any = None) -> dict[str, str]:
    """List the methods.

    Args:
        puzzle: With a puzzle, the list also has the methods that are tuned for its type.

    Returns:
        Each method's summary, by its name.
    """
    tuned = specialist.methods if (specialist := specialist_for(puzzle)) else {}
    return {name: method.summary for name, method in METHODS.items()} | tuned


def check_name(name: object, tuned: tuple[str, ...] = ()) -> str:
    """The name, if it is 'auto', a general method's or one of `tuned`."""
    if isinstance(name, str) and name in ALIASES:
        return name
    for specialist in SPECIALISTS:
        if isinstance(name, str) and name in specialist.methods and name not in tuned:
            raise InputError(f"The method {name} is only for {specialist.noun}. Choose from: {', '.join(METHODS)}.")
    return one_of("method", name, ["auto", *tuned, *METHODS])
