"""Weighted graphs. A state is a vertex's number, and a move is an edge's. The edges are sorted by where they begin."""

import functools
import math
import os
from collections.abc import Callable, Hashable, Mapping
from importlib import resources
from typing import Any, ClassVar

import numpy as np

from fewest import text as plain
from fewest.compiler import user_code
from fewest.compiler.jit import Array, frozen
from fewest.core import picture
from fewest.core.costs import EXACT_BELOW, as_fraction, as_number, is_cost
from fewest.core.errors import InputError, one_of
from fewest.core.picture import Box, Disc, Label, Line, Picture
from fewest.core.words import located
from fewest.domains import graph_formats as formats
from fewest.domains import reading
from fewest.domains.graph_tables import Edge, Graph, name_in_a_file
from fewest.runtime.jobs import Job
from fewest.search import sources
from fewest.search.estimates import VERY_FAR, Zero
from fewest.search.instance import Instance
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.resolving import takes_target
from fewest.search.sources import Declared, Recipe

MOST_DRAWN = 200


class Edges(Domain):
    cost_type = np.float64

    def __init__(self, sources: Array, targets: Array, costs: Array, vertices: int, undirected: bool) -> None:
        order = np.argsort(sources, kind="stable")
        self.sources, self.targets, self.costs = (frozen(column[order]) for column in (sources, targets, costs))
        self.first = frozen(np.searchsorted(self.sources, np.arange(vertices + 1)))
        self.move_count, self.undirected = max(len(order), 1), undirected
        self.least_cost = min(costs.tolist(), default=0.0)
        self.whole_costs = not costs.dtype.hasobject and not (costs % 1).any()

    def next_move(self, state: Array, last: int, move: int) -> int:
        move = self.first[state[0]] if move == NONE else move + 1
        return move if move < self.first[state[0] + 1] else NONE

    def cost(self, state: Array, move: int) -> Cost:
        return self.costs[move]

    def apply(self, state: Array, move: int) -> None:
        state[0] = self.targets[move]

    def reversed(self) -> "Edges":
        return self if self.undirected else Edges(self.targets, self.sources, self.costs, len(self.first) - 1, False)


class ByVertex(Heuristic):
    """A table of estimates. Whether it is admissible or consistent needs nobody's word: each edge is tested."""

    def __init__(self, values: Array, roads: "Roads", backward: bool, admissible: bool = False) -> None:
        edges, target = roads.domain, (roads.start if backward else roads.goal)[0]
        near, far = (edges.sources, edges.targets) if backward else (edges.targets, edges.sources)
        is_exact = values.dtype.hasobject or (edges.whole_costs and not (values[values < math.inf] % 1).any())
        slack = 1 if is_exact else 1 + 1e-13
        self.consistent = bool(values[target] == 0 and (values[far] <= (edges.costs + values[near]) * slack).all())
        self.admissible = admissible or self.consistent or _never_too_high(values, edges, near, far, target)
        self.values = frozen(values if self.admissible else np.minimum(values, VERY_FAR))

    def estimate(self, domain: Any, state: Array) -> Cost:
        return self.values[state[0]]


def _never_too_high(values: Array, edges: Edges, near: Array, far: Array, target: int) -> bool:
    """Whether no estimate passes its vertex's true distance. Sums that would be rounded prove nothing."""
    from scipy.sparse import csgraph, csr_array

    if edges.costs.dtype.hasobject or edges.costs.sum() >= EXACT_BELOW:
        return False
    turned = csr_array((edges.costs, (near.astype(np.int32), far.astype(np.int32))), shape=(len(values), len(values)))
    return bool((values <= csgraph.dijkstra(turned, indices=target)).all())


def straight_line(roads: "Roads", backward: bool, job: Job) -> Heuristic:
    """The distance as the crow flies, shrunk if some edge is cheaper than that."""
    if roads.positions is None:
        raise InputError("The heuristic straight-line needs the vertices' positions.")
    target, edges = (roads.start if backward else roads.goal)[0], roads.domain
    if (published := roads.straight_lines.get(roads.names[target])) is not None:
        return ByVertex(published, roads, backward)
    lengths = np.hypot(*(roads.positions[edges.sources] - roads.positions[edges.targets]).T)
    scale = (edges.costs[lengths > 0] / lengths[lengths > 0]).min(initial=math.inf) * (1 - 1e-12)
    crow = np.hypot(*(roads.positions - roads.positions[target]).T) * (float(scale) if scale < math.inf else 0)
    return ByVertex(np.floor(crow) if edges.whole_costs else crow, roads, backward, admissible=True)


class Roads(Instance):
    """A move is named by the vertex that it leads to."""

    domain: Edges
    goal: Array
    heuristics: ClassVar[dict[str, Callable[..., Heuristic]]] = {"straight-line": straight_line}
    shows_route = True

    def __init__(self, edges: Edges, numbers: dict[Any, int], start: Any, goal: Any, positions: Array | None) -> None:
        self.names, self._numbers, self.positions = list(numbers), numbers, positions
        self.straight_lines: dict[Any, Array] = {}  # to some vertices, where a table outranks the positions
        super().__init__(edges, self.encode(start), self.encode(goal))
        self.compiles, self.state_count = not edges.costs.dtype.hasobject, len(numbers)
        self.default_heuristic = "none" if positions is None else "straight-line"

    def own_recipe(self, source: Any, method: str) -> Recipe | None:
        """A dict of estimates. A function becomes such a table too, which is then tested on every edge."""
        if isinstance(source, Mapping):
            source = sources.heuristic(source.__getitem__, name="table")
        elif not callable(source) or (isinstance(source, sources.Composable) and not isinstance(source, Declared)):
            return None
        declared = source if isinstance(source, Declared) else sources.heuristic(source)
        has_target = takes_target(self, declared)

        def make(job: Job, backward: bool) -> Heuristic:
            if backward and not has_target:
                return Zero()
            end, values = self.decode(self.start if backward else self.goal), []
            ask = functools.partial(user_code.checked_call, declared.function, declared.name)
            for name in self.names:
                way = (end, name) if backward and not self.domain.undirected else (name, end)
                with user_code.seeded_for(self.encode(name), declared.seed):
                    values.append(max(ask(way if has_target else (name,), lambda name=name: name), 0))  # type: ignore[misc]
            table = np.array(values, np.float64) if self.compiles else _exactly(values)
            made = ByVertex(table, self, backward, declared.admissible)
            return Zero() if backward and not made.consistent else made

        return Recipe(declared.name, make, on_trust=True)

    def moves_to_test(self, heuristic: Heuristic) -> float:
        """Every edge, unless they have all been tested already."""
        return 0 if isinstance(heuristic, ByVertex) and heuristic.consistent else math.inf

    def identity(self) -> object:
        return super().identity(), self.positions, self.straight_lines

    def heuristics_to_compare(self) -> list[str]:
        return list(dict.fromkeys(["none", self.default_heuristic]))

    def decode(self, state: Array) -> Hashable:
        return self.names[state[0]]  # type: ignore[no-any-return]

    def encode(self, state: Any) -> Array:
        return np.array([self._numbers[state]], np.int32)

    def move_name(self, state: Array, move: int) -> Any:
        return self.names[self.domain.targets[move]]

    def spot(self, state: Array) -> tuple[float, float] | None:
        return None if len(self.names) > MOST_DRAWN else tuple(self._places[state[0]].tolist())

    def picture(self, path: list[Array]) -> Picture:
        if len(self.names) > MOST_DRAWN:
            return picture.caption(f"From {self.decode(path[0])} to {self.decode(self.goal)}")
        places = self._places
        points, edges = [(x, y) for x, y in places.tolist()], self.domain
        lines: list[picture.Shape] = []
        right, bottom = (places.max(axis=0) + np.array([1.4, 1.1])).tolist()
        roads = np.linspace(places[edges.sources], places[edges.targets], 21).reshape(-1, 2)
        labels = _name_tags(list(map(str, self.names)), places, roads, right)
        for source, target, cost in zip(edges.sources, edges.targets, edges.costs, strict=True):
            along = places[target] - places[source]
            lines.append(Line([points[source], points[target]], picture.PALE, 0.1))
            if not edges.undirected and along.any():
                tip = places[target] - 0.25 * (unit := along / np.hypot(*along))
                barbs = [tuple(tip - 0.3 * unit + turn * unit[::-1] * [1, -1]) for turn in (0.15, -0.15)]
                lines.append(Line([barbs[0], tuple(tip), barbs[1]], picture.GREY, 0.06))
            middle = places[source] + along * (0.5 if edges.undirected else 0.62)
            if source < target or not edges.undirected:
                (x, y), text = middle.tolist(), f"{float(cost):g}"
                tag = Box(x - 0.05 - 0.115 * len(text), y - 0.2, 0.1 + 0.23 * len(text), 0.4, picture.WHITE)
                labels = [tag, Label(x, y, text, "#666666", 0.37), *labels]
        dots = [Disc(*point, 0.14, picture.GREY) for point in points]
        way = picture.route([points[state[0]] for state in path], points[self.goal[0]], 0.55, picture.SKY)
        return Picture(right, bottom, [*lines, *dots, *way, *labels])

    @functools.cached_property
    def _places(self) -> Array:
        """Of the vertices on the picture. Without positions, they stand in a ring."""
        angles = np.linspace(0, 2 * np.pi, len(self.names), endpoint=False)
        places = np.stack([-np.cos(angles), np.sin(angles)], 1) if self.positions is None else self.positions
        places = (places - places.min(axis=0)) * [1, -1]
        side = 20 if self.positions is not None else 4 + len(self.names) / 2
        return np.asarray((places - places.min(axis=0)) * side / max(np.ptp(places, axis=0).max(), 1e-300) + [1.4, 1.1])


def _name_tags(names: list[str], places: Array, roads: Array, width: float) -> list[picture.Shape]:
    """Each above its vertex, or else on the side where it covers the fewest other names and points of `roads`."""
    tags, taken = list[picture.Shape](), roads
    for name, place in zip(names, places, strict=True):
        half = np.array([0.14 * len(name) + 0.1, 0.4])  # of its box
        above, left, right = place + np.array([[0, -0.66], [-half[0] - 0.3, -0.1], [half[0] + 0.3, -0.1]])
        choices = [above, *(side for side in (left, right) if half[0] <= side[0] <= width - half[0])]
        covered = [(abs(taken - centre) < half).all(axis=1).sum() for centre in choices]
        x, y = choices[np.argmin(covered)].tolist()
        tags.append(Label(x, y, name, size=0.48))
        # Its points lie closer than a road's, as covering a name is worse.
        taken = np.vstack([taken, np.linspace((x - half[0], y), (x + half[0], y), 45)])
    return tags


def graph(
    edges: Any,
    start: Any,
    goal: Any,
    *,
    directed: bool | None = None,
    positions: Any = None,
    weight: str | None = None,
    format: str = "auto",
) -> Roads:
    """The cheapest way between two vertices. A move is named by the vertex that it leads to.

    A heuristic may also be {vertex: estimate}, or a function of a vertex. It needs no promise, as it is tested.

    Args:
        edges: (from, to) or (from, to, cost) for each; {from: {to: cost}}, {from: [(to, cost)]} or {(from, to): cost};
            a networkx graph; a DataFrame; an adjacency matrix, dense or sparse; or the Path of a file, whose vertices
            are text. An infinite cost is no edge.
        start: A vertex.
        goal: A vertex.
        directed: By default each edge goes both ways, unless the input says otherwise, as a networkx graph does.
        positions: {vertex: (x, y)}, for the picture and for the heuristic 'straight-line'. A networkx graph brings its
            own, if its nodes have `x` and `y`, or `pos`.
        weight: The column or attribute that holds the cost, if that is not clear. With 'none', each edge costs 1.
        format: For a table that could be read in two ways: 'edges', 'counted', 'lists', 'matrix' or 'labelled'.

    Returns:
        An instance, for `search.solve`.

    Examples:
        >>> roads = domains.graph([("A", "B", 1), ("B", "C", 2), ("A", "C", 5)], "A", "C")
        >>> search.solve(roads, compiled=False).states
        ('A', 'B', 'C')
    """
    if isinstance(edges, os.PathLike):
        with located(edges):
            found = formats.from_text(plain.read(edges), weight, format)
        start, goal = name_in_a_file(str(start)), name_in_a_file(str(goal))
    else:
        found = edges if isinstance(edges, Graph) else formats.from_python(edges, weight, format)
    directed = _is_directed(found) if directed is None else bool(directed)
    positions = found.positions if positions is None else positions
    numbers, cheapest = dict[Any, int](), dict[tuple[int, int], Any]()
    for here, there, cost in map(_checked, found.edges):
        a, b = numbers.setdefault(here, len(numbers)), numbers.setdefault(there, len(numbers))
        for pair in [(a, b)] if directed else [(a, b), (b, a)]:
            if cost < cheapest.get(pair, math.inf):  # A move's name cannot tell parallel edges apart.
                cheapest[pair] = cost
    ends, costs = list(cheapest), list(cheapest.values())
    for vertex in found.vertices:
        numbers.setdefault(vertex, len(numbers))
    for role, vertex in (("start", start), ("goal", goal)):
        if not isinstance(vertex, Hashable) or vertex not in numbers:
            if all(isinstance(name, str) for name in numbers) and len(numbers) <= 30:
                one_of(role, vertex, numbers)
            raise InputError(f"The {role} {vertex!r} is not a vertex of the graph.")
    would_round = any(isinstance(cost, int) and cost != float(cost) for cost in costs)
    weights = _exactly(costs) if would_round else np.array(costs, np.float64)
    sources, targets = np.array(ends, np.int64).reshape(-1, 2).T
    domain = Edges(sources, targets, weights, len(numbers), not directed)
    return Roads(domain, numbers, start, goal, None if positions is None else _checked_positions(positions, numbers))


def romania(start: str = "Arad", goal: str = "Bucharest") -> Roads:
    """The road map of Russell and Norvig's "Artificial Intelligence: A Modern Approach", in kilometres.

    Its heuristic 'straight-line' is the book's table for the way to Bucharest, and else comes from the map.

    Args:
        start: A town.
        goal: A town.

    Returns:
        An instance, for `search.solve`.
    """
    text = (resources.files("fewest.domains") / "romania.csv").read_text(encoding="utf-8")
    rows = [line.split(",") for line in text.splitlines()[2:]]
    edges = [(row[0], road.split(":")[0], int(road.split(":")[1])) for row in rows for road in row[4:]]
    roads = graph(edges, start, goal, positions={row[0]: (int(row[1]), int(row[2])) for row in rows})
    to_bucharest = {row[0]: float(row[3]) for row in rows}
    roads.straight_lines["Bucharest"] = np.array([to_bucharest[name] for name in roads.names])
    return roads


def read(
    source: str,
    start: str | None = None,
    goal: str | None = None,
    directed: bool | None = None,
    cost: str | None = None,
    format: str = "auto",
    estimates: str | None = None,
    positions: str | None = None,
) -> list[Roads]:
    """A list of edges, an adjacency matrix, JSON, DIMACS or GraphML. Or 'romania'."""
    if source.lower() == "romania" and not reading.is_file(source):
        roads = romania(start or "Arad", goal or "Bucharest")
    elif start is None or goal is None:
        raise InputError("A graph needs --start and --goal.")
    else:
        found = reading.parsed(source, lambda text: formats.from_text(text, cost, format))
        places = (
            reading.parsed(positions, lambda text: formats.values_in(text, 2, "its x and y")) if positions else None
        )
        ends = name_in_a_file(start), name_in_a_file(goal)
        roads = graph(found, *ends, directed=directed, positions=places)
    if estimates:
        table = reading.parsed(estimates, lambda text: formats.values_in(text, 1, "its estimate"))
        if missing := [name for name in roads.names if name not in table]:
            raise InputError(f"{estimates}: the vertex {missing[0]!r} has no estimate.")
        roads.default_heuristic = sources.heuristic(lambda name: table[name][0], name="estimates")
    return [roads]


def _is_directed(found: Graph) -> bool:
    """A matrix that is not symmetric is directed. But a triangle could also stand for a symmetric one."""
    if not found.is_a_matrix:
        return bool(found.directed)
    place = {vertex: number for number, vertex in enumerate(found.vertices)}
    arcs = {(place[here], place[there]): cost for here, there, cost in found.edges if cost < math.inf}
    if len({a < b for a, b in arcs if a != b}) == 1:
        raise InputError(
            "This matrix has edges on only one side of its diagonal. Say whether they go one way or both, with "
            "--directed or --no-directed, or with directed= in Python."
        )
    return any(arcs.get((b, a)) != cost for (a, b), cost in arcs.items())


def _exactly(values: list[Cost]) -> Array:
    """For a search in Python, where floats would round them."""
    return np.array([as_number(as_fraction(value)) for value in values], object)


def _checked(edge: Edge) -> Edge:
    here, there = (part.item() if isinstance(part, np.generic) else part for part in edge[:2])
    if not isinstance(here, Hashable) or not isinstance(there, Hashable):
        raise InputError(f"An edge is two vertices and perhaps a cost, not {edge!r:.80}.")
    if not is_cost(cost := as_number(edge[2])):
        raise InputError(
            f"The edge from {here!r} to {there!r} costs {cost!r:.80}. "
            "A cost is a number up to 10^300, and may not be negative."
        )
    return here, there, cost


def _checked_positions(positions: Any, numbers: dict[Any, int]) -> Array:
    try:
        places = np.array([positions[vertex] for vertex in numbers], np.float64)
    except KeyError as missing:
        raise InputError(f"The vertex {missing} has no position.") from None
    except (TypeError, ValueError, IndexError):
        places = np.zeros(0)
    if places.shape != (len(numbers), 2) or not np.isfinite(places).all():
        raise InputError("The positions are {vertex: (x, y)}, in finite numbers.")
    return places
