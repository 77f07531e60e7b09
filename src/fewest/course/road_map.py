"""Watching the searches of the lesson on both ends, which take no problem and return only a cost."""

from typing import Any

from fewest import textbook
from fewest.textbook import Problem


class RoadMap:
    """A problem as a `start`, a `goal`, and `roads` that go both ways. It notes the roads that a search looks at."""

    def __init__(self, problem: Problem[Any]) -> None:
        self.start, self.goal = problem.start, problem.goal
        self._forward, self._backward = problem, problem.reversed()
        # Both sides call `roads`. The stepper hands out each child as an object of its own, which tells its side.
        self._from_goal = {id(self.goal): self.goal}
        self._seen: list[tuple[Any, Any, float]] = []

    def roads(self, state: Any) -> list[tuple[Any, float]]:
        """Each neighbour, with the cost of the way there."""
        is_backward = id(state) in self._from_goal
        side = self._backward if is_backward else self._forward
        found = [(child, cost) for _, child, cost in side.successors(state)]
        for child, cost in found:
            if is_backward:
                self._from_goal[id(child)] = child
                self._seen.append((child, state, cost))
            else:
                self._seen.append((state, child, cost))
        return found

    def neighbours(self, state: Any) -> list[Any]:
        return [child for child, _ in self.roads(state)]

    def route(self, cost: float | None) -> list[Any] | None:
        """For a search that has answered `cost`: the cheapest route along the roads that it has looked at."""
        if cost is None:
            return None
        known = Problem.from_edges(self._seen, start=self.start, goal=self.goal, directed=True)
        return list(textbook.run(textbook.a_star(known)).states)
