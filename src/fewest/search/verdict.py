"""From a run to its result: the solution, what has been proved, and the status."""

import itertools
import math
from fractions import Fraction
from typing import Any

from fewest.compiler.jit import Array
from fewest.core.costs import EXACT_BELOW, as_number, in_words, less_rounding, total
from fewest.core.errors import InputError
from fewest.core.result import Improvement, Iteration, Result, Status, status_of
from fewest.core.words import counted
from fewest.runtime.machine import show_bytes
from fewest.search.edges import edges_from
from fewest.search.estimates import Zero
from fewest.search.guards import in_python
from fewest.search.instance import Instance
from fewest.search.promises import Known, along, refutation, retracted
from fewest.search.protocol import NONE, Cost
from fewest.search.running import Run
from fewest.search.storage.graph import BACKWARD, FORWARD, Graph
from fewest.search.storage.log import ALMOST_ONE, Log
from fewest.search.storage.path import Path
from fewest.search.storage.plain import widened
from fewest.search.vetting import check_reversal

MOVES_REVERSED, STATES_SAMPLED = 10_000, 200  # to test a user's word that moves can be undone
MOST_SUSPECTS = 4


def result_of(run: Run) -> Result:
    """The search is made again if its proof rests on rounded sums, or on a bad estimate of the way from the start."""
    instance, tally = run.instance, run.tally
    moves, path = solution_of(run)
    costs = [] if moves is None else step_costs(instance, moves, path)
    length = None if moves is None else total(costs)
    if instance.has_users_rules():
        _check_rules(run, moves or [], path, length)
    if length is not None and length > instance.ceiling:
        moves, path, length = None, [], None

    evidence = _refutation(run, FORWARD, along(path, costs))
    if not evidence and run.method.both_ends and _refutation(run, BACKWARD, along(path[::-1], costs[::-1])):
        return _better(run.again(estimates_back=False), _unproved(run, moves, path, length, ""))
    if doubt := evidence or _doubt(run):
        result = _unproved(run, moves, path, length, doubt)
        return retracted(result, instance, evidence) if evidence else result

    bound = max(instance.floor, _proved_bound(run))
    if length is not None and tally.best - bound <= run.work.log.slack:
        bound = length
    if run.request.is_exact or not EXACT_BELOW <= bound < math.inf:
        return _result(run, moves, path, length, bound)
    rounded = _result(run, moves, path, length, less_rounding(bound), "Sums this large were rounded.")
    return rounded if run.stopped_by or bound != length else _better(run.again(is_exact=True), rounded)


def _better(again: Run, first: Result) -> Result:
    """A limit may end the second search before it has a solution."""
    second = result_of(again.finish())
    return first if second.length is None and first.length is not None else second


def _unproved(run: Run, moves: list[int] | None, path: list[Array], length: Cost, doubt: str) -> Result:
    return _result(run, moves, path, length, run.instance.floor, doubt)


def _result(run: Run, moves: list[int] | None, path: list[Array], length: Cost, bound: Cost, doubt: str = "") -> Result:
    instance, tally = run.instance, run.tally
    status, note = run.stopped_by, ""
    if length is None and not status:
        lost_nothing = tally.dropped == math.inf or (run.method.complete and instance.ceiling == math.inf)
        is_exhaustive = lost_nothing and tally.best == math.inf
        status = "unsolvable" if is_exhaustive or bound > instance.ceiling or bound == math.inf else "incomplete"
    if status == "out-of-memory":
        advice = instance.advice_on_memory if isinstance(run.work.store, Graph) else "raise the memory limit"
        note = f"The nodes filled {show_bytes(run.memory)}; {advice}."
    elif status == "incomplete":
        note = "The search left out some states, and found no way through the rest."
    elif status == "node-limit":
        note = f"The limit of {counted(int(tally.expanded), 'expansion')} was reached."
    if status and length is not None and "weight" in run.request.options and run.method.name != "ara-star":
        note = f"{note} {unmet_weight(run.request.options['weight'], length, bound)}".strip()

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
        method=run.method.name,
        heuristic=run.recipe.name,
        estimate=_first_estimate(run),
        seconds=run.seconds,
        cpu_seconds=run.cpu_seconds,
        necessary=None if doubt or length is None else run.work.necessary(length),
        peak_bytes=run.work.peak_bytes(),
        compiled=run.work.compiled,
        iterations=iterations_in(run.work.log, run.stopped_by is not None),
        history=_history(run, length, bound),
        **counts,
    )


def unmet_weight(weight: float, length: Cost, bound: Cost) -> str:
    """For a search that reached a limit with a solution in hand."""
    if weight in (1, math.inf) or length <= weight * bound:
        return ""
    return f"The weight {weight:g} was not met before the limit."


def conclude(
    instance: Instance,
    moves: list[int] | None,
    path: list[Array],
    length: Cost,
    bound: Cost,
    ending: Status,
    doubt: str = "",
    note: str = "",
    necessary: int | None = None,
    **fields: Any,
) -> Result:
    """`ending` is the status if there is no solution. `doubt` says why nothing beyond `bound` is proved."""
    if bound < math.inf and instance.domain.whole_costs and bound != int(bound):
        bound = math.ceil(Fraction(bound) - Fraction(1 - ALMOST_ONE + 4e-16 * bound))
    elif EXACT_BELOW <= bound < math.inf and bound != length:
        bound = math.floor(bound)
    status, bound = status_of(length, bound, ending), bound if length is None else min(bound, length)
    if status == "unsolvable":
        bound, note = None, note or instance.no_way
    elif status != "optimal":
        note = " ".join(filter(None, [doubt, instance.at_least(bound), note]))
    else:
        note, fields["necessary"] = "", necessary
    return instance.result(moves, path, status=status, length=length, lower_bound=as_number(bound), note=note, **fields)


def step_costs(instance: Instance, moves: list[int], path: list[Array]) -> list[Cost]:
    domain = in_python(instance.domain)
    return [as_number(domain.cost(state, move)) for state, move in zip(path, moves, strict=False)]


def _check_rules(run: Run, moves: list[int], path: list[Array], length: Cost) -> None:
    """Raise InputError if a user's domain is not what the search took it for."""
    instance, domain = run.instance, in_python(run.instance.domain)
    if run.method.both_ends or run.request.options.get("bpmx"):
        states = [*path, *_spread_over(run.work.store)]
        check_reversal(instance.domain, instance.reversed_domain(), states, MOVES_REVERSED)
        for state in states:  # A problem raises here if it has more goals than the one that it names.
            domain.is_goal(widened(state))
    if run.work.compiled:
        for state, move, child in zip(path, moves, path[1:], strict=False):
            domain.apply(replayed := state.copy(), move)
            if (replayed != child).any():
                raise InputError(
                    f"Move {move} led from {state.tolist()} to {child.tolist()}, but not when it was replayed."
                )
    if length is not None and not math.isclose(length, run.tally.best, rel_tol=1e-6):
        if run.method.both_ends:
            raise InputError("Some move costs more one way than back, so the domain is not reversible as it says.")
        raise InputError(
            f"The solution cost {in_words(run.tally.best)} in the search, but {length} when it was replayed."
        )


def _spread_over(store: Graph | Path) -> list[Array]:
    if not isinstance(store, Graph):
        return [store.state(0)]
    return [store.state(node) for node in range(0, store.count(), store.count() // STATES_SAMPLED + 1)]


def _refutation(run: Run, side: int, solution: list[Known]) -> str:
    """What shows that a user's promise is false for this side of the search."""
    heuristic, store = run.work.heuristics[side], run.work.store
    if not (run.recipe.on_trust and run.is_proving) or isinstance(heuristic, Zero):
        return ""
    suspects = []
    if heuristic.consistent and isinstance(store, Graph):
        jumps = itertools.chain(store.jumps(side, upward=False), store.jumps(side, upward=True))
        suspects = [Known(store.state(node)) for node in itertools.islice(jumps, MOST_SUSPECTS)]
    domain, root = run.instance.domain, Known(store.state(side))
    if side == BACKWARD:
        domain = run.instance.reversed_domain() or domain
    return refutation(run.instance, domain, heuristic, [*suspects, *solution, root], run.job)


def _doubt(run: Run) -> str:
    if not run.work.admissible:
        return "The heuristic is not declared admissible."
    if not run.is_proving:
        return f"{run.method.name} proves its bound only with a consistent heuristic."
    return ""


def _proved_bound(run: Run) -> Cost:
    tally, store, overshoots = run.tally, run.work.store, run.work.bound_overshoots
    bound = (
        as_number(tally.bound)
        if overshoots == 1
        else 0
        if overshoots == math.inf
        else tally.bound / run.work.number(overshoots)
    )
    if not isinstance(store, Graph):
        return math.inf if not run.stopped_by and tally.best == math.inf and bound <= run.instance.ceiling else bound
    if run.method.both_ends:
        return tally.best if not run.stopped_by else bound
    if bound >= tally.best or not store.count():  # Spare the scan.
        return bound
    return max(bound, as_number(min(store.least_open_f(), tally.dropped)))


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
    if length is None or not run.request.anytime:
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


def iterations_in(log: Log, is_cut_short: bool) -> tuple[Iteration, ...]:
    """The work under each bound. A bound without work is left out, unless a limit came there."""
    tally = log.tally[0]
    marks = [*(log.marks[index] for index in range(tally.bounds)), tally]
    steps = [
        Iteration(_for_json(mark.bound), int(after.expanded - mark.expanded), int(after.generated - mark.generated))
        for mark, after in itertools.pairwise(marks)
    ]
    return tuple(step for step in steps if step.expanded or (step is steps[-1] and is_cut_short))


def _for_json(bound: Cost) -> Cost:
    number = as_number(bound)
    return number if isinstance(number, int) else float(number)
