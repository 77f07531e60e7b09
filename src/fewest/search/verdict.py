"""From a run to its result: the solution, what has been proved, and the status."""

import itertools
import math
from typing import Any

from fewest.core.errors import InputError
from fewest.core.jit import Array
from fewest.core.machine import show_bytes
from fewest.core.result import Improvement, Iteration, Result, Status, status_of
from fewest.core.text import counted
from fewest.search.edges import as_number, edges_from
from fewest.search.estimates import in_python
from fewest.search.instance import Instance
from fewest.search.protocol import NONE, Cost, Heuristic
from fewest.search.running import Run
from fewest.search.storage.graph import Graph
from fewest.search.storage.log import ALMOST_ONE
from fewest.search.storage.plain import widened


def result_of(run: Run) -> Result:
    instance, tally = run.instance, run.tally
    moves, path = solution_of(run)
    costs = [] if moves is None else step_costs(instance, moves, path)
    length = None if moves is None else total(costs)
    if run.method.both_ends and length is not None and not math.isclose(length, tally.best):
        raise InputError("Some move costs more one way than back, so the domain is not reversible as it says.")
    if length is not None and length > instance.ceiling:
        moves, path, length = None, [], None

    doubt = _doubt(run, path, costs)
    bound = instance.floor if doubt else max(instance.floor, _proved_bound(run))
    if length is not None and tally.best - bound <= run.work.log.slack:
        bound = length
    status, note = run.stopped_by, ""
    if length is None and not status:
        lost_nothing = tally.dropped == math.inf or (run.method.complete and instance.ceiling == math.inf)
        is_exhaustive = lost_nothing and tally.best == math.inf
        status = "unsolvable" if is_exhaustive or bound > instance.ceiling or bound == math.inf else "incomplete"
    if status == "out-of-memory":
        note = f"The nodes filled {show_bytes(run.memory)}; {instance.advice_on_memory}."
    elif status == "incomplete":
        note = "The search left out some states, and found no way through the rest."
    elif status == "node-limit":
        note = f"The limit of {counted(int(tally.expanded), 'expansion')} was reached."

    counts = {name: int(getattr(tally, name)) for name in ("expanded", "generated", "reopened")}
    return conclude(
        instance,
        moves,
        path,
        length,
        bound,
        status or "incomplete",
        doubt,
        note,
        method=run.method.name if run.settings.method == "auto" else run.settings.method,
        heuristic=run.recipe.name,
        estimate=_first_estimate(run),
        seconds=run.seconds,
        iterations=_iterations(run),
        history=_history(run, length, bound),
        **counts,
    )


def conclude(
    instance: Instance,
    moves: list[int] | None,
    path: list[Array],
    length: Cost,
    bound: Cost,
    ending: Status,
    doubt: str = "",
    note: str = "",
    **fields: Any,
) -> Result:
    """`ending` is the status if there is no solution. `doubt` says why nothing beyond `bound` is proved."""
    if bound < math.inf and instance.domain.whole_costs and bound != int(bound):
        bound = math.floor(bound + ALMOST_ONE)
    status, bound = status_of(length, bound, ending, not doubt), bound if length is None else min(bound, length)
    if status == "unsolvable":
        bound, note = None, note or instance.no_way
    elif status != "optimal":
        note = " ".join(filter(None, [doubt, instance.at_least(bound), note]))
    else:
        note = ""
    return instance.result(moves, path, status=status, length=length, lower_bound=as_number(bound), note=note, **fields)


def step_costs(instance: Instance, moves: list[int], path: list[Array]) -> list[Cost]:
    domain = in_python(instance.domain)
    return [as_number(domain.cost(state, move)) for state, move in zip(path, moves, strict=False)]


def total(costs: list[Cost]) -> Cost:
    """The same for a path whichever end it was found from."""
    return as_number(math.fsum(costs)) if any(isinstance(cost, float) for cost in costs) else sum(costs)


def overestimate(instance: Instance, heuristic: Heuristic, path: list[Array], costs: list[Cost]) -> str:
    """Evidence from a solution that the heuristic is not admissible."""
    domain, plain = in_python(instance.domain), heuristic.plain()
    for state, left in zip(reversed(path), itertools.accumulate(reversed(costs), initial=0), strict=False):
        if (estimate := as_number(plain.estimate(domain, state))) > left and estimate > left * (1 + 1e-9):
            where = instance.decode(state)
            return f"The heuristic is not admissible: it gives {estimate} for {where!r}, which needs {left} at most."
    return ""


def _doubt(run: Run, path: list[Array], costs: list[Cost]) -> str:
    if not run.work.admissible:
        return "The heuristic is not declared admissible."
    if not run.is_proving:
        return f"{run.method.name} proves its bound only with a consistent heuristic."
    return overestimate(run.instance, run.work.heuristics[0], path, costs) if run.recipe.on_trust else ""


def _proved_bound(run: Run) -> Cost:
    tally, store, overshoots = run.tally, run.work.store, run.work.bound_overshoots
    bound = as_number(tally.bound) if overshoots == 1 else 0 if overshoots == math.inf else tally.bound / overshoots
    if not isinstance(store, Graph):
        return math.inf if not run.stopped_by and tally.best == math.inf and bound <= run.instance.ceiling else bound
    if run.method.both_ends:
        return tally.best if not run.stopped_by else bound
    if bound >= tally.best or not store.count():  # Spare the scan.
        return bound
    return max(bound, min(store.least_open_f(), tally.dropped))


def solution_of(run: Run) -> tuple[list[int] | None, list[Array]]:
    """The best solution's moves, and its states."""
    store, last, other = run.work.store, int(run.tally.last_node), int(run.tally.other_node)
    if last == NONE:
        return None, []
    nodes, records = (store.chain(last), store.nodes) if isinstance(store, Graph) else (range(last + 1), store.frames)
    moves, path = [int(records[node].move) for node in nodes[1:]], [widened(store.state(node)) for node in nodes]
    if isinstance(store, Graph) and other != NONE:
        for node in reversed(store.chain(other)[:-1]):
            path.append(widened(store.state(node)))
            moves.append(_move_between(run.instance, path[-2], path[-1]))
    return moves, path


def _move_between(instance: Instance, state: Array, after: Array) -> int:
    """The cheapest move forward that undoes one of the backward search's."""
    edges = edges_from(in_python(instance.domain), state)
    if found := [(cost, move) for move, child, cost in edges if (child == after).all()]:
        return min(found)[1]
    raise InputError(
        f"The reversed domain leads from {instance.decode(after)} to {instance.decode(state)}, but no move leads back. "
        "Is the domain really undirected?"
    )


def _history(run: Run, length: Cost, bound: Cost) -> tuple[Improvement, ...]:
    """A bound counts only as far as the last one, which has been checked."""
    if length is None or not run.settings.anytime:
        return ()
    steps = [*run.improvements, (run.seconds, length, bound)]
    return tuple(
        Improvement(round(at, 6), as_number(best), as_number(min(low, bound, length))) for at, best, low in steps
    )


def _first_estimate(run: Run) -> Cost:
    store = run.work.store
    if isinstance(store, Graph):
        return as_number(store.nodes[0].h) if store.count() else None
    return as_number(store.frames[0].h)


def _iterations(run: Run) -> tuple[Iteration, ...]:
    """The work under each bound. A bound without work is left out, unless a limit came there."""
    marks = [*(run.work.log.marks[index] for index in range(run.tally.bounds)), run.tally]
    steps = [
        Iteration(as_number(mark.bound), int(after.expanded - mark.expanded), int(after.generated - mark.generated))
        for mark, after in itertools.pairwise(marks)
    ]
    return tuple(step for step in steps if step.expanded or (step is steps[-1] and run.stopped_by))
