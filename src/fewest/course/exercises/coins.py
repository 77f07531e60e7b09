"""Collecting coins."""

import functools
import itertools
import math
import random
from collections.abc import Iterator, Sequence
from typing import Any

from fewest import mazes
from fewest.core.errors import InputError
from fewest.core.words import counted
from fewest.course import drawing
from fewest.course.checking import Exercise, FailsOn, Function, Program, Shown, brief, is_equal, unless, whole
from fewest.course.guard import NEVER_ENDS, Fault, Guarded

Cell = tuple[int, int]
Table = list[list[int]]
NO_END = "The last leg, from the last coin to the end, is left out."
NEAREST = "It always goes to the nearest coin."
PLAIN_TABLES = 10  # of each size
# The lesson's table.
WORKED = [[0, 2, 1, 5, 6], [2, 0, 3, 7, 8], [1, 3, 0, 4, 5], [5, 7, 4, 0, 3], [6, 8, 5, 3, 0]]


def _steps_from(rows: Sequence[str], source: Cell, wraps: bool = False) -> dict[Cell, int]:
    """With `wraps`, an index of -1 counts from the other side, as Python's does."""
    steps, layer = {source: 0}, [source]
    for y, x in layer:
        for cell in ((y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)):
            is_inside = -wraps * len(rows) <= cell[0] < len(rows) and -wraps * len(rows[0]) <= cell[1] < len(rows[0])
            if is_inside and rows[cell[0]][cell[1]] != "#" and cell not in steps:
                steps[cell] = steps[y, x] + 1
                layer.append(cell)
    return steps


def _floor_plans() -> Iterator[tuple[list[str], Cell]]:
    chance = random.Random(1)
    yield ["SC"], (0, 0)
    yield ["S E", "#1o"], (0, 2)
    for height, width in ((1, 2), (2, 1), (1, 3), (2, 2), (2, 3), (3, 3), (4, 5), (6, 7)):
        for walls in (0, 0.2, 0.2, 0.3, 0.3, 0.4):
            y, x = chance.randrange(height), chance.randrange(width)
            yield (
                [
                    "".join(".#"[chance.random() < walls and (r, c) != (y, x)] for c in range(width))
                    for r in range(height)
                ],
                (y, x),
            )


def _judge_steps(function: Function, case: tuple[list[str], Cell]) -> str | None:
    given, wanted = function(*case), _steps_from(*case)
    if not isinstance(given, dict):
        return f"It gives {brief(given)}. The answer is a dict from cells to steps."
    if strays := sorted(set(given) - set(wanted)):
        return f"It has the cell {strays[-1]}, which cannot be reached."
    wrong = [cell for cell in wanted if given.get(cell) != wanted[cell]]
    return next(
        (f"It has {given.get(cell, 'nothing')} for the cell {cell}, and should have {wanted[cell]}." for cell in wrong),
        None,
    )


@functools.cache
def _table(coins: int, seed: int) -> Table:
    """Between points on an open floor. The later floors are vast, and routes on them may differ by very little."""
    chance, is_vast = random.Random(seed), seed >= PLAIN_TABLES
    points = chance.sample(list(itertools.product(range(2 + coins // 2), range(4 + coins))), coins + 2)
    if is_vast:
        points = [(1000 * y + chance.randrange(4), 1000 * x + chance.randrange(4)) for y, x in points]
    return [[abs(a[0] - b[0]) + abs(a[1] - b[1]) for b in points] for a in points]


def _length(d: Table, order: Sequence[int]) -> int:
    return sum(d[a][b] for a, b in itertools.pairwise([0, *order, len(d) - 1]))


def _shortest(d: Table, to_end: bool = True) -> int:
    """Backwards, by recursion on the coins that are left, where the lesson goes forwards by a table."""

    @functools.cache
    def rest(here: int, left: frozenset[int]) -> int:
        return min((d[here][coin] + rest(coin, left - {coin}) for coin in left), default=d[here][-1] * to_end)

    return rest(0, frozenset(range(1, len(d) - 1)))


def _nearest_first(d: Any, coins: int) -> list[int]:
    order, left = [0], list(range(1, coins + 1))
    while left:
        left.remove(nearest := min(left, key=d[order[-1]].__getitem__))
        order.append(nearest)
    return order[1:]


def _worst_greedy(d: Table, coins: int) -> int:
    """Of the routes that always take a nearest coin, however ties are broken."""

    @functools.cache
    def rest(here: int, left: frozenset[int]) -> int:
        least = min((d[here][coin] for coin in left), default=0)
        return least + max((rest(coin, left - {coin}) for coin in left if d[here][coin] == least), default=0)

    return rest(0, frozenset(range(1, coins + 1)))


def _one_route_a_set(d: Table) -> int:
    """Held-Karp that forgets where a route ends."""
    coins, best = range(1, len(d) - 1), {frozenset[int](): (0, 0)}
    for size in coins:
        for some in map(frozenset, itertools.combinations(coins, size)):
            best[some] = min((best[some - {last}][0] + d[best[some - {last}][1]][last], last) for last in some)
    return best[frozenset(coins)][0] + d[best[frozenset(coins)][1]][-1]


def _judge_length(function: Function, d: Table) -> str | None:
    given, wanted = function(d), _shortest(d)
    return unless(
        is_equal(given, wanted), f"It gives {brief(given)}, and the shortest route has {counted(wanted, 'step')}."
    )


def _judge_order(function: Function, d: Table) -> str | None:
    given, coins = function(d), list(range(1, len(d) - 1))
    if not isinstance(given, list | tuple) or sorted(given) != coins:
        return f"It gives {brief(given)}, which is not an order of the coins {coins}."
    return unless(
        _length(d, given) == _shortest(d),
        f"Its order {brief(given)} takes {_length(d, given)} steps, and the best takes {_shortest(d)}.",
    )


def _show_table(d: Table) -> Shown:
    names = ["start", *range(1, len(d) - 1), "end"]
    return f"d = {d}", drawing.table([["", *names], *([name, *row] for name, row in zip(names, d, strict=True))])


def _on_tables(judge: Function, mistakes: list[Any], is_held_karp: bool) -> Program:
    def on_a_large_table(function: Function) -> str | None:
        try:
            fault = judge(Guarded(function, 3_000_000), _table(11, 0)) if is_held_karp else None
        except Fault as error:
            fault = str(error)
        if fault == NEVER_ENDS:
            return "It is right on small tables, but far too slow for 11 coins. Does it try every order?"
        if fault:
            raise FailsOn(_table(11, 0))
        return None

    cases = [(coins, seed) for coins in (1, 2, 3, 0, 4, 5, 6) for seed in range(100 if coins in (3, 4) else 14)]
    return Program(
        lambda: itertools.starmap(_table, cases), judge, _show_table, mistakes, lines=300_000, then=on_a_large_table
    )


def _nearest(answer: Any) -> str | None:
    maze = mazes.Maze(answer.replace("/", "\n") if isinstance(answer, str) else answer, end="any")
    if (result := mazes.solve(maze)).length is None:
        return f"That maze has no solution. {result.note}"
    if len(maze.coins) < 2:
        return "With fewer than two coins, there is no order to get wrong."
    if len(maze.coins) > 4:
        return f"Do it with at most four coins. This maze has {len(maze.coins)}."
    d = mazes.coin_distances(maze).tolist()
    steps = _worst_greedy(d, len(maze.coins))
    return unless(
        steps > result.length, f"Taking the nearest coin each time is optimal here: {counted(steps, 'step')}."
    )


def _crossover(answer: Any) -> str | None:
    def is_greater(n: int) -> bool:
        return bool(math.factorial(n) > 2**n * n**2)

    if not 1 <= (n := whole(answer)) <= 100:
        raise InputError("The answer is between 1 and 100.")
    if not is_greater(n):
        return f"For n = {n}, n! is {math.factorial(n):,}, and 2^n n^2 is {2**n * n**2:,}."
    return unless(not is_greater(n - 1), f"It is greater there, but it already is for n = {n - 1}.")


def _entry(answer: Any) -> str | None:
    def best_ending_at(last: int) -> int:
        orders = (order for order in itertools.permutations((1, 2, 3)) if order[-1] == last)
        return min(_length(WORKED, order) for order in orders) - WORKED[last][-1]

    if whole(answer) == best_ending_at(2) + WORKED[2][-1]:
        return "That includes the leg to the end. An entry stops at its last coin."
    return unless(answer >= best_ending_at(2), "No route through all three that ends at coin 2 is so short.") or unless(
        answer == best_ending_at(2), "There is a shorter one. Try each coin that can come before coin 2."
    )


_LENGTH_MISTAKES = [
    (NO_END, lambda d: _shortest(d, to_end=False)),
    (NEAREST, lambda d: _length(d, _nearest_first(d, len(d) - 2))),
    ("It returns to the start, in place of going to the end.", lambda d: _shortest([[*row[:-1], row[0]] for row in d])),
]
CHECKS: dict[str, Exercise] = {
    "steps from a cell": Program(
        _floor_plans,
        _judge_steps,
        lambda case: (f"rows = {case[0]}, source = {case[1]}", drawing.cells(case[0], {case[1]: "S"})),
        [
            (
                "It walks off the top or the left. Python reads an index of -1 from the other side.",
                functools.partial(_steps_from, wraps=True),
            )
        ],
    ),
    "every order": _on_tables(_judge_length, _LENGTH_MISTAKES, is_held_karp=False),
    "held-karp": _on_tables(
        _judge_length,
        [
            *_LENGTH_MISTAKES,
            ("It keeps one route for each set of coins. Keep one for each set and each last coin.", _one_route_a_set),
        ],
        is_held_karp=True,
    ),
    "the best order": _on_tables(_judge_order, [(NEAREST, lambda d: _nearest_first(d, len(d) - 2))], is_held_karp=True),
    "an entry by hand": _entry,
    "the nearest coin misleads": _nearest,
    "the crossover": _crossover,
}
