"""The methods that are tuned for boards, and the options that only boards take."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from fewest.compiler.jit import COMPILER_IS_OFF
from fewest.core.errors import InputError
from fewest.runtime.jobs import Job
from fewest.runtime.machine import require_within
from fewest.search.method import TunedMethod
from fewest.search.planning import Plan, Request
from fewest.search.sources import is_auto, name_of
from fewest.tiles.heuristics import auto
from fewest.tiles.ida.batched import both_ends
from fewest.tiles.ida.batched import searcher as batched
from fewest.tiles.ida.checkpoint import Checkpoint
from fewest.tiles.ida.choice import depth_first_in, method_for, named_heuristic, reductions_in
from fewest.tiles.ida.driver import Driver
from fewest.tiles.ida.pruning import WONGS
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.references.admin import References, as_references
from fewest.tiles.result import TileResult

MORE_OPTIONS = ("reductions", "order", "checkpoint", "references")


@contextmanager
def solver(request: Request, count: int, job: Job) -> Iterator[Callable[[Plan], TileResult]]:
    path, references = request.more.get("checkpoint"), _references_in(request)
    with ExitStack() as stack:
        checkpoint = stack.enter_context(Checkpoint(Path(path))) if path else None
        adviser = None if references is None else stack.enter_context(references.adviser())
        yield Driver(request, job, count, adviser, checkpoint).solve


def _references_in(request: Request) -> References | None:
    return as_references(request.more["references"]) if "references" in request.more else None


def check_more_options(puzzle: Puzzle, request: Request) -> None:
    """For any method. Tables come first, as a call of a user's function may load them."""
    depth_first_in(request)
    own = [*sorted(reductions_in(request) & WONGS), *request.more.keys() & {"order"}]
    if own and (request.method not in ("auto", "depth-first") or _beyond_the_kernels(request)):
        raise InputError(f"Only the method depth-first takes {own[0]}, with a heuristic that it can use.")
    _references_in(request)
    if request.memory_limit and (heuristic := named_heuristic(request)):
        require_within(request.memory_limit, sum(heuristic.memory(puzzle)), f"The heuristic {heuristic.name}")


def _check(instance: Any, request: Request) -> None:
    puzzle, heuristic = instance.board.puzzle, named_heuristic(request)
    if refused := _beyond_the_kernels(request):
        raise InputError(f"{request.method} takes no {refused}. Use ida-star.")
    check_more_options(puzzle, request)
    needs_bounds = 1 < request.weight < math.inf or request.more.get("checkpoint") or request.anytime
    if heuristic and needs_bounds and not heuristic.admissible:
        raise InputError(
            "A weight, a checkpoint or an anytime search needs proved bounds, "
            f"and {heuristic.name} is not declared admissible."
        )
    if needs_bounds and (wongs := reductions_in(request) & WONGS):
        raise InputError(f"{min(wongs)} is for counting nodes. It takes no weight, checkpoint or anytime search.")
    if request.anytime and request.weight == math.inf:
        raise InputError("A weight of inf accepts the first solution, so an anytime search would end at once.")
    if heuristic:
        heuristic.check_fit(puzzle)
        heuristic.vet(puzzle)
    if request.method == "batched":
        batched.check_applies(heuristic or auto.best_for(puzzle), puzzle)
    if request.method == "both-ends":
        both_ends.check_fits(heuristic or auto.for_both_ends(puzzle), puzzle)


def _beyond_the_kernels(request: Request) -> str:
    """What in the request only a general method can do."""
    options = [name for name in request.options if name != "weight"]
    if options or request.compiled is False:
        return f"option {options[0] if options else 'compiled'}"
    if not (is_auto(request.heuristic) or named_heuristic(request)):
        return f"such heuristic as {name_of(request.heuristic)}"
    return ""


_SUMMARIES = {
    "batched": "IDA* with many nodes in flight, pruning and threads. The fastest up to 4x4.",
    "both-ends": "Batched IDA* from the start and from the goal. The fastest on a hard 24-puzzle.",
    "depth-first": "IDA* with pruning and threads, for any heuristic. Its counts repeat exactly.",
}
TUNED = {name: TunedMethod(name, summary, _check, solver, splits=True) for name, summary in _SUMMARIES.items()}


def default_for(puzzle: Puzzle, request: Request) -> TunedMethod | None:
    runs_plain = COMPILER_IS_OFF and request.weight < math.inf and not request.more.get("checkpoint")
    if runs_plain or _beyond_the_kernels(request):
        return None
    return TUNED[method_for(request, named_heuristic(request) or auto.best_for(puzzle), puzzle)]
