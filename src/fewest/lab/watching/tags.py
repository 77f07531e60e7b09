"""Where a graph's names, costs and f values go, when type has a fixed size and the map does not.

Tags are placed one by one, the most important first. One that would cover another is left out.
"""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.costs import in_words
from fewest.domains.graph import Roads

MOST_COSTS, MOST_LETTERS = 60, 24
MOST_VERTICES = 40  # A larger graph has text only along its solution.
NAME, DIGITS, PILL = 1.05, 0.9, 1.2  # in ems: the heights of a name, of a cost, and of a node with its number
PADDING = 0.4  # beside that number
_AROUND = np.array(
    [(0, -1), (0, 1), (1, 0), (-1, 0), (0.7, -1), (-0.7, -1), (0.7, 1), (-0.7, 1), (1, -0.6), (-1, -0.6)]
)
_ALONG = np.array([0, 0.08, -0.08, 0.16, -0.16, 0.24, -0.24])


class Tag(NamedTuple):
    x: float
    y: float
    text: str
    role: str  # "name" or "cost"; or "start" or "goal" for those two names


class Layout(NamedTuple):
    em: float  # the size of type that it has room for, in the map's units
    numbered: list[int]  # the vertices that have room for their f
    tags: list[Tag]


@functools.lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    """In ems, in Matplotlib's font."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    return float(text_to_path.get_text_width_height_descent(text, FontProperties(size=100), ismath=False)[0]) / 100


def shortened(text: str, most: int = MOST_LETTERS) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def layout(
    roads: Roads, places: Array, size: tuple[float, float], values: Mapping[int, str], em: float, narrowing: float = 1
) -> Layout:
    """`values` has the longest number of each vertex that is reached, in order of importance.

    `narrowing` is for a font that is narrower than Matplotlib's.
    """
    tries = [_Layout(roads, places, size, values, em, narrowing).made(costs_first) for costs_first in (False, True)]
    return max(tries, key=lambda made: (sum(tag.role != "cost" for tag in made.tags), len(made.tags)))


class _Layout:
    def __init__(
        self,
        roads: Roads,
        places: Array,
        size: tuple[float, float],
        values: Mapping[int, str],
        em: float,
        narrowing: float,
    ) -> None:
        self._roads, self._places, self._values, self._em, self._narrowing = roads, places, values, em, narrowing
        self._ends = {int(roads.goal[0]): "goal", int(roads.start[0]): "start"}
        edges = roads.domain
        drawn = np.flatnonzero((edges.sources < edges.targets) | (not edges.undirected))
        is_seen = np.isin(edges.sources[drawn], list(values)) & np.isin(edges.targets[drawn], list(values))
        self._seen, self._unseen = drawn[is_seen][:MOST_COSTS], drawn[~is_seen][:MOST_COSTS]
        drawn = np.concatenate([self._seen, self._unseen])
        middles = np.linspace(places[edges.sources[drawn]], places[edges.targets[drawn]], 9)[2:-2]
        self._sheet = _Sheet(size, middles.reshape(-1, 2))
        self._halves = np.full(places.shape, 0.3 * em)  # of each vertex's box
        self._halves[list(self._ends)] = PILL * em / 2

    def made(self, costs_first: bool) -> Layout:
        """A cost has fewer places to choose from than a name. If it chooses first, both may fit."""
        numbered = [vertex for vertex, text in self._values.items() if self._number(vertex, text)]
        self._sheet.reserve(self._places, self._halves)
        seen = list(dict.fromkeys([*self._ends, *self._values]))
        unseen = [vertex for vertex in range(len(self._places)) if vertex not in seen]
        tags: list[Tag | None] = []
        groups = [(seen, self._seen), (unseen, self._unseen)]
        for vertices, edges in groups if len(self._places) <= MOST_VERTICES else groups[:1]:
            names, costs = map(self._name, vertices), map(self._cost, edges)
            tags += [*costs, *names] if costs_first else [*names, *costs]
        return Layout(self._em, numbered, [tag for tag in tags if tag])

    def _half(self, text: str, padding: float, height: float) -> Array:
        width = max(self._narrowing * width_of(text) + padding, height)
        return np.array([width * self._em / 2, height * self._em / 2])

    def _number(self, vertex: int, text: str) -> bool:
        if not self._sheet.place(self._places[[vertex]], half := self._half(text, PADDING, PILL)):
            return False
        self._halves[vertex] = half
        return True

    def _name(self, vertex: int) -> Tag | None:
        half = self._half(text := shortened(str(self._roads.names[vertex])), 0.15, NAME)
        spot = self._sheet.place(self._places[vertex] + _AROUND * (self._halves[vertex] + half) * 1.001, half)
        return spot and Tag(*spot, text, self._ends.get(vertex, "name"))

    def _cost(self, edge: int) -> Tag | None:
        edges = self._roads.domain
        half = self._half(text := _cost_in_words(edges.costs[edge]), 0.15, DIGITS)
        source = self._places[edges.sources[edge]]
        along = self._places[edges.targets[edge]] - source
        on_it = source + ((0.5 if edges.undirected else 0.6) + _ALONG)[:, None] * along
        aside = along[::-1] * [1, -1] / max(np.hypot(*along), 1e-9) * half
        choices = np.vstack([on_it, *(on_it[:3] + reach * aside for reach in (1, -1, 2, -2))])
        spot = self._sheet.place(choices, half, avoids_roads=False)
        return spot and Tag(*spot, text, "cost")


def _cost_in_words(cost: float) -> str:
    return in_words(cost) if cost >= 1000 else f"{float(cost):.4g}"


class _Sheet:
    """The boxes that are taken, each as its centre and half its size."""

    def __init__(self, size: tuple[float, float], roads: Array) -> None:
        self._size, self._roads = np.array(size), roads
        self._centres, self._halves = np.empty((0, 2)), np.empty((0, 2))

    def reserve(self, centres: Array, halves: Array) -> None:
        self._centres, self._halves = np.vstack([self._centres, centres]), np.vstack([self._halves, halves])

    def place(self, choices: Array, half: Array, avoids_roads: bool = True) -> tuple[float, float] | None:
        """Take the first free choice, of those that cover the fewest points of the roads."""
        choices = np.clip(choices, half, self._size - half)
        overlaps: Any = abs(choices[:, None] - self._centres) < half + self._halves
        is_taken = overlaps.all(axis=2).any(axis=1)
        if not len(free := choices[~is_taken]) or (2 * half > self._size).any():
            return None
        covered = (abs(free[:, None] - self._roads) < half + half[1] / 2).all(axis=2).sum(axis=1)
        x, y = free[covered.argmin() if avoids_roads else 0].tolist()
        self.reserve(np.array([x, y]), half)
        return round(x, 3), round(y, 3)
