"""Solving routes: the ends, the choice of method, and the result."""

import math
import numbers
from dataclasses import dataclass
from typing import Any

from fewest.core.errors import InputError, one_of, seconds_allowed
from fewest.core.result import Result, Status, status_of
from fewest.routes import held_karp, integer_program, local_search, permutations
from fewest.routes.formats import parse_matrix
from fewest.routes.matrix import Matrix, MatrixLike
from fewest.routes.trip import Best, Trip, trip_for
from fewest.runtime import jobs
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import thread_count

METHODS = ("auto", "permutations", "held-karp", "integer-program")
AUTO_TABLE_BYTES = 110 * 10**6  # Held-Karp fills this in about the time that the integer program takes to start.
ROUNDING = 1e-8  # more than any method's relative error
AMPLE_SECONDS = 5
FEW_STOPS = 12  # Up to here, Held-Karp is over before a local search could help it.


@dataclass(frozen=True, kw_only=True, repr=False)
class RouteResult(Result):
    """The result of solving a matrix. It has the fields of every `fewest.Result`, and these.

    Attributes:
        order: Each point once, in visiting order.
        round_trip: Whether `length` includes the way back.
        labels: In visiting order, if the matrix has them.
    """

    order: list[int] | None = None
    round_trip: bool = False
    labels: list[str] | None = None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"order": self.order, "round_trip": self.round_trip, "labels": self.labels}

    def describe(self) -> list[str]:
        """Lines for people."""
        if self.order is None:
            return [self.headline("")]
        names = self.labels or [str(point) for point in self.order]
        route = " -> ".join(names + names[:1] * self.round_trip)
        return [self.headline(f"length {self.length}"), route, f"{self.seconds:.3g} s by {self.method}"]


def solve(
    matrix: MatrixLike,
    *,
    start: int | str = 0,
    end: int | str = "start",
    method: str = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> RouteResult:
    """The shortest route that visits each point exactly once.

    Args:
        matrix: A Matrix, a square table of distances, or its text.
        start: A point's number or label, or 'any'. Text is a label if there is one like it, even '2'.
        end: A point's number or label, 'any', or 'start' for a round trip.
        method: 'permutations', 'held-karp', 'integer-program', or 'auto' for the fastest.
        threads: How many to use. By default, all cores.
        time_limit: Seconds. When they run out, the best route so far is `bounded`, with a proved lower bound.
        progress: Whether long work shows its progress.

    Returns:
        The status, the order of the points, and the route's length.

    Examples:
        >>> routes.solve([[0, 4, 4, 10], [4, 0, 8, 5], [4, 8, 0, 3], [10, 5, 3, 0]]).length
        16
    """
    checked = (
        matrix if isinstance(matrix, Matrix) else parse_matrix(matrix) if isinstance(matrix, str) else Matrix(matrix)
    )
    first, limit = _point(checked, start, "start"), seconds_allowed(time_limit)
    first, last = (first or 0, first or 0) if end == "start" else (first, _point(checked, end, "end"))
    check_method(one_of("method", method, METHODS), len(checked) - len({first, last} - {None}), limit, "stops")

    def work(job: Job) -> RouteResult:
        budget = Budget(job, limit, job.threads)
        budget.is_small = len(checked) <= FEW_STOPS and may_try_python(method, limit)
        return shortest_route(checked, first, last, method, budget, "stops")

    return jobs.run(work, threads=thread_count(threads), progress=progress)


def may_try_python(method: str, time_limit: float) -> bool:
    """Whoever names a method is timing it. And Python must not be what reaches the limit."""
    return method == "auto" and time_limit >= AMPLE_SECONDS


def check_method(method: str, stops: int, time_limit: float, noun: str) -> None:
    """Refuse at once what a method can never do. `noun` is the user's word for stops."""
    if method == "permutations":
        permutations.check(stops, time_limit, noun)
    elif method == "held-karp":
        held_karp.check(stops, noun)


def shortest_route(
    matrix: Matrix, start: int | None, end: int | None, method: str, budget: Budget, noun: str
) -> RouteResult:
    """None is a free end. The same point at both ends makes a round trip."""
    round_trip = start is not None and start == end
    head, tail = [] if start is None else [start], [] if end is None else [end]
    if len(matrix) == len({*head, *tail}):
        best, unit, base, points = Best([], matrix.length(head + tail)), 1.0, 0, []
        best.prove()
        exact_up_to = math.inf
        method = "held-karp" if method == "auto" else method
    else:
        trip = trip_for(matrix, start, end)
        best, unit, base, points = Best(lower_bound=trip.simple_bound()), trip.unit, trip.base, trip.points
        with budget.job.stage("Searching") as stage:
            stage.detail = lambda: (
                f"best {base + best.cost * unit:.10g}, at least {base + best.lower_bound * unit:.10g}"
            )
            method = _search(trip, best, method, budget, noun)
        exact_up_to = _exact_up_to(trip, method) if matrix.is_whole else math.inf

    order, length, labels = None, None, None
    if best.order is not None and best.cost < math.inf:
        stops = head + [points[stop - 1] for stop in best.order] + tail
        order, length = stops[:-1] if round_trip else stops, matrix.length(stops)
        labels = [matrix.labels[point] for point in order] if matrix.labels else None
    status: Status = "optimal"
    lower_bound, note = length, ""
    is_rounded = exact_up_to < best.cost < math.inf
    if not best.is_proved or is_rounded:
        least = best.lower_bound * unit * (1 - ROUNDING if best.lower_bound > exact_up_to else 1)
        lower_bound = base + (math.floor(least) if matrix.is_whole else least)
        status = status_of(length, lower_bound)
        why = "Distances this large were rounded." if best.is_proved else best.stopped_by
        note = "" if status == "optimal" else f"{why} No route is shorter than {lower_bound:.16g}."
    elif order is None:
        status, note = "unsolvable", "Too many edges are missing: no route visits each point exactly once."
    return RouteResult(
        status=status,
        length=length,
        lower_bound=lower_bound,
        order=order,
        round_trip=round_trip,
        labels=labels,
        seconds=budget.seconds(),
        compiled=not budget.ran_python,
        cpu_seconds=budget.cpu_seconds(),
        peak_bytes=best.peak_bytes,
        expanded=best.expanded,
        generated=best.generated,
        method=method,
        note=note,
    )


def _exact_up_to(trip: Trip, method: str) -> float:
    """The greatest cost at which the method still tells whole distances apart."""
    if method == "integer-program":
        return integer_program.MOST_EXACT_COST if trip.is_exact else 1 / ROUNDING
    return math.inf if trip.is_exact else 2**53 - 1


def _search(trip: Trip, best: Best, method: str, budget: Budget, noun: str) -> str:
    """Returns the method used."""
    if method == "permutations":
        with budget.paused():
            permutations.compile_for(trip)
        permutations.solve(trip, best, budget)
        return method
    if trip.stops > FEW_STOPS or method == "integer-program":
        local_search.improve(trip, best, budget, kicks=trip.stops)
    if method == "auto":
        most = min(AUTO_TABLE_BYTES, budget.job.room())
        is_small = held_karp.memory(trip.stops, held_karp.entry_type(trip, best)) <= most
        method = "held-karp" if is_small else "integer-program"
    if method == "held-karp":
        held_karp.solve(trip, best, budget, noun)
    else:
        integer_program.solve(trip, best, budget, noun)
    return method


def _point(matrix: Matrix, point: object, role: str) -> int | None:
    if point == "any":
        return None
    if matrix.labels and point in matrix.labels:
        if matrix.labels.count(point) > 1:
            raise InputError(f"Several points have the label {point!r}. Give each a label of its own.")
        return matrix.labels.index(point)
    if isinstance(point, str) and point.isdecimal() and len(point) < 20:
        point = int(point)
    if isinstance(point, bool) or not isinstance(point, numbers.Integral) or not 0 <= int(point) < len(matrix):
        words = "'any' or 'start'" if role == "end" else "or 'any'"
        raise InputError(f"The {role} must be a point from 0 to {len(matrix) - 1}, {words}, not {point!r}.")
    return int(point)
