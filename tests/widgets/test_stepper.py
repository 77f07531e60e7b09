"""What the stepper records, against the solver and against the searches' own rules."""

import ast
import base64
import gzip
import heapq
import itertools
import json
import math
from pathlib import Path

import pytest
from PIL import Image

import puzzles
from fewest import InputError, domains, lab, mario, mazes, search, textbook, tiles
from fewest.course import RoadMap
from fewest.lab.watching import tree_still
from fewest.lab.watching.recording import BACK, END, EXPAND, GOAL
from fewest.search.registry import METHODS

BOARD = tiles.Board("2 4 3/7 1 6/0 5 8")
VARIANTS = [{"method": method} for method in METHODS] + [
    {"method": "a-star", "weight": 2},
    {"method": "a-star", "batch": 3},
    {"method": "beam", "width": 2},
]


def recorded(puzzle, *choices, **options):
    scene = lab.watch(puzzle, *choices, **options)._recorded()
    return scene, scene.recordings[0]


def counts_of(recording):
    return recording.kind.count(EXPAND), sum(recording.charge)


def a_star(problem, h):
    frontier, best = [(h(problem.start), 0, 0, problem.start, [])], {problem.start: 0}
    while frontier:
        _, _, g, state, actions = heapq.heappop(frontier)
        if problem.is_goal(state):
            return actions
        for action, child, cost in problem.successors(state):
            if g + cost < best.get(child, 1e9):
                best[child] = g + cost
                heapq.heappush(frontier, (g + cost + h(child), (len(best), g), g + cost, child, [*actions, action]))
    return None


@pytest.mark.parametrize("options", VARIANTS, ids=str)
@pytest.mark.slow
def test_counts_are_the_compiled_solvers(options):
    options = options | {"heuristic": "manhattan"} if METHODS[options["method"]].informed else options
    solved, (_, recording) = search.solve(BOARD, **options), recorded(BOARD, **options)
    assert counts_of(recording) == (solved.expanded, solved.generated)
    assert (recording.result.moves, recording.result.status) == (solved.moves, solved.status)


@pytest.mark.parametrize("kind", puzzles.KINDS, ids=lambda kind: kind.__name__)
@pytest.mark.slow
def test_every_method_on_every_kind_of_puzzle(kind):
    for case in puzzles.cases(kind, 3):
        for options in VARIANTS:
            method = METHODS[options["method"]]
            if method.both_ends and kind in puzzles.NOT_REVERSIBLE:
                continue
            given = options | {"node_limit": 150, "heuristic": case.heuristic if method.informed else "none"}
            solved, (scene, recording) = (
                search.solve(case.puzzle, compiled=False, **given),
                recorded(case.puzzle, **given),
            )
            assert counts_of(recording) == (solved.expanded, solved.generated)
            lines = [line for line, what in zip(recording.line, recording.kind, strict=True) if what != END]
            assert all(recording.listing[line] and line >= 0 for line in lines) or not solved.expanded
            for step, what in enumerate(recording.kind):
                if what == EXPAND and recording.order != "In memory, deepest first":
                    on_its_side = [s for s in recording.open_at(step - 1) if recording.side[s] == recording.side[step]]
                    assert on_its_side[0] == recording.link[step]
                if what in (EXPAND, BACK):
                    node = recording.link[step]
                    assert (recording.state[node], recording.g[node]) == (recording.state[step], recording.g[step])
            if solved.length is not None:
                last_goal = max(step for step, what in enumerate(recording.kind) if what == GOAL)
                path = scene.instance.follow(solved.moves)[1]
                assert [scene.states[state] for state in recording.route(last_goal)] == list(
                    map(scene.instance.decode, path)
                )


def test_the_open_list_on_romania():
    scene, recording = recorded(domains.romania())
    step = [step for step, kind in enumerate(recording.kind) if kind == EXPAND][-1] - 1
    listed = [(scene.states[recording.state[s]], recording.f(s)) for s in recording.open_at(step)]
    assert listed[:4] == [("Pitesti", 417), ("Timisoara", 447), ("Zerind", 449), ("Bucharest", 450)]


def test_rbfs_shows_the_values_that_it_backs_up():
    scene, recording = recorded(domains.romania(), "rbfs")
    backed = [
        (scene.states[recording.state[s]], recording.f(s)) for s, kind in enumerate(recording.kind) if kind == BACK
    ]
    assert backed == [("Rimnicu Vilcea", 417), ("Fagaras", 450)]


@pytest.mark.parametrize("own", [a_star, textbook.a_star, textbook.ida_star, textbook.breadth_first])
def test_a_students_search(own):
    solved, (scene, recording) = search.solve(domains.romania(), method=own), recorded(domains.romania(), own)
    assert counts_of(recording) == (solved.expanded, solved.generated)
    assert tuple(scene.states[state] for state in recording.route(len(recording) - 1)) == solved.states
    line = recording.listing[recording.line[recording.kind.index(EXPAND)]]
    assert ("problem.successors" if own is a_star else '"expand"') in line
    assert (len(recording.rounds) > 1) == (own is textbook.ida_star)


def test_a_students_depth_first_searches_keep_their_own_paths():
    def deepening(problem):
        def visit(state, depth):
            if problem.is_goal(state):
                return []
            for action, child, _ in problem.successors(state) if depth else ():
                if (rest := visit(child, depth - 1)) is not None:
                    return [action, *rest]
            return None

        return next(found for depth in range(99) if (found := visit(problem.start, depth)) is not None)

    def with_a_stack(problem):
        stack, seen = [(problem.start, [])], set()
        while not problem.is_goal((node := stack.pop())[0]):
            if node[0] not in seen:
                seen.add(node[0])
                stack += [(child, [*node[1], action]) for action, child, _ in problem.successors(node[0])]
        return node[1]

    for puzzle, own, rounds in ((domains.romania(), deepening, 3), (domains.grid(["....."] * 4), with_a_stack, 1)):
        _, recording = recorded(puzzle, own)
        goal = recording.link[-1]
        assert [recording.state[node] for node in recording.chain(goal)] == recording.route(len(recording) - 1)
        assert (recording.g[goal], len(recording.rounds)) == (recording.result.length, rounds)


def solved(lesson, name):
    names = {"lab": lab, "math": math, "itertools": itertools, "heapq": heapq}
    [path] = Path(__file__).parents[2].glob(f"notebooks/solutions/{lesson}-*.py")
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef):
            exec(compile(ast.Module([node], []), path, "exec"), names)
    return names[name]


def test_a_students_ida_star_shows_its_bounds_and_its_cuts():
    board = "1 3 2/4 6 5/7 8 0"
    (_, own), (_, ours) = recorded(board, solved("05", "ida_star")), recorded(board, "ida-star")
    assert [bound for _, bound in own.bounds] == [bound for _, bound in ours.bounds] == list(range(4, 20, 2))
    for step in range(0, len(own), 7):
        assert all(own.f(node) <= own.bound_at(step) for node in own.open_at(step))


def test_a_students_mm_shows_both_sides_and_each_better_meeting():
    def your_mm(problem):
        land = RoadMap(problem)
        return land.route(solved("09", "mm")(land.start, land.goal, land.roads, lambda state, target: 0))

    _, recording = recorded(domains.romania(), your_mm)
    meetings = [recording.g[step] + recording.g[other] for step, other in recording.meetings.items()]
    assert (meetings, recording.result.length) == ([450, 418, 418], 418)
    assert recording.listing[recording.line[1]].strip() == "for child, cost in roads(state):"


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", ["from_both_ends", "mm"])
def test_a_students_two_sides_meet_on_real_routes(name, seed):
    def own(problem):
        land = RoadMap(problem)
        more = [land.roads, lambda state, target: 0] if name == "mm" else [land.neighbours]
        return land.route(solved("09", name)(land.start, land.goal, *more))

    [grid] = domains.random_instances(
        domains.grid([".....#.....", "...#.#...#.", "...#.......", "....#......"]), 1, seed=seed
    )
    _, recording = recorded(grid, own)
    cells = list(recording.states)
    assert tuple(cells[state] for state in recording.route(len(recording) - 1)) == recording.result.states
    for step in recording.meetings:
        assert all(math.dist(cells[a], cells[b]) == 1 for a, b in itertools.pairwise(recording.route(step)))


@pytest.mark.parametrize("method", ["ara-star", "breadth-first", "focal", "mm", "nbs"])
def test_an_optimal_search_ends_on_no_lower_bound(method):
    doubling = textbook.Problem(1, (10).__eq__, lambda n: [("add", n + 1, 1), ("double", 2 * n, 1)])
    marsh = domains.grid(["S..99....", "..#99.#..", "..#...#5G", "..3......"])
    _, recording = recorded(doubling if method == "breadth-first" else marsh, method)
    bound = recording.bound_at(len(recording) - 1)
    assert recording.result.status != "optimal" or bound is None or bound >= recording.result.length


def test_a_search_that_keeps_its_states_in_a_dict():
    def dijkstra(problem):
        frontier, ways = {problem.start: 0}, {problem.start: (0, [])}
        while not problem.is_goal(state := min(frontier, key=frontier.get)):
            g = frontier.pop(state)
            for action, child, cost in problem.successors(state):
                if g + cost < ways.get(child, [1e9])[0]:
                    frontier[child], ways[child] = g + cost, (g + cost, [*ways[state][1], action])
        return ways[state][1]

    _, recording = recorded(domains.romania(), dijkstra)
    assert recording.g[recording.link[-1]] == 418


def test_looking_up_the_actions_afterwards_begins_no_iteration():
    def by_parents(problem):
        parents, queue = {problem.start: None}, [problem.start]
        while not problem.is_goal(state := queue.pop(0)):
            new = [child for _, child, _ in problem.successors(state) if child not in parents]
            parents |= dict.fromkeys(new, state)
            queue += new
        path = [state]
        while parents[path[0]]:
            path.insert(0, parents[path[0]])
        return [
            next(a for a, c, _ in problem.successors(here) if c == there) for here, there in itertools.pairwise(path)
        ]

    stepper = lab.watch(BOARD, by_parents)
    assert stepper._recorded().recordings[0].rounds == [0] and stepper._png()


def test_a_search_that_spins_is_stopped():
    def spin(problem):
        queue = problem.successors(problem.start)
        while queue:
            pass

    assert search.solve(domains.romania(), method=spin, time_limit=0.01).status == "timeout"
    stepper = lab.watch(domains.romania(), spin)
    stepper.on_cancel()
    assert stepper.results == [None]


def test_a_failing_search_is_shown_up_to_its_fault():
    def careless(problem):
        return problem.successors(problem.start)[9]

    _, recording = recorded(domains.romania(), careless)
    assert "[9]" in recording.listing[recording.line[-1]]
    assert "IndexError" in recording.ending and counts_of(recording) == (1, 3)


@pytest.mark.parametrize(
    ("puzzle", "options", "ending"),
    [
        ("2 1 3/4 5 6/7 8 0", {}, "There is no solution"),
        ("1 2 3/8 0 4/7 6 5", {}, "If so, watch tiles.Board('1 2 3/8 0 4/7 6 5', goal='snail')."),
        ([[0, 1, 0]], {}, "The end (0, 2) cannot be reached"),
        ([[0, 0, 2], [0, 1, 0]], {}, "Solved in 3 moves: optimal"),
        ("S.#\n..E", {"method": "bfs"}, "Solved in 3 moves"),
        (["S..", "##.", "G.9"], {}, "at a cost of 14"),
        ([[1, 0, 0]], {"start": (0, 2), "end": (0, 1)}, "Solved in 1 move:"),
        ([[1, 2], [0, 3]], {}, "Solved in 1 move:"),
        (BOARD, {"node_limit": 2}, "counts are too low"),
        (mario.named_level("meadow"), {}, "Solved"),
    ],
)
def test_how_it_ends(puzzle, options, ending):
    stepper = lab.watch(puzzle, **options)
    stepper.wait()
    assert ending in stepper.scene["panels"][0]["ending"]
    assert stepper._png()


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["1 2 3/4 5 6/7 7 0"], {}, "7"),
        ([BOARD, "manhatan"], {}, "manhattan"),
        ([BOARD, "none", "none", "none", "none"], {}, "or three"),
        ([BOARD], {"method": "batched"}, "no steps to show"),
        ([BOARD], {"method": "ida-star", "width": 3}, "takes no option width"),
        ([mazes.random_maze(5, 5, seed=1), "mm"], {}, "reversible"),
    ],
)
def test_bad_input_fails_at_once(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        lab.watch(*arguments, **options)


def test_the_menu_keeps_what_still_applies():
    stepper = lab.watch(BOARD, "misplaced", weight=2)
    for method, label in (
        ("ida-star", " with misplaced, weight 2"),
        ("mm", " with misplaced"),
        ("uniform-cost", ""),
        ("a-star", " with misplaced, weight 2"),
    ):
        stepper.on_choose(method)
        stepper.wait()
        assert stepper.scene["panels"][0]["label"] == method + label


def test_a_trees_leaves_stand_apart():
    _, recording = recorded(BOARD, "misplaced")
    places, leaves = tree_still.tree_layout(recording, len(recording) - 1)
    parents = {recording.link[node] for node in places}
    assert sorted(x for node, (x, _) in places.items() if node not in parents) == [n + 0.5 for n in range(leaves)]
    assert all(depth == recording.g[node] for node, (_, depth) in places.items())


def test_saving(tmp_path):
    stepper = lab.watch(domains.pancake([3, 1, 0, 2]), "breadth-first")
    assert Image.open(stepper.save(tmp_path / "a.gif", most_frames=4)).n_frames == 4
    page = stepper.save(tmp_path / "a.html").read_text()
    packed = page.split('"packed": "')[1].split('"')[0]
    data = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert set(map(int, data["looks"])) == set(data["panels"][0]["state"])
    for path, cause in ((tmp_path / "a.pdf", ".gif or .html"), (tmp_path / "no" / "a.gif", "Cannot write")):
        with pytest.raises(InputError, match=cause):
            stepper.save(path)
