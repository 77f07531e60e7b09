"""Routes as an integer program, on SciPy's HiGHS (after Dantzig, Fulkerson and Johnson, 1954).

Variables say which edges are used. Asking each point to be entered and left is easy, but allows separate loops, and
there are too many possible loops to forbid them all. So solve, add a *cut* against each loop that appeared, and
solve again. That is done first without whole numbers, which is quick and finds most of the cuts.

The program is only asked to beat the best route known. When it cannot, that route is proved.
"""

import math
from contextlib import closing
from typing import Any

import numpy as np

from fewest.core.errors import TooLargeError
from fewest.routes import cuts, local_search
from fewest.routes.highs import INFEASIBLE, OUT_OF_TIME, SOLVED, Highs
from fewest.routes.models import Model, TourModel, walk_model
from fewest.routes.trip import Best, Trip
from fewest.runtime.jobs import Budget

MOST_STOPS = 1000  # for a model with every edge
KICKS_PER_STOP = 20
VARIABLE_BYTES = 500
TOO_FINE = "The integer program could not tell distances this large apart."
MOST_UNSCALED_BITS = 26  # HiGHS's tolerances are absolute, and it fails on larger costs.
MOST_EXACT_COST = 10**12  # Past this, and for floats, costs that differ by a billionth count as equal.


def solve(trip: Trip, best: Best, budget: Budget, noun: str) -> None:
    with budget.paused():
        import scipy.optimize  # noqa: F401 - slow, and no part of the search

        cuts.compile_cuts()
    local_search.improve(trip, best, budget, kicks=KICKS_PER_STOP * min(trip.stops, MOST_STOPS))
    if best.is_proved or budget.expired():
        return
    model: Model | None = walk_model(trip, budget)
    if model is None and trip.stops > MOST_STOPS:
        if budget.limit == math.inf:
            raise TooLargeError(
                f"{trip.stops:,} {noun} are too many to prove; the limit is {MOST_STOPS:,}. "
                "Give a time limit, to get a good route and a lower bound."
            )
        local_search.improve(trip, best, budget, kicks=10**12)
        return
    variables = model.cost.size if model else trip.costs.size
    budget.job.claim("model", VARIABLE_BYTES * variables, f"The integer program for {trip.stops:,} {noun}")
    best.peak_bytes = VARIABLE_BYTES * variables
    with closing(Highs(budget)) as highs:
        try:
            _Prover(trip, model or TourModel(trip), best, highs, budget).run()
        except MemoryError:
            best.stopped_by = "The integer program ran out of memory."


class _Prover:
    def __init__(self, trip: Trip, model: Model, best: Best, highs: Highs, budget: Budget) -> None:
        self._trip, self._model, self._best, self._highs, self._budget = trip, model, best, highs, budget

    def run(self) -> None:
        whole = False
        while not self._best.is_proved and not self._budget.expired():
            reference = self._rescale()
            result = self._solve(whole)
            self._best.expanded += 1
            if result is None:
                return
            if result.status == INFEASIBLE:
                self._best.prove()
                return
            if result.status not in (SOLVED, OUT_OF_TIME):
                self._best.stopped_by = TOO_FINE
                return
            if result.x is None or not (whole or result.status == SOLVED):
                return

            used = np.zeros(self._model.cost.size)
            used[self._live] = result.x
            if whole:
                self._best.offer(self._trip, order := self._model.order(used))
                local_search.improve(self._trip, self._best, self._budget, 2 * self._trip.stops, order)
            else:
                self._rule_out_edges(result)
            self._raise_bound(result.mip_dual_bound if whole else result.fun)
            if not self._best.is_proved and not self._model.add_cuts(used, self._budget) and not self._budget.expired():
                if whole and result.status == SOLVED and 2 * self._best.cost >= reference:
                    self._conclude(result.fun)
                    if self._best.cost >= reference:
                        return
                whole = True

    def _conclude(self, optimum: float) -> None:
        """The optimum is one route, and was found at a fitting scale.

        But HiGHS takes 0.999999 for 1, and on a large cost that saves whole units. Then it is no proof.
        """
        if not self._is_exact or self._best.cost - optimum * self._unit < 0.5:
            self._best.prove()
        else:
            self._best.stopped_by = TOO_FINE

    def _rescale(self) -> float:
        """Choose the unit of cost for HiGHS, and the cost that a better route must not pass."""
        reference = min(self._best.cost, self._trip.forbidden)
        self._is_exact = self._trip.is_exact and reference <= MOST_EXACT_COST
        halvings = max(int(reference).bit_length() - MOST_UNSCALED_BITS, 0)  # which round nothing
        self._unit = 2.0**halvings if self._is_exact else max(reference / 1e6, math.ulp(0))
        self._cutoff = (reference - 0.5) / self._unit if self._is_exact else reference / self._unit - 1e-3
        self._model.upper[self._model.cost >= reference] = 0
        self._live = np.flatnonzero(self._model.upper)
        return reference

    def _solve(self, whole: bool) -> Any:
        from scipy.optimize import OptimizeResult

        model, live = self._model, self._live
        if not live.size:
            return OptimizeResult(status=INFEASIBLE)
        rows, least, is_equation = model.constraints()
        rows, cost, bounds = rows[:, live], model.cost[live] / self._unit, (model.lower[live], model.upper[live])
        if whole:
            constraints = [(rows, least, np.where(is_equation, least, np.inf)), (cost[None], -np.inf, self._cutoff)]
            options = {"mip_rel_gap": 0}
            return self._highs.solve(
                "milp",
                c=cost,
                constraints=constraints,
                bounds=bounds,
                integrality=model.is_whole[live],
                options=options,
            )
        equations = {"A_eq": rows[is_equation], "b_eq": least[is_equation]}
        others = {"A_ub": -rows[~is_equation], "b_ub": -least[~is_equation]}
        return self._highs.solve("linprog", c=cost, bounds=np.transpose(bounds), **equations, **others)

    def _rule_out_edges(self, relaxation: Any) -> None:
        """An edge's reduced cost is the least that using it adds to the relaxation's optimum."""
        too_dear = relaxation.lower.marginals > max(self._cutoff - relaxation.fun, 0) + 1e-5
        columns = self._live[too_dear & (self._model.is_whole & (self._model.lower == 0))[self._live]]
        self._model.upper[columns] = 0

    def _raise_bound(self, bound: float | None) -> None:
        if bound is None or not math.isfinite(bound):
            return
        if bound > self._cutoff:
            self._best.prove()
            return
        proved = (
            math.ceil((bound - 1e-4 - 1e-9 * bound) * self._unit) if self._is_exact else (bound - 1e-3) * self._unit
        )
        self._best.lower_bound = min(max(self._best.lower_bound, proved), self._best.cost)
