"""Pattern databases."""

import functools
import itertools
import math
from collections import deque
from collections.abc import Iterator
from typing import Any

from fewest import tiles
from fewest.core.picture import Picture
from fewest.course import drawing, small_boards
from fewest.course.checking import Exercise, Function, Program, Shown, brief, same_as, unless
from fewest.course.guard import Fault
from fewest.course.small_boards import Tiles, goal_of

SHARED_MOVES = (
    "Moves of the other tiles are counted too. Two such tables would each count them, and could not be added."
)
Case = tuple[Tiles, Tiles, int]  # a group, the goal and the width
CASES: list[Case] = [
    (group, goal_of(size), width)
    for size, width, groups in (
        (4, 2, [(1,), (3,), (1, 2)]),
        (6, 3, [(1,), (4, 5), (1, 2, 3)]),
        (9, 3, [(1, 2), (8, 2, 4)]),
    )
    for group in groups
] + [((2,), (0, 1, 2, 3, 4, 5), 2), ((5, 1), (1, 2, 3, 8, 0, 4, 7, 6, 5), 3), ((14,), goal_of(16), 4)]


def _pattern_of(board: Tiles, group: Tiles) -> Tiles:
    return tuple(map(board.index, (0, *group)))


def _table(group: Tiles, goal: Tiles, width: int, other_cost: int, keeps_first: bool = False) -> dict[Tiles, int]:
    """It relaxes until nothing changes, which needs no argument about the order of a queue."""
    table, queue = {_pattern_of(goal, group): 0}, deque([_pattern_of(goal, group)])
    while queue:
        blank, *cells = pattern = queue.popleft()
        for cell in small_boards.beside(blank, width, len(goal)):
            child = (cell, *(blank if place == cell else place for place in cells))
            cost = table[pattern] + (1 if cell in cells else other_cost)
            if child not in table or (cost < table[child] and not keeps_first):
                table[child] = cost
                queue.append(child)
    return table


_right_table = functools.cache(_table)


def _judge_table(other_cost: int, build: Function, case: Case) -> str | None:
    given, wanted = build(*case), _right_table(*case, other_cost)
    if not isinstance(given, dict):
        return f"It gives {brief(given)}. A table is a dict from patterns to moves."
    for pattern in sorted(wanted, key=_right_table(*case, 1).__getitem__):
        if given.get(pattern) != wanted[pattern]:
            entry = brief(given[pattern]) if pattern in given else "missing"
            return f"Its entry for the pattern {pattern} is {entry}, and should be {wanted[pattern]}."
    return next(
        (f"It has an entry for {brief(key)}, which no moves reach." for key in given if key not in wanted), None
    )


def _table_program(other_cost: int, mistakes: list[tuple[str, Function]]) -> Program:
    def show(case: Case) -> Shown:
        group, goal, width = case
        numbered = drawing.cells(
            ["." * width] * (len(goal) // width), {divmod(cell, width): cell for cell in range(len(goal))}
        )
        drawn = drawing.in_a_row([(drawing.board(goal, width, group), "goal"), (numbered, "cells")])
        return f"group = {group}, goal = {goal}, width = {width}", drawn

    return Program(lambda: CASES, functools.partial(_judge_table, other_cost), show, mistakes, lines=1_500_000)


def _rank(pattern: Tiles, cells: int) -> int:
    return _placements(len(pattern), cells).index(pattern)


@functools.cache
def _placements(count: int, cells: int) -> list[Tiles]:
    return list(itertools.permutations(range(cells), count))


def _patterns() -> Iterator[tuple[Tiles, int]]:
    for count, cells in ((1, 3), (2, 3), (2, 4), (3, 4), (4, 4), (3, 6), (4, 9), (3, 16)):
        yield from ((pattern, cells) for pattern in _placements(count, cells)[:: 1 if cells < 9 else 37])


def _in_radix(pattern: Tiles, bases: range | list[int], skips_taken: bool) -> int:
    index = 0
    for at, (cell, base) in enumerate(zip(pattern, bases, strict=False)):
        index = index * base + cell - skips_taken * sum(earlier < cell for earlier in pattern[:at])
    return index


def _lookups() -> Iterator[tuple[Tiles, dict[Tiles, Any]]]:
    for groups in (((1, 4), (2, 3, 5)), ((3, 1),), ((5, 2), (3,), (4, 1))):
        tables = _Tables({group: _right_table(group, goal_of(6), 3, 0) for group in groups})
        yield from ((board, tables) for board in list(small_boards.distances(3, 2))[::3])
    tables = _Tables({group: _right_table(group, goal_of(9), 3, 0) for group in ((1, 2), (8, 7), (3, 6))})
    yield from ((board, tables) for board, _, _ in small_boards.solvable()[-20:])


class _Tables(dict[Tiles, Any]):
    """Too large to print, or to copy for each call."""

    def __repr__(self) -> str:
        return f"those of the groups {' and '.join(map(str, self))}"

    def __deepcopy__(self, memo: Any) -> "_Tables":
        return self


def _combined(combine: Function) -> Function:
    return lambda board, tables: combine(table[_pattern_of(board, group)] for group, table in tables.items())


def _draw_board(board: Tiles, _: Any) -> Picture:
    return drawing.board(board, 3)


def _partition(groups: Any) -> str | None:
    if not (isinstance(groups, list | tuple) and groups and all(isinstance(g, list | tuple | set) for g in groups)):
        raise Fault("Give a list of groups, such as [[1, 2, 3], [4, 5, 6], [7, 8]].")
    if max(map(len, groups)) > 4:
        return "A group has more than 4 tiles."
    boards = tiles.random_boards(3000, seed=1, shape=3)
    own, default = (tiles.estimates(boards, h).mean() for h in (tiles.pattern_database(groups), "zpdb-4-4"))
    return unless(own != default, "That is the usual partition, or its mirror image.") or unless(
        own > default - 1, f"Its mean estimate is {own:.2f}, against {default:.2f}."
    )


CHECKS: dict[str, Exercise] = {
    "a pattern table": _table_program(
        1,
        [
            (
                "Only the group's own moves are counted. In this table, every move counts.",
                lambda *case: _right_table(*case, 0),
            )
        ],
    ),
    "an additive table": _table_program(
        0,
        [
            (SHARED_MOVES, lambda *case: _right_table(*case, 1)),
            (
                "A pattern keeps its first value. With free moves, a cheaper way to it can come later.",
                functools.partial(_table, other_cost=0, keeps_first=True),
            ),
        ],
    ),
    "adding tables": same_as(
        _combined(sum),
        _lookups,
        [("It takes the greatest value. These tables may be added.", _combined(max))],
        _draw_board,
    ),
    "ranking": same_as(
        _rank,
        _patterns,
        [
            (
                "The cells are digits in one base, which leaves holes. Count only free cells, in a base that falls.",
                lambda pattern, cells: _in_radix(pattern, [cells] * cells, False),
            ),
            (
                "A digit is the cell itself. Subtract the earlier cells of the pattern that are below it.",
                lambda pattern, cells: _in_radix(pattern, range(cells, 0, -1), False),
            ),
            (
                "The base stays the same. Each piece has one cell fewer to choose from.",
                lambda pattern, cells: _in_radix(pattern, [cells] * cells, True),
            ),
        ],
    ),
    "unranking": same_as(
        lambda index, count, cells: _placements(count, cells)[index],
        lambda: ((_rank(pattern, cells), len(pattern), cells) for pattern, cells in _patterns()),
    ),
    "entries": same_as(
        lambda cells, pieces: math.perm(cells, pieces),
        lambda: ((cells, pieces) for cells in (4, 9, 16, 25) for pieces in range(1, min(cells, 9) + 1)),
        [
            ("Two pieces cannot share a cell.", lambda cells, pieces: cells**pieces),
            ("The pieces are not alike, so their order matters.", math.comb),
        ],
    ),
    "another good partition": _partition,
}
