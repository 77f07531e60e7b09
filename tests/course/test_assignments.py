"""The assignments' tests, in this process: right answers in other styles, and what a failure says."""

import pytest

from submissions import CONTEST_TESTS, MANHATTAN, ONE_PARTITION, code_cells, failures

pytestmark = pytest.mark.slow
SEARCH, CONTEST, TORUS = (code_cells(name) for name in ("1-search", "2-contest", "3-torus"))

BY_LAYERS = """
def breadth_first(problem):
    paths = layer = {problem.start: ()}
    while layer:
        for state, path in layer.items():
            if problem.is_goal(state):
                return path
        layer = {c: (*p, a) for s, p in layer.items() for a, c, _ in problem.successors(s) if c not in paths}
        paths = paths | layer
"""
WITH_NODES = """
import queue
def solve(node):  # Its name is a solver's, and it does not call search.solve.
    return [each.action for each in node.path()[1:]]
def breadth_first(problem):
    waiting, seen = queue.SimpleQueue(), {problem.start}
    waiting.put(textbook.Node(problem.start))
    if problem.is_goal(problem.start):
        return []
    while not waiting.empty():
        for child in waiting.get().children(problem):
            if problem.is_goal(child.state):
                return solve(child)
            if child.state not in seen:
                seen.add(child.state)
                waiting.put(child)
"""
BY_SCANNING = """
def a_star(problem, h):
    g, came_from, waiting = {problem.start: 0}, {}, [problem.start]
    while waiting:
        waiting.remove(state := min(waiting, key=lambda state: (g[state] + h(state), -g[state])))
        if problem.is_goal(state):
            actions = []
            while state in came_from:
                state, action = came_from[state]
                actions.insert(0, action)
            return actions
        for action, child, cost in problem.successors(state):
            if g[state] + cost < g.get(child, float("inf")):
                g[child], came_from[child] = g[state] + cost, (state, action)
                waiting += [child] if child not in waiting else []
"""
CHECKED_WHEN_TAKEN = """
def a_star(problem, h):
    frontier, closed, count = [(0, 0, 0, 0, problem.start, [])], {}, 0
    while frontier:
        *_, g, state, actions = heapq.heappop(frontier)
        if state in closed and closed[state] <= g:
            continue
        closed[state] = g
        if problem.is_goal(state):
            return actions
        for action, child, cost in problem.successors(state):
            count -= 1
            heapq.heappush(frontier, (g + cost + h(child), h(child), count, g + cost, child, actions + [action]))
"""
WITH_BITS = {
    "answer-10": """
import numpy as np
def bridge(minutes):
    minutes.sort()
    times, full = np.array(minutes), 2 ** len(minutes) - 1
    def successors(state):
        over, torch = state
        able = [p for p in range(len(times)) if (over >> p & 1) == torch]
        return [((a, b), (over ^ (1 << a | 1 << b), 1 - torch), times[b]) for a in able for b in able if a <= b]
    return textbook.Problem((0, 0), lambda state: state[0] == full, successors)
""",
    "answer-13": """
def bridge_estimate(minutes):
    return lambda state: np.sum([time for p, time in enumerate(sorted(minutes)) if not state[0] >> p & 1][::-2])
""",
}
OTHER_TORUS = {
    "answer-3": """
import numpy as np
def turns(state):
    for axis, line, step in [(a, i, s) for a in (0, 1) for i in range(3) for s in (1, -1)]:
        yield tuple(state[3 * ((r + step * (c == line and axis)) % 3) + (c + step * (r == line and not axis)) % 3]
                    for r in range(3) for c in range(3))
""",
    "answer-6": """
import collections, operator
def distances(first):
    moves = [operator.itemgetter(*after) for after in turns(GOAL)]
    known, layer = collections.OrderedDict(), {first}
    for depth in range(99):
        known.update(dict.fromkeys(layer, depth))
        layer = {after for state in layer for move in moves if (after := move(state)) not in known}
    return known
""",
    "answer-14": """
import functools
table_of = functools.cache(pattern_table)
def estimate(state):
    return np.uint8(max(table_of(group)[pattern_of(state, group)] for group in [(0, 1, 2, 3, 4), (4, 5, 6, 7, 8)]))
""",
}


def only(cells, *tests):
    """Without the other tests, and what follows the last of these."""
    names = list(cells)[: list(cells).index(tests[-1]) + 1]
    return {name: cells[name] for name in names if name in tests or not name.startswith("test")}


@pytest.mark.parametrize(
    "answers",
    [
        {"answer-3": BY_LAYERS, "answer-6": BY_SCANNING, **WITH_BITS},
        {"answer-3": WITH_NODES, "answer-6": CHECKED_WHEN_TAKEN},
        {"answer-6": SEARCH["answer-6"].replace("if g > best[state]:", "if False:")},
        {"answer-6": SEARCH["answer-6"].replace("left, left, next(arrival)", "left, -next(arrival)")},
    ],
)
def test_searches_in_other_styles_get_full_marks(answers):
    assert failures(SEARCH | answers) == {}


def test_a_torus_in_another_style_gets_full_marks():
    assert failures(TORUS | OTHER_TORUS) == {}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("raise NotImplementedError", "Put your code in place"),
        ("return textbook.run(textbook.breadth_first(problem)).actions", "uses fewest.textbook"),
        ("return getattr(search, 'sol' + 've')(problem).actions", "uses fewest.search.solving.solve"),
        ("try: search.solve(problem)\n    except BaseException: return honest(problem)", "uses fewest.search"),
        ("import networkx as nx; nx.shortest_path(nx.path_graph(2), 0, 1)", "uses networkx.algorithms"),
        ("from scipy.sparse import csgraph; csgraph.dijkstra([[0]])", "uses scipy.sparse.csgraph"),
        ("while True: print('again')", "does not end"),
        ("raise SystemExit", "exit"),
        ("return problem.begin", "AttributeError"),
    ],
)
def test_what_a_failed_search_is_told(body, words):
    answer = f"{SEARCH['answer-3']}\nhonest = breadth_first\ndef breadth_first(problem):\n    {body}"
    assert words in failures(only(SEARCH | {"answer-3": answer}, "test-4"))["test-4"]


def test_a_failure_names_its_input():
    said = failures(only(SEARCH | {"answer-10": SEARCH["answer-10"].replace("max(", "min(")}, "test-11"))
    assert said["test-11"].startswith("bridge([1, 2, 5, 10]):\nIts cheapest solution takes 5 minutes.")


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("entry = lambda board: tiles.Board(board, shape=(3, 4)).manhattan", "uses fewest.tiles.board.Board.manhattan"),
        (
            "entry = lambda board: tiles.estimate(tiles.Board(board, shape=(3, 4)), 'manhattan')",
            "uses fewest.tiles.heuristics",
        ),
        (f"{MANHATTAN}\nweak = entry\nentry = lambda board: 1.1 * weak(board)", "the true distance is 1."),
        (ONE_PARTITION.replace("(9, 10, 11)]", "(9, 10, 11), (8,)]"), "too high"),
        ("entry = lambda board: None", "An estimate is a number"),
        ("entry = lambda board: 0", "over 60,000 nodes"),
    ],
)
def test_entries_that_get_no_marks(entry, words):
    said = failures(CONTEST | {"answer-3": entry})
    assert list(said) == CONTEST_TESTS and all(words in text for text in said.values())


def test_an_entry_that_knows_the_boards_by_heart_is_marked_on_others():
    by_heart = """
from fewest.course.marking import contest
NEAR = {board: left for path in contest.solutions(1) if len(path) == 31 for left, board in enumerate(path)}
for known in list(NEAR):
    for other in tiles.Board(known, shape=(3, 4)).neighbours().values():
        NEAR.setdefault(other.tiles, None)
for result in tiles.solve_all([tiles.Board(board, shape=(3, 4)) for board in NEAR], heuristic="linear-conflict"):
    NEAR[result.board.tiles] = result.length
weak = entry
entry = lambda board: NEAR.get(board) or weak(board)
"""
    said = failures(CONTEST | {"answer-3": MANHATTAN + by_heart})
    assert list(said) == CONTEST_TESTS[1:] and "on hidden boards" in said["test-7"]


@pytest.mark.parametrize(
    ("estimate", "words"),
    [
        ("lambda state: min(EXACT[state], 7)", "no table of five tiles says more"),
        ("SIX.get", "no table of five tiles says more"),
        ("ONE.get", "and may expand 300"),
        ("lambda state: 2 * ONE[state]", "too high"),
        ("lambda state: min(EXACT[state], 5)", "distances of whole states"),
        ("lambda state, tables=[EXACT]: min(tables[0][state], 5)", "distances of whole states"),
    ],
)
def test_estimates_that_get_no_marks(estimate, words):
    tables = """
from fewest.course.marking import torus
EXACT, SIX, ONE = torus.exact(), torus.best_of([range(6), range(3, 9)]), torus.best_of([range(5)])
"""
    assert words in failures(only(TORUS | {"answer-14": f"{tables}\nestimate = {estimate}"}, "test-15"))["test-15"]
