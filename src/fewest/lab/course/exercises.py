"""A check for each exercise. It returns what is wrong with an answer, or nothing. The solutions are in a notebook."""

import itertools
import math
from collections.abc import Callable
from typing import Any

from fewest import mario, mazes, textbook, tiles
from fewest.lab.checking import check_heuristic

EXERCISES: dict[str, Callable[[Any], str | None]] = {}


def _checks(name: str) -> Callable[[Callable[[Any], str | None]], None]:
    return lambda check: EXERCISES.__setitem__(name, check)


def _unless(is_right: object, hint: str) -> str | None:
    return None if is_right else hint


def _board(answer: Any, shape: tuple[int, int]) -> tiles.Board:
    return tiles.Board(answer, shape=shape, goal="last")


@_checks("a far board")
def _far_board(answer: Any) -> str | None:
    length = tiles.solve(_board(answer, (3, 3))).length
    return _unless((length or 0) >= 25, "It is unsolvable." if length is None else f"It needs only {length} moves.")


@_checks("an unsolvable board")
def _unsolvable(answer: Any) -> str | None:
    board = _board(answer, (3, 3))
    changed = sum(a != b for a, b in zip(board.tiles, board.goal.tiles, strict=True))
    return _unless(not board.is_solvable, "It can be solved.") or _unless(
        changed == 2, f"It differs in {changed} cells."
    )


@_checks("the diameter of 2x4")
def _diameter(answer: Any) -> str | None:
    return _unless(answer == len(tiles.all_distances((2, 4)).counts) - 1, "Remember that distances begin at 0.")


@_checks("water jugs")
def _jugs(successors: Any) -> str | None:
    problem = textbook.Problem(
        (0, 0), lambda state: 4 in state, lambda state: [(None, s, 1) for s in successors(state)]
    )
    if set(successors((3, 1))) - {(3, 1)} != {(0, 1), (3, 0), (3, 5), (0, 4)}:
        return "From (3, 1) you can empty either jug, fill the large one, or pour the small into the large."
    return _unless(textbook.run(textbook.breadth_first(problem), time_limit=2).length == 6, "Check the pouring.")


@_checks("greedy goes wrong")
def _greedy(answer: Any) -> str | None:
    board = _board(answer, (3, 3))
    found = board.is_solvable and textbook.run(textbook.greedy(tiles.problem(board), lambda b: b.manhattan)).length
    return _unless(found and found != tiles.solve(board).length, "Greedy search does no worse than A* on this one.")


@_checks("iterations")
def _iterations(function: Any) -> str | None:
    for result in tiles.solve_all(tiles.random_boards(20, seed=1, shape=3), heuristic="manhattan", reductions="none"):
        if (said := function(result.estimate, result.length)) != len(result.iterations):
            return f"For an estimate of {result.estimate} and {result.length} moves, it says {said}."
    return None


@_checks("rows and columns")
def _rows_and_columns(function: Any) -> str | None:
    if not (check := check_heuristic(function)).admissible:
        return f"It overestimates on {check.overestimate and check.overestimate.board}."
    boards = tiles.random_boards(200, seed=1, shape=3)
    is_better = tiles.estimates(boards, function).mean() > tiles.estimates(boards, "misplaced").mean() + 1
    return _unless(is_better, "It is admissible, but hardly better than `misplaced`.")


@_checks("admissible but inconsistent")
def _inconsistent(function: Any) -> str | None:
    check = check_heuristic(function)
    return _unless(check.admissible, "It overestimates.") or _unless(not check.consistent, "It is consistent.")


@_checks("entries")
def _entries(function: Any) -> str | None:
    cases = itertools.product((9, 16, 25), (1, 3, 6))
    return _unless(all(function(*case) == math.perm(*case) for case in cases), "Place the tiles one after another.")


@_checks("another good partition")
def _partition(groups: Any) -> str | None:
    if max(map(len, groups)) > 4:
        return "A group has more than 4 tiles."
    boards = tiles.random_boards(3000, seed=1, shape=3)
    own, usual = (tiles.estimates(boards, h).mean() for h in (tiles.pattern_database(groups), "zpdb-4-4"))
    return _unless(own != usual, "That is the usual partition, or its mirror image.") or _unless(
        own > usual - 0.5, f"Its mean estimate is {own:.2f}, against {usual:.2f}."
    )


@_checks("a fair mean")
def _fair_mean(function: Any) -> str | None:
    import pandas as pd

    runs = pd.DataFrame({"status": ["optimal", "timeout", "optimal", "optimal"], "seconds": [1.0, 10.0, 2.0, 3.0]})
    return _unless(function(runs) == 4, "A time-out took at least its limit, so count it as that.")


@_checks("walking distance wins")
def _walking(answer: Any) -> str | None:
    walking, pattern = (tiles.estimate(_board(answer, (4, 4)), name) for name in ("walking-distance", "pdb-6-6-3"))
    return _unless(walking > pattern, f"Walking distance gives {walking}, and the pattern database {pattern}.")


@_checks("its own mirror")
def _own_mirror(index: Any) -> str | None:
    board = tiles.named_set("six-boards")[index]
    mirror, goal = board.puzzle.mirror or (), board.puzzle.goal
    images = [goal[mirror[board.puzzle.home[board.tiles[cell]]]] for cell in mirror]
    return _unless(tuple(images) != board.tiles, "That one is its own mirror image.")


@_checks("two ways round")
def _two_ways(pair: Any) -> str | None:
    first, second = pair
    centre = tiles.Board.solved(9).after("UUUULLLL")
    turns_back = any(there + back in moves for there, back in ("UD", "DU", "LR", "RL") for moves in pair)
    is_new = first != second and not turns_back and len(first) == len(second) > 6 and first[0] != second[0]
    return _unless(is_new, "They must be equally long, over 6, begin differently, and never undo a move.") or _unless(
        centre.after(first) == centre.after(second), "They lead to different boards."
    )


@_checks("reads in flight")
def _in_flight(function: Any) -> str | None:
    return _unless(math.isclose(function(200e-9, 50e6, 2), 20), "Reads a second times seconds a read.")


@_checks("the last iteration")
def _last_share(function: Any) -> str | None:
    result = tiles.solve("8 6 7/2 5 4/3 0 1", heuristic="manhattan", reductions="none")
    return _unless(
        math.isclose(function(result), result.iterations[-1].expanded / result.expanded), "See `iterations`."
    )


@_checks("the next iteration")
def _next_iteration(function: Any) -> str | None:
    return _unless(math.isclose(function([3, 20, 160]), 1280), "Use the ratio of the last two.")


@_checks("the least weight")
def _least_weight(function: Any) -> str | None:
    result = tiles.solve(tiles.named_set("korf-felner50")[0], weight=math.inf)
    return _unless(
        math.isclose(function(result), (result.length or 0) / (result.lower_bound or 1)), "See `lower_bound`."
    )


@_checks("the best bounds")
def _bounds(function: Any) -> str | None:
    return _unless(tuple(function([(80, 9), (74, 1), (70, 7)])) == (73, 75), "Each reference gives L - d and L + d.")


@_checks("a tight reference")
def _tight(moves: Any) -> str | None:
    board = tiles.Board("8 6 7/2 5 4/3 0 1")
    is_tight = len(moves) == 10 and tiles.solve(board.after(moves)).length == (tiles.solve(board).length or 0) - 10
    return _unless(is_tight, "It takes 10 moves, each of which must shorten the solution.")


@_checks("the nearest coin misleads")
def _nearest(answer: Any) -> str | None:
    maze = mazes.Maze(answer, end="any")
    apart, here, steps = mazes.coin_distances(maze), 0, 0
    left = list(range(1, len(apart)))
    while left:
        nearest = min(left, key=apart[here].__getitem__)
        steps, here, left = steps + apart[here, nearest], nearest, [coin for coin in left if coin != nearest]
    return _unless(steps > mazes.shortest_steps(maze) >= 0, "Taking the nearest coin each time is optimal here.")


@_checks("the crossover")
def _crossover(answer: Any) -> str | None:
    first = next(n for n in itertools.count(2) if math.factorial(n) > 2**n * n**2)
    return _unless(answer == first, "Compare n! with 2**n * n**2 for each n.")


@_checks("going left")
def _going_left(level: Any) -> str | None:
    moves = mario.solve(level, time_limit=10).moves
    return _unless(moves, "It cannot be solved.") or _unless("L" in (moves or "").upper(), "Mario never goes left.")


@_checks("a necessary death")
def _death(game: Any) -> str | None:
    deaths = mario.solve_game(game, time_limit=10).deaths
    return _unless(deaths == 2, f"The plan has {deaths} deaths, or there is none.")


@_checks("greedy packing fails")
def _packing(instance: Any) -> str | None:
    items, capacity = instance
    value, room = 0, capacity
    for worth, weight in sorted(items, key=lambda item: -item[0] / item[1]):
        value, room = (value + worth, room - weight) if weight <= room else (value, room)
    game = mario.knapsack_game(items, capacity=capacity, target=value + 1)
    return _unless(mario.solve_encoded(game).solvable, f"Nothing beats the greedy value, {value}.")


@_checks("order matters")
def _order(clauses: Any) -> str | None:
    prefixes = ([("a", 1), ("e", 2)], [("e", 2), ("a", 1)])
    first, second = (mario.solve_formula(mario.Formula(prefix, clauses)).solvable for prefix in prefixes)
    return _unless(first and not second, f"The first formula is {first}, and the second {second}.")


@_checks("beat the hint")
def _by_hand(moves: Any) -> str | None:
    board = tiles.Board("4 1 3/7 2 6/5 8 0")
    solves = board.after(moves).is_solved
    return _unless(solves, "They do not solve it.") or _unless(
        len(moves) == tiles.solve(board).length, "There is a shorter way."
    )


@_checks("one wrong move")
def _wrong_move(answer: Any) -> str | None:
    board = tiles.Board("4 1 3/7 2 6/5 8 0")
    worst = max(tiles.solve(after).length or 0 for after in board.neighbours().values())
    return _unless(answer == 1 + worst - (tiles.solve(board).length or 0), "Count the wrong move itself too.")
