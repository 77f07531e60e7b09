"""States and moves."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

from fewest import tiles
from fewest.core.words import counted
from fewest.course import drawing, small_boards
from fewest.course.checking import Exercise, Program, as_state, same_as, unless, whole
from fewest.course.small_boards import Tiles, goal_of, swapped, typed_by_student

FORBIDDEN, BY_HAND = tiles.Board("8 6 7/2 5 4/3 0 1"), tiles.Board("4 1 3/7 2 6/5 8 0")


def _boards() -> Iterator[tuple[Tiles, int]]:
    """Solvable or not."""
    for width, height in ((2, 2), (3, 2), (2, 3), (3, 3), (4, 3), (3, 4), (4, 4), (5, 2), (6, 2), (5, 5)):
        goal, chance = goal_of(width * height), random.Random(width * height)
        yield from (
            (swapped(goal, *pair), width) for pair in itertools.combinations_with_replacement(range(len(goal))[::-1], 2)
        )
        yield from ((tuple(chance.sample(goal, len(goal))), width) for _ in range(20))


def _slides_that_wrap(board: Tiles, width: int) -> list[Tiles]:
    blank = board.index(0)
    return [swapped(board, blank, blank + step) for step in {-width, -1, 1, width} if 0 <= blank + step < len(board)]


def _inversions(board: Tiles, blank_counts: bool = False) -> int:
    return sum(a > b for a, b in itertools.combinations([tile for tile in board if tile or blank_counts], 2))


def _is_solvable(board: Tiles, width: int) -> bool:
    return tiles.Board(board, shape=(len(board) // width, width)).is_solvable


def _pourings(state: tuple[int, int], spills: bool = False) -> list[tuple[int, int]]:
    small, large = state
    over, back = min(small, 5 - large), min(large, 3 - small)
    poured = [(0 if spills else small - over, large + over), (small + back, 0 if spills else large - back)]
    return [(3, large), (small, 5), (0, large), (small, 0), *poured]


def _judge_jugs(successors: Any, state: tuple[int, int]) -> str | None:
    given, wanted = set(map(as_state, successors(state))) - {state}, set(_pourings(state)) - {state}
    faults = [f"It gives {after}, which no one move makes." for after in sorted(given - wanted)]
    return next(iter(faults + [f"It leaves out {after}." for after in sorted(wanted - given)]), None)


def _four_litres(answer: Any) -> str | None:
    layer, fewest = {(0, 0)}, 0
    while not any(4 in state for state in layer):
        layer, fewest = {after for state in layer for after in _pourings(state)}, fewest + 1
    if (moves := whole(answer)) < fewest:
        return "It cannot be done in so few. Both jugs start empty, and filling or emptying one is a move too."
    if moves == fewest + 1:
        return "It can be done in fewer. Count the moves, and not the states, of which there is one more."
    return unless(moves == fewest, "It can be done in fewer. Breadth-first search finds the fewest.")


def _far_board(answer: Any) -> str | None:
    board = typed_by_student(answer, (3, 3))
    if board == FORBIDDEN:
        return "That is the board that the exercise rules out. Find another."
    length = small_boards.distances(3, 3).get(board.tiles)
    if length == 0:
        return "That is the goal itself."
    return "It is unsolvable." if length is None else unless(length >= 25, f"It needs only {counted(length, 'move')}.")


def _unsolvable(answer: Any) -> str | None:
    board = typed_by_student(answer, (3, 3))
    changed = sum(a != b for a, b in zip(board.tiles, board.goal.tiles, strict=True))
    return unless(not board.is_solvable, "It can be solved.") or unless(changed == 2, f"It differs in {changed} cells.")


def _by_hand(moves: Any) -> str | None:
    if not BY_HAND.read_moves(moves):
        return 'Give the moves of the blank, as in "LUR".'
    if not (after := BY_HAND.after(moves)).is_solved:
        return f"That leads to {after.typed()}, which is not the goal."
    is_shortest = len(BY_HAND.read_moves(moves)) == small_boards.distances(3, 3)[BY_HAND.tiles]
    return unless(is_shortest, "They solve it, but there is a shorter way.")


def _wrong_move(answer: Any) -> str | None:
    far = small_boards.distances(3, 3)
    cost = 1 + max(far[after] for after in small_boards.slides(BY_HAND.tiles, 3)) - far[BY_HAND.tiles]
    if whole(answer) == cost - 1:
        return "That is how much further from the goal you are then. Count the wrong move itself too."
    return unless(answer <= cost, "You could always take the move back.") or unless(
        answer == cost, "A wrong move is not free."
    )


CHECKS: dict[str, Exercise] = {
    "slides": same_as(
        small_boards.slides,
        _boards,
        [
            (
                "A tile slides from the end of one row to the start of the next. Look at the blank's column.",
                _slides_that_wrap,
            )
        ],
        drawing.board,
        tidy=lambda boards: sorted(map(as_state, boards)),
        may_yield=True,
    ),
    "inversions": same_as(
        lambda board: _inversions(board),
        lambda: ((board,) for board, width in _boards() if len(board) == width**2),
        [
            ("The blank is counted as a tile. Leave it out.", lambda board: _inversions(board, blank_counts=True)),
            (
                "Only neighbours are compared. An inversion is any pair in the wrong order, however far apart.",
                lambda board: sum(a > b for a, b in itertools.pairwise(filter(None, board))),
            ),
        ],
        lambda board: drawing.board(board, round(len(board) ** 0.5)),
    ),
    "solvability": same_as(
        _is_solvable,
        _boards,
        [
            ("When the width is even, the blank's row matters too.", lambda board, width: _inversions(board) % 2 == 0),
            (
                "When the width is odd, the blank's row does not matter.",
                lambda board, width: (_inversions(board) + (len(board) - 1 - board.index(0)) // width) % 2 == 0,
            ),
            (
                "The blank's row is counted from the top. Count how far it is above the bottom row.",
                lambda board, width: (_inversions(board) + (width + 1) * (board.index(0) // width)) % 2 == 0,
            ),
        ],
        drawing.board,
    ),
    "water jugs": Program(
        lambda: sorted(itertools.product(range(4), range(6)), key=sum),
        _judge_jugs,
        lambda state: (f"the state {state}", None),
        [
            (
                "Pouring stops when the other jug is full. The rest stays behind.",
                lambda state: _pourings(state, spills=True),
            )
        ],
        may_yield=True,
    ),
    "four litres": _four_litres,
    "a far board": _far_board,
    "an unsolvable board": _unsolvable,
    "beat the hint": _by_hand,
    "one wrong move": _wrong_move,
}
