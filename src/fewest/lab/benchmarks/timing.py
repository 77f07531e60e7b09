"""Timing a call, and finding a rival."""

import importlib
import logging
import statistics
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any, TypeVar

from fewest.core.errors import FewestError

T = TypeVar("T")
Row = dict[str, Any]

log = logging.getLogger("fewest")


def timed(work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The median seconds of whole calls, and the last one's value. With repeats, a first call warms up."""
    seconds = []
    for _ in range(repeats + (repeats > 1)):
        began = time.perf_counter()
        value = work()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds[-repeats:]), value


def timed_in_turns(works: Sequence[Callable[[], T]], rounds: int) -> list[tuple[float, T]]:
    """As `timed`, for each of several calls. They take turns, so that a change in the machine's speed falls on all."""
    values = [work() for work in works]
    seconds = [[timed(work, repeats=1)[0] for work in works] for _ in range(rounds)]
    return list(zip(map(statistics.median, zip(*seconds, strict=True)), values, strict=True))


def beside(task: str, threads: int, seconds: float, rival: str, rival_seconds: float) -> Row:
    return {
        "task": task,
        "threads": threads,
        "our_seconds": seconds,
        "rival": rival,
        "rival_seconds": rival_seconds,
        "times_faster": rival_seconds / seconds,
    }


def peer(module: str, distribution: str, install: str = "pip install '.[bench]'") -> tuple[Any, str]:
    """A rival's module, and its name with its version. The module is None, with a notice, if it is missing."""
    try:
        return importlib.import_module(module), f"{distribution} {version(distribution)}"
    except ImportError:
        log.warning("%s is left out of the benchmark. To add it: %s", distribution, install)
        return None, distribution


def require_equal(rival: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise FewestError(f"{rival} and fewest give different answers, so their times mean nothing.")
