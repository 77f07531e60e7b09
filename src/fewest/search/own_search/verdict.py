"""From a run of a user's search to its result. Its answer is replayed, and what it claims is tested."""

import math

from fewest.compiler.jit import Array
from fewest.core.costs import as_number, exceeds, in_words, less_rounding, total
from fewest.core.errors import InputError
from fewest.core.result import Result
from fewest.search import promises, verdict
from fewest.search.edges import edges_from
from fewest.search.guards import in_python
from fewest.search.own_search.attempt import Attempt, Task
from fewest.search.planning import Request
from fewest.search.protocol import Cost
from fewest.search.running import Run
from fewest.search.storage.plain import widened

# Within so many expansions, A* looks for a solution below the bound that the search has claimed.
RIVAL_NODES, RIVAL_NODES_COMPILED = 3000, 100_000
RIVAL_SECONDS = 1


def result_of(task: Task, attempt: Attempt) -> Result:
    instance, moves = task.instance, attempt.moves
    path = [] if moves is None else _replayed(task, moves)
    costs = verdict.step_costs(instance, moves or [], path)
    length = None if moves is None or sum(costs) > instance.ceiling else total(costs)
    claimed = length if attempt.is_proved and length is not None else as_number(attempt.tally.bound)
    bound, doubt, evidence = instance.floor, "", ""
    if claimed > bound and not all(heuristic.admissible for heuristic in task.heuristics):
        doubt = "The heuristic is not declared admissible."
    elif claimed > bound:
        evidence = _against_the_heuristics(task, path, costs) or _against_the_bound(task, attempt, claimed, length)
        bound = claimed if length is None or exceeds(length, claimed) else length
        bound = less_rounding(bound) if attempt.has_floats or not attempt.is_proved else bound
    ending = attempt.stopped_by or ("unsolvable" if bound == math.inf else "incomplete")
    result = verdict.conclude(
        instance,
        *((None, []) if length is None else (moves, path)),
        length,
        bound,
        ending,
        doubt,
        note=f"{task.name} found no solution." if length is None and ending == "incomplete" else "",
        method=task.name,
        heuristic=task.recipe.name,
        estimate=as_number(task.heuristics[0].plain().estimate(in_python(instance.domain), widened(instance.start))),
        seconds=attempt.seconds,
        cpu_seconds=attempt.cpu_seconds,
        peak_bytes=attempt.growth.peak,
        necessary=attempt.log.expanded_below(length) if length is not None and _proves_on_its_way(attempt) else None,
        compiled=attempt.compiled,
        expanded=int(attempt.tally.expanded),
        generated=int(attempt.tally.generated),
        iterations=verdict.iterations_in(attempt.log, attempt.stopped_by is not None),
        counters=attempt.counters,
    )
    return promises.retracted(result, instance, evidence) if evidence else result


def _proves_on_its_way(attempt: Attempt) -> bool:
    """And not only at its end."""
    return bool(attempt.tally.bounds > 1 or (attempt.tally.bounds and attempt.log.marks[0].expanded <= 1))


def _replayed(task: Task, moves: list[int]) -> list[Array]:
    instance, domain, path = task.instance, in_python(task.instance.domain), [widened(task.instance.start)]
    for move in moves:
        if (child := next((to for own, to, _ in edges_from(domain, path[-1]) if own == move), None)) is None:
            raise InputError(
                f"Action {len(path)} of the search {task.name} cannot be made in {instance.decode(path[-1])!r}."
            )
        path.append(child)
    if not domain.is_goal(path[-1]):
        raise InputError(
            f"The actions of the search {task.name} end in {instance.decode(path[-1])!r}, which is no goal."
        )
    return path


def _against_the_heuristics(task: Task, path: list[Array], costs: list[Cost]) -> str:
    instance = task.instance
    if not task.recipe.on_trust:
        return ""
    known = [*promises.along(path, costs), promises.Known(instance.start)]
    evidence = promises.refutation(instance, instance.domain, task.heuristics[0], known, task.job)
    if evidence or len(task.heuristics) == 1:
        return evidence
    back = instance.turned_round()
    known = [*promises.along(path[::-1], costs[::-1]), promises.Known(back.start)]
    return promises.refutation(instance, back.domain, task.heuristics[1], known, task.job)


def _against_the_bound(task: Task, attempt: Attempt, claimed: Cost, length: Cost) -> str:
    """A solution that costs less: the search's own, or one that A* finds in a moment."""
    heuristic = task.request.heuristic if task.heuristics_taken else "none"
    rival = Request.checked(
        method="a-star",
        heuristic=heuristic,
        compiled="auto" if attempt.compiled else False,
        node_limit=RIVAL_NODES_COMPILED if attempt.compiled else RIVAL_NODES,
        time_limit=RIVAL_SECONDS,
        memory_limit=task.request.memory_limit,
    )
    least = as_number(Run(task.instance, rival, task.job).finish().tally.best)
    least = least if length is None else min(least, length)
    if least > task.instance.ceiling or not exceeds(claimed, least):
        return ""
    claim = "there is no solution" if claimed == math.inf else f"no solution costs less than {in_words(claimed)}"
    return f"{task.name} says that {claim}, but one costs {in_words(least)}."
