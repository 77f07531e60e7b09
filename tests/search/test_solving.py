"""What all methods share: limits, bounds, the trace, and errors."""

import _thread
import json
import math
import threading
from collections import Counter
from fractions import Fraction

import pytest

import puzzles
from fewest import InputError, domains, mario, mazes, search, textbook, tiles
from fewest.search.registry import METHODS

pytestmark = pytest.mark.slow  # Nearly every test compiles a search of its own.

ENDLESS = tiles.named_set("korf-felner50")[8]  # 113 moves
KORF = tiles.named_set("korf100")
STACK = domains.pancake([3, 1, 0, 2])
EXACT = [name for name in METHODS if name not in ("greedy", "beam", "focal", "ara-star")]


def heuristic_for(method, name):
    return name if METHODS[method].informed else "auto"


@pytest.mark.parametrize("method", EXACT)
@pytest.mark.parametrize(
    ("limit", "status"),
    [({"time_limit": 0.02}, "timeout"), ({"node_limit": 500}, "node-limit"), ({"memory_limit": 500}, "out-of-memory")],
)
def test_a_limit_leaves_a_proved_bound(method, limit, status):
    result = search.solve(ENDLESS, method=method, heuristic=heuristic_for(method, "manhattan"), **limit)
    assert (result.status, result.length, result.gave_up) == (status, None, True)
    assert ENDLESS.manhattan <= result.lower_bound <= 113


@pytest.mark.parametrize("method", ["depth-first", "batched"])
def test_the_tuned_kernels_take_a_node_limit(method):
    one, other = (search.solve(KORF[0], method=method, heuristic="manhattan", node_limit=5000) for _ in range(2))
    assert (one.status, one.iterations) == ("node-limit", other.iterations)
    assert 5000 <= one.expanded <= 5200


def test_an_interrupt_ends_a_search():
    options = {"method": "rbfs", "heuristic": "manhattan"}
    search.solve(ENDLESS, node_limit=1, **options)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        search.solve(ENDLESS, **options)
    for worker in [thread for thread in threading.enumerate() if thread.name.startswith("fewest")]:
        worker.join(30)
        assert not worker.is_alive()


def test_ara_star_has_ever_better_solutions():
    results = [search.solve(KORF[1], method="ara-star", heuristic="manhattan", node_limit=n) for n in (5_000, 600_000)]
    assert [result.status for result in results] == ["bounded", "bounded"]
    assert results[0].lower_bound <= results[1].lower_bound <= 55 <= results[1].length < results[0].length


def test_ida_star_generates_what_korf_published():
    # Korf (1985) also counts the start.
    assert [search.solve(KORF[n - 1], method="ida-star", heuristic="manhattan").generated + 1 for n in (12, 79)] == [
        546_344,
        540_860,
    ]


def test_a_named_method_is_all_that_runs():
    result = tiles.solve("8 6 7/2 5 4/3 0 1", method="a-star", weight=2, heuristic="manhattan")
    assert (result.method, result.expanded >= result.length) == ("a-star", True)
    assert (
        result.expanded
        == search.solve(result.board, method="a-star", weight=2, heuristic="manhattan", compiled=False).expanded
    )


def test_a_small_weight_adds_no_work_to_an_easy_board():
    exact, weighted = (tiles.solve("8 6 7/2 5 4/3 0 1", weight=weight) for weight in (1, 1.1))
    assert (weighted.length, weighted.expanded) == (31, exact.expanded)


def test_the_beam_beside_ida_star_is_counted():
    result = tiles.solve(tiles.random_boards(1, seed=1, shape=6)[0], weight=2.5)
    assert result.expanded > sum(step.expanded for step in result.iterations)


def test_reopening_is_needed_and_counted():
    graph = domains.graph([("A", "B", 3), ("B", "C", 3), ("C", "D", 3), ("A", "C", 8), ("A", "D", 10)], "A", "D")
    uneven = search.heuristic(lambda city: {"A": 9, "B": 6}.get(city, 0), admissible=True)
    reopening, closed = (
        search.solve(graph, method="a-star", heuristic=uneven, reopen=reopen) for reopen in (True, False)
    )
    assert (reopening.status, reopening.length, reopening.reopened) == ("optimal", 9, 1)
    assert (closed.status, closed.length, closed.lower_bound, closed.reopened) == ("bounded", 10, 6, 0)


@pytest.mark.parametrize("method", ["a-star", "ida-star"])
def test_bpmx_saves_nodes_under_an_inconsistent_heuristic(method):
    def flickering(stack):
        gaps = stack[-1] != len(stack) - 1
        for place in range(len(stack) - 1):
            gaps += abs(stack[place] - stack[place + 1]) > 1
        return gaps * ((stack[0] + stack[3]) % 2)

    stack, uneven = domains.pancake([5, 2, 7, 0, 3, 8, 6, 1, 4]), search.heuristic(flickering, admissible=True)
    options = {"method": method, "heuristic": uneven}
    without, with_it = (search.solve(stack, bpmx=bpmx, **options) for bpmx in (False, True))
    assert with_it.length == without.length == search.solve(stack).length
    assert with_it.expanded < without.expanded / 2


def test_a_guide_steers_focal_search_within_its_bound():
    plain, guided = (
        search.solve(KORF[11], method="focal", heuristic="manhattan", weight=2, guide=guide)
        for guide in (None, "linear-conflict")
    )
    assert plain.expanded != guided.expanded
    assert guided.lower_bound <= 45 <= guided.length <= 2 * guided.lower_bound


def test_a_beam_that_fails_does_not_say_unsolvable():
    trap = domains.graph([("S", "A", 1), ("S", "B", 2), ("B", "G", 1)], "S", "G", directed=True)
    result = search.solve(trap, method="beam", width=1)
    assert (result.status, result.lower_bound, result.gave_up) == ("incomplete", 2, True)


@pytest.mark.parametrize("method", METHODS)
def test_the_trace_has_the_counts_of_the_compiled_search(method):
    options = {"method": method, "heuristic": heuristic_for(method, "manhattan")}
    board = tiles.Board("4 1 3/7 2 6/0 5 8")
    trace, result = search.trace(board, **options), search.solve(board, **options)
    events = list(trace)
    kinds = Counter(event.kind for event in events)
    assert (kinds["expand"], kinds["generate"] + kinds["cut"]) == (result.expanded, result.generated)
    assert trace.result.moves == result.moves
    assert all(event.state in event.parent.neighbours().values() for event in events if event.parent)
    assert any(event.backward for event in events) == METHODS[method].both_ends


def test_a_trace_of_an_endless_search_is_lazy():
    assert next(search.trace(ENDLESS, method="ida-star", heuristic="manhattan")).state == ENDLESS


def test_breadth_first_has_the_counts_of_its_textbook_twin():
    for case in puzzles.cases(puzzles.problem, 30):
        ours, twin = search.solve(case.puzzle, method="bfs"), textbook.run(textbook.breadth_first(case.puzzle))
        assert (ours.expanded, ours.generated, ours.moves or ()) == (twin.expanded, twin.generated, twin.actions)


@pytest.mark.parametrize("method", ["uniform-cost", "a-star", "ida-star", "rbfs", "mm", "nbs", "bae-star", "ara-star"])
@pytest.mark.parametrize("base", [10**12, 2**60, 10**30])
def test_huge_whole_costs_stay_exact(method, base):
    edges = [("S", "A", base), ("A", "G", base + 2), ("S", "B", base + 1), ("B", "G", base), ("S", "G", 2 * base + 3)]
    result = search.solve(domains.graph(edges, "S", "G"), method=method, compiled=method in ("a-star", "ida-star"))
    assert (result.status, result.length) == ("optimal", 2 * base + 1)


def test_fractions_stay_fractions():
    thirds = textbook.Problem(0, lambda n: n == 2, lambda n: [("on", n + 1, Fraction(1, 3))])
    assert search.solve(thirds).length == Fraction(2, 3)


@pytest.mark.parametrize("method", ["a-star", "ida-star", "rbfs", "beam"])
def test_an_endless_problem_ends_at_a_limit(method):
    counting = textbook.Problem(0, lambda n: False, lambda n: [("on", n + 1, 0)])
    assert search.solve(counting, method=method, memory_limit=10**5).status == "out-of-memory"


@pytest.mark.parametrize(
    "method", ["breadth-first", "greedy", "a-star", "ida-star", "rbfs", "beam", "focal", "ara-star"]
)
def test_a_levels_timer_holds_for_every_method(method):
    rows = ["-----", "-----", "-----", "XXXXX"]
    options = {"method": method, "compiled": method in ("breadth-first", "a-star", "ida-star")}
    just, late = (search.solve(mario.Level(rows, start=(0, 2), timer=timer), **options) for timer in (4, 3))
    assert (just.length, late.status) == (4, "unsolvable")


def test_auto_says_what_it_took():
    chosen = [search.solve(puzzle) for puzzle in (STACK, domains.hanoi(4), domains.romania(), mazes.Maze([[0, 2, 0]]))]
    assert [result.method for result in chosen] == ["ida-star", "bae-star", "a-star", "held-karp"]
    assert [search.solve(STACK, **option).method for option in ({"weight": 2}, {"width": 5})] == ["a-star", "beam"]


@pytest.mark.parametrize(
    ("puzzle", "options", "cause"),
    [
        (STACK, {"method": "a-stra"}, "Did you mean 'a-star'"),
        (STACK, {"method": "batched"}, "Unknown method"),
        (STACK, {"heuristic": "manhattan"}, "gap"),
        (STACK, {"heuristic": "gap-K"}, "Unknown heuristic"),
        (STACK, {"heuristic": "pdb(0 9)"}, "Unknown piece '9'"),
        (STACK, {"heuristic": 3}, "name, a function"),
        (STACK, {"method": "uniform-cost", "heuristic": "gap"}, "no heuristic"),
        (STACK, {"method": "mm", "weight": 2}, "no option weight.*a-star"),
        (STACK, {"method": "beam", "width": 0}, "width"),
        (STACK, {"method": "ara-star", "weight": math.inf}, "finite"),
        (STACK, {"wieght": 2}, "Did you mean 'weight'"),
        (STACK, {"node_limit": 0}, "node limit"),
        (STACK, {"bpmx": "yes"}, "True or False"),
        ([3, 1, 0, 2], {}, "Expected a puzzle"),
        (mazes.Maze([[0]]), {"method": "nbs"}, "reversible"),
        (textbook.Problem(1, bool, list), {"method": "mm"}, "reversible"),
        (textbook.Problem(0, bool, lambda n: [n + 1]), {}, r"\(action, next state, cost\)"),
        (textbook.Problem((0, 0, 0), any, lambda s: [(1, 0, 0)]), {}, r"\(action, next state, cost\)"),
        (textbook.Problem(0, bool, lambda n: [("on", 1, -1)]), {}, "negative"),
        (textbook.Problem(0, bool, lambda n: [("on", [1], 1)]), {}, "hashable"),
        (textbook.Problem(0, bool, lambda n: 1 / n), {}, "ZeroDivisionError.* on 0"),
    ],
)
def test_bad_input_names_the_cause(puzzle, options, cause):
    with pytest.raises(InputError, match=cause):
        search.solve(puzzle, **options)


@pytest.mark.parametrize(
    ("arguments", "length"),
    [
        (["pancake", "3 1 0 2"], 3),
        (["pancake", "3", "1", "0", "2"], 3),
        (["burnt-pancake", "-1 2"], 1),
        (["topspin", "1 3 2 4 5", "--k", 2], 1),
        (["cube", "R U2", "--metric", "quarter"], 3),
        (["hanoi", 5, "--pegs", 4], 13),
        (["graph", "romania", "--method", "nbs"], 418),
        (["grid", "S9G/111"], 4),
        (["permutations", '{"start": "bca", "goal": "abc", "moves": {"left": [1, 2, 0]}}'], 2),
        (["tiles", "1 2 5/3 4 0", "--goal", "first", "--method", "a-star", "--heuristic", "manhattan"], 3),
        (["heavy-tiles", "1 2 3/0 4 5"], 9),
        (["mario", "meadow", "--method", "a-star"], 77),
    ],
)
def test_the_command(command, arguments, length):
    status, out, _ = command("search", *arguments, "--json")
    assert (status, json.loads(out)["status"], json.loads(out)["length"]) == (0, "optimal", length)
    assert command("search", *arguments)[1].startswith("Optimal")


def test_the_commands_exit_statuses_and_help(command):
    assert command("search", "hanoi", 9, "--node-limit", 5)[0] == 3
    assert command("search", "pancake", "1 0", "--pegs", 3)[0::2] == (2, "fewest: pancake takes no --pegs.\n")
    assert all(name in command("search", "--help")[1] for name in [*METHODS, "burnt-pancake", "held-karp"])
