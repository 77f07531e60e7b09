"""Every mutant of a model answer loses marks, unless it is a right answer too.

Those are listed in equivalent_mutants.toml. Each is also tried on larger inputs than the tests use.
"""

import itertools
import random
import tomllib
from pathlib import Path

import networkx as nx
import pytest

from fewest import textbook, tiles
from fewest.course.guard import Fault, Guarded
from fewest.course.marking import bridge, contest, searches, torus
from fewest.course.marking.testing import Failed
from mutation import mutants
from submissions import code_cells, run

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::SyntaxWarning")]
EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent_mutants.toml").read_text("utf-8"))
SEARCH, CONTEST, TORUS = (code_cells(name) for name in ("1-search", "2-contest", "3-torus"))


def model(cells):
    return run("\n".join(source for name, source in cells.items() if not name.startswith("test")), {})


def survivors(function, source, names, mark):
    """The mutants that lose no mark, each with its names."""
    found, tried = {}, mutants(source, function)
    for description, mutant in tried:
        try:
            mark(own := run(mutant, dict(names)))
        except Failed as failed:
            assert len(str(failed)) > 30
        else:
            found[description] = own
    print(f"{function}: {len(tried)} mutants, of which {len(found)} lose no mark")
    assert set(found) == {each for listed in EQUIVALENT.get(function, {}).values() for each in listed}
    return found.values()


def large_graphs(*costs):
    """Each with its cheapest cost, and estimates that are admissible but not consistent."""
    for seed in range(12):
        chance, graph = random.Random(seed), nx.gnm_random_graph(400, 1000, seed, directed=True)
        for a, b in graph.edges:
            graph[a][b]["weight"] = chance.randint(*costs)
        left = nx.shortest_path_length(graph, target=1, weight="weight")
        h = {state: int(left.get(state, 0) * chance.choice([1, 1, 1, chance.random()])) for state in graph}
        edges = [*graph.edges(data="weight")]
        yield graph, textbook.Problem.from_edges(edges, start=0, goal=1, directed=True), h.get, left.get(0)


def cost_of(graph, actions):
    assert actions is None or actions[-1] == 1
    return None if actions is None else nx.path_weight(graph, [0, *actions], "weight")


def test_breadth_first():
    def mark(names):
        searches.check_breadth_first(names["breadth_first"], seed=2)  # first, as it fails sooner
        run(SEARCH["test-4"], names)

    for names in survivors("breadth_first", SEARCH["answer-3"], model(SEARCH), mark):
        for graph, problem, _, least in large_graphs(1, 1):
            assert cost_of(graph, names["breadth_first"](problem)) == least


def test_a_star():
    def mark(names):
        searches.check_a_star(names["a_star"], seed=2)
        searches.check_ties(names["a_star"])  # It ends with the visible test of A*.

    graphs = [*large_graphs(1, 3), *large_graphs(1, 9000), *large_graphs(500, 505)]
    for names in survivors("a_star", SEARCH["answer-6"], model(SEARCH), mark):
        for graph, problem, h, least in graphs:
            assert cost_of(graph, names["a_star"](problem, h)) == least


def parties():
    chance = random.Random(5)
    return [[chance.randint(1, most) for _ in range(size)] for size in (1, 2, 3, 4, 5, 8) for most in (2, 9, 99, 9999)]


def minutes_left(problem):
    graph, queue = nx.MultiDiGraph(), [problem.start]
    for state in queue:
        for _, child, cost in problem.successors(state):
            queue += [] if child in graph or child == problem.start else [child]
            graph.add_edge(child, state, weight=cost)
    return nx.multi_source_dijkstra_path_length(graph, [state for state in graph if problem.is_goal(state)])


def test_bridge():
    right = model(SEARCH)
    least = [minutes_left(problem)[problem.start] for problem in map(right["bridge"], parties())]
    assert least == [bridge.least_minutes(minutes) for minutes in parties()]
    for names in survivors("bridge", SEARCH["answer-10"], right, lambda names: run(SEARCH["test-11"], names)):
        assert least == [minutes_left(problem)[problem.start] for problem in map(names["bridge"], parties())]


def test_bridge_estimate():
    right = model(SEARCH)
    truths = [(minutes, minutes_left(right["bridge"](minutes))) for minutes in parties()]
    for names in survivors("bridge_estimate", SEARCH["answer-13"], right, lambda names: run(SEARCH["test-14"], names)):
        for minutes, truth in truths:
            h = names["bridge_estimate"](minutes)
            assert all(h(state) <= left for state, left in truth.items())


@pytest.mark.parametrize("function", ["additive_table", "entry"])
def test_the_contest(function):
    right = model(CONTEST)
    [source] = [part for part in CONTEST["answer-3"].split("\n\n\n") if part.startswith(f"def {function}")]
    small = {group: right["additive_table"](group) for group in [(5,), (1, 7)]}

    def mark(names):
        if function == "additive_table":
            try:  # A real cell would be stopped by the limits of marking.
                tables = {group: Guarded(names[function], 300 * len(small[group]))(group) for group in small}
            except Fault as fault:
                raise Failed(f"The answer's cell fails. {fault}") from None
            if tables == small:
                return  # Its table of four tiles is compared below.
            run(CONTEST["answer-3"].split("\n\n\n")[-1], names)
            # Most are refused for their tables of three tiles, which are quick to build.
            names["TABLES"] = right["TABLES"] | {group: names[function](group) for group in [(9, 10, 11), (7, 8, 11)]}
            contest.check_entry(names["entry"], names["CONTEST_BOARDS"])
            names["TABLES"] = {group: names[function](group) for group in right["TABLES"]}
        contest.check_entry(names["entry"], names["CONTEST_BOARDS"])
        run(CONTEST["test-9"], names)

    results = tiles.solve_all(tiles.random_boards(200, seed=99, shape=(3, 4)), heuristic="linear-conflict")
    known = {board.tiles: left for result in results for left, board in enumerate(reversed(result.boards()))}
    for names in survivors(function, source, right, mark):
        if function == "additive_table":
            assert names[function]((3, 4, 7, 8)) == right["TABLES"][3, 4, 7, 8]
        assert all(names["entry"](board) <= left for board, left in known.items())


@pytest.mark.parametrize(
    ("function", "answer", "test"),
    [
        ("turns", "answer-3", "test-4"),
        ("distances", "answer-6", "test-7"),
        ("pattern_of", "answer-11", "test-12"),
        ("pattern_table", "answer-11", "test-12"),
        ("estimate", "answer-14", "test-15"),
    ],
)
def test_the_torus(function, answer, test, right_torus):
    source = TORUS[answer].split("\n\n\n")[-1] if function == "estimate" else TORUS[answer]
    states = random.Random(5).sample(list(torus.exact()), 2000)
    for names in survivors(function, source, right_torus, lambda names: run(TORUS[test], names)):
        for state, group in zip(states, itertools.cycle(itertools.combinations(range(9), 4))):
            assert set(names["turns"](state)) == set(right_torus["turns"](state))
            assert names["pattern_of"](state, group) == right_torus["pattern_of"](state, group)
            assert names["estimate"](state) <= torus.exact()[state]
        assert names["pattern_table"]((0, 1, 2, 3, 4)) == right_torus["TABLES"][0, 1, 2, 3, 4]


@pytest.fixture(scope="module")
def right_torus():
    """With quicker turns than the model's, once those are shown to be the same."""
    names = model(TORUS)
    quick = torus.STAND_INS["3-torus", "test-4"]["turns"]
    assert names["turns"](torus.GOAL) == quick(torus.GOAL)
    return names | {"turns": quick}
