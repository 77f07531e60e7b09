"""The graphs on which every search is tried. They vary all that a lesson's task does not fix."""

import functools
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from fewest.course import disguises
from fewest.course.small_graphs import SmallGraph, graph_of, typed

LETTERS = "ABCDEFHIJKLMNOPQRTUVWXYZ"  # all but S and G
COSTS: list[Callable[[random.Random], float]] = [
    lambda chance: chance.randint(1, 9),
    lambda chance: chance.randint(1, 9),
    lambda chance: chance.randint(1, 2),  # many ties
    lambda chance: 1000 * chance.randint(0, 3) + chance.randint(1, 9),  # many near ties
    lambda chance: chance.randint(1, 8) / 4,  # Quarters add up without rounding.
]
ESTIMATES: list[Callable[[random.Random, float], float]] = [
    lambda chance, to_go: to_go,
    lambda chance, to_go: to_go // 2,
    lambda chance, to_go: chance.choice([0, to_go]),
    lambda chance, to_go: chance.choice([0, to_go, chance.randint(0, int(to_go))]),
]


def _traps() -> Iterator[SmallGraph]:
    """For mistakes that few random graphs show."""
    yield typed("SG3 SA1 AG1")
    yield typed("SA1 SB3 AB1 BG3", A=4)  # B must be reopened.
    yield typed("SA3 SB1 BA1 AG3")  # A's first entry is out of date before the goal is taken.
    for edges in itertools.permutations(("SA1", "SB5", "SG4")):  # B's cheaper path must move it ahead of G.
        yield typed(f"{' '.join(edges)} AB1 BG1")
    yield typed("SA1 SB1 AC1 BD1 CE1 DF1")
    yield typed("SA1 SB1 AC1 AD1 CE1 CF1 BH1 BI1")
    yield typed("SA1 AB1 BG1 SC1 CG3", A=2, B=1, C=1)
    yield typed("SS1 SA1 AA1 AG1")
    yield typed("SA0 AB0 BA0 BG1")
    yield typed("SA0 AB1 BG1")
    yield typed("SG1 SA0.25 AG0.25")
    yield typed("SG0.75 SA0.25 AG0.25")
    yield typed("SG5 SA1", goals="AG")
    yield typed("SA1 AS1", goals="S")
    for far in (5, 30, 200, 3000, 50_000):  # The two ways differ by 1, so a small error in g or h decides.
        yield typed(f"SG{far + 2} SA1 AG{far}", A=far)
        yield typed(f"SA1 SG{far + 2} AG{far}", A=far)  # A stack takes the last road first.
        yield typed(f"SG{far + 2} SA{far} AG1")
        yield typed(f"SG{far} SA1 AG{far}", A=far)
        yield typed(f"SB{far + 2} SA{far} AB1 BG1")
        yield typed(f"SB{far + 2} SA1 AB{far} BG1")
        yield typed(f"SB{far} SA1 AB{far} BG1")
        yield typed(f"SB{far + 2} SA1 AB{far} BC{far} CD1 CG{far + 2} DG{far}")  # for a search from both ends


def _long_ones() -> Iterator[SmallGraph]:
    joints = ["S", *LETTERS[2:12:3], "G"]  # Five diamonds in a row have 32 equal paths, as a grid has many.
    sides = [LETTERS[at : at + 2] for at in range(0, 15, 3)]
    diamonds = zip(itertools.pairwise(joints), sides, strict=True)
    yield typed(" ".join(f"{a}{side}1 {side}{b}1" for (a, b), both in diamonds for side in both))
    yield typed(" ".join(f"{a}{b}1" for a, b in itertools.pairwise(f"S{LETTERS}G")))


def _with_short_cuts(chance: random.Random, size: int, directed: bool) -> SmallGraph:
    """A road past several states is dearer than the way through them, so waiting nodes often get a cheaper path."""
    states = ["S", *LETTERS[: size - 2], "G"]
    edges = [
        (states[near], states[far], 2 * (far - near) - 1 + chance.randint(0, 3 * (far - near - 1)))
        for near, far in itertools.combinations(range(size), 2)
        if far - near == 1 or chance.random() < 0.6
    ]
    graph, share = graph_of(chance.sample(edges, len(edges)), {}, directed, "G"), chance.choice((0, 0.5))
    return replace(graph, h={state: int(share * to_go) for state, to_go in graph.to_goal.items()})


def _random_graph(chance: random.Random, size: int, directed: bool) -> SmallGraph:
    states = ["S", *LETTERS[: size - 2], "G"]
    pairs = list((itertools.permutations if directed else itertools.combinations)(states, 2))
    pairs = [pair for pair in pairs if pair != ("S", "G") or chance.random() < 0.3]
    chosen, cost = chance.sample(pairs, min(chance.randint(size - 1, 2 * size), len(pairs))), chance.choice(COSTS)
    graph = graph_of([(a, b, cost(chance)) for a, b in chosen], {}, directed, "AG" if chance.random() < 0.1 else "G")
    most = sum(cost for _, _, cost in graph.edges)
    left = {state: min(to_go, most) for state, to_go in graph.to_goal.items()}
    estimate = chance.choice(ESTIMATES)
    return replace(graph, h={state: estimate(chance, to_go) for state, to_go in left.items()})


@functools.cache
def graphs(directed: bool = True, most_states: int = 7) -> list[SmallGraph]:
    """Seeded, and smallest first. Their estimates are admissible, and over half are consistent."""
    chance = random.Random(1)
    simple = [typed(""), typed("SG1"), typed("", goals="S"), typed("SA1 AG1"), typed("SA1 SB1 AG1 BG1 AS1")]
    disguised = [replace(graph, disguise=disguise) for graph in simple for disguise in disguises.OTHERS]
    found = [replace(graph, directed=directed) for graph in (*simple, *disguised, *_traps(), *_long_ones())]
    for size, _ in itertools.product(range(3, most_states + 1), range(70)):
        disguise = chance.choice(disguises.OTHERS) if chance.random() < 0.4 else disguises.PLAIN
        found.append(replace(_random_graph(chance, size, directed), disguise=disguise))
    for size, _ in itertools.product(range(4, most_states + 1), range(10)):
        found.append(_with_short_cuts(chance, size, directed))
    return smallest_first(filter(_is_fair, found))


def smallest_first(found: Iterable[SmallGraph]) -> list[SmallGraph]:
    """An unusual goal counts as two more edges, as it takes more explaining."""
    return sorted(found, key=lambda graph: len(graph.edges) + (0 if graph.goals == "G" else 2))


def _is_fair(graph: SmallGraph) -> bool:
    ways = {(a, b) if graph.directed else frozenset((a, b)) for a, b, _ in graph.edges}
    return graph.is_admissible and len(ways) == len(graph.edges)
