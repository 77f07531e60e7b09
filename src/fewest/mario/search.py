"""One level: its quickest way to the flag, and how many states it has."""

from typing import Any

import numpy as np

from fewest.core.errors import InputError
from fewest.mario.domain import LevelInstance
from fewest.mario.level import WALKER, Level
from fewest.mario.packed import ALIVE, mario_of
from fewest.mario.result import LevelResult
from fewest.runtime import jobs
from fewest.search import solving
from fewest.search.survey import raise_if_stopped, survey


def solve(
    level: Level,
    *,
    enemies: bool = True,
    method: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
    **more: Any,
) -> LevelResult:
    """The fewest ticks to the flag, without dying. The plain rules replay the plan before it is returned.

    Args:
        level: The level.
        enemies: False takes out the walkers.
        method: 'a-star', which 'auto' takes, or another of `search.methods()`, with the options of `search.solve`.
        time_limit: Seconds of search.
        memory_limit: Bytes for the states; by default 4 GB, or half the free memory if less.
        progress: Whether long work shows its progress.
        **more: The further options of `search.solve`.

    Returns:
        The status, the moves and the counts.

    Examples:
        >>> mario.solve(mario.named_level("meadow")).solvable
        True
    """
    played = as_level(level) if enemies else as_level(level).changed(without=WALKER)
    limits: dict[str, Any] = {"time_limit": time_limit, "memory_limit": memory_limit}
    result: LevelResult = solving.solve(played, method=method, progress=progress, **limits, **more)
    return result


def count_states(
    level: Level, *, time_limit: float | None = None, memory_limit: int | None = None, progress: bool = True
) -> int:
    """Count the configurations that Mario can reach alive, with coins and the checkpoint left out.

    Args:
        level: The level.
        time_limit: Seconds of search.
        memory_limit: Bytes for the states.
        progress: Whether long work shows its progress.

    Returns:
        Their number.
    """
    instance = LevelInstance(as_level(level))
    limits: dict[str, Any] = {"time_limit": time_limit, "memory_limit": memory_limit}
    run, graph = jobs.run(
        lambda job: survey(instance, job, method="breadth-first", **limits), threads=1, progress=progress
    )
    raise_if_stopped(run)
    return int(np.count_nonzero(mario_of(graph.states()[:, 0]).outcome == ALIVE))


def as_level(level: object) -> Level:
    if not isinstance(level, Level):
        raise InputError(f"Expected a Level, not {type(level).__name__}. See mario.read_level and mario.parse_level.")
    return level
