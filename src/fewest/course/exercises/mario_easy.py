"""Mario is easy."""

import functools
import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fewest import mario, textbook
from fewest.core.picture import Picture
from fewest.core.words import counted
from fewest.course import drawing
from fewest.course.checking import Exercise, as_state, same_as, unless
from fewest.course.guard import Fault
from fewest.mario import rules

State = tuple[int, int, int]
LETTERS = {move: letter for letter, move in rules.ACTIONS.items() if letter != "D"}
ROOMS = (
    ["--", "--", "XX"],
    ["---", "-X-", "---", "XXX"],
    ["---", "X--"],  # with a pit
    ["-----"],
    ["----", "----", "----", "--X-", "----", "----", "XXXX"],
)
LIFE, ABSURD = 100, 5000


def _tick(rows: list[str], state: State, dx: int, holds: bool) -> State:
    """By the real rules, with the flag out of the way."""
    level = _level(tuple(rows))
    after = rules.step(level, rules.State(*state), LETTERS[dx, holds])
    return after.x, after.y, after.jump


@functools.cache
def _level(rows: tuple[str, ...]) -> mario.Level:
    return mario.Level([row + "X-" for row in rows], start=(0, 0))


def _moments() -> Iterator[tuple[list[str], State, int, bool]]:
    for rows, jump, holds, dx in itertools.product(ROOMS, range(5), (False, True), (0, 1, -1)):
        for y, x in itertools.product(reversed(range(len(rows))), range(len(rows[0]))):
            if rows[y][x] == "-":
                yield rows, (x, y, jump), dx, holds


def _without_hovering(rows: list[str], state: State, dx: int, holds: bool) -> State:
    return _tick(rows, (*state[:2], state[2] if state[2] > 1 else 0), dx, holds)


def _scroll(camera: int, x: int, taken: frozenset[tuple[int, int]]) -> tuple[int, frozenset[tuple[int, int]]]:
    camera = max(camera, x - 8)
    return camera, frozenset(coin for coin in taken if coin[0] >= camera)


def _screens() -> Iterator[tuple[int, int, frozenset[tuple[int, int]]]]:
    for count, camera, ahead in itertools.product(range(4), (0, 3), (0, 5, 8, 9, 11, 15)):
        yield camera, camera + ahead, frozenset((camera + coin, 2) for coin in range(count))


def _most_wealth(nodes: int, edges: list[tuple[int, int, int]], wealth: int) -> float | None:
    """By going round until the wealth is absurd, where the lesson proves that it would grow for ever."""
    most = [wealth, *[-math.inf] * (nodes - 1)]
    while True:
        before = list(most)
        for source, target, gain in edges:
            if most[source] + gain >= LIFE:
                most[target] = max(most[target], math.inf if most[source] > ABSURD else most[source] + gain)
        if most == before:
            break
    return None if most[-1] == -math.inf else most[-1]


def _games() -> Iterator[tuple[int, list[tuple[int, int, int]], int]]:
    chance = random.Random(1)
    for nodes, count, _ in itertools.product(range(2, 6), range(1, 7), range(8)):
        pairs = chance.sample(list(itertools.product(range(nodes - 1), range(nodes))), min(count, nodes * (nodes - 1)))
        yield (
            nodes,
            [(a, b, chance.choice([-100, -100, -60, 0, 20, 50])) for a, b in pairs],
            chance.choice([100, 150, 300]),
        )
    yield 2, [(0, 1, -1)], 100
    yield 3, [(1, 2, 2000)], 100
    yield 2, [(0, 1, 5)], 2500
    yield 2, [(0, 1, 5), (1, 1, 1)], 100
    yield 2, [(0, 1, 5), (0, 1, 20), (0, 1, 10)], 100
    yield 3, [(0, 1, 0), (1, 0, 1), (1, 2, -900)], 100
    yield 9, [(node, node + 1, 10) for node in reversed(range(8))], 100


def _in_debt(nodes: int, edges: list[tuple[int, int, int]], wealth: int) -> float | None:
    most = _most_wealth(nodes, edges, wealth + 1000)
    return most and most - 1000


def _draw_game(nodes: int, edges: list[tuple[int, int, int]], wealth: int) -> Picture:
    places = {
        str(n): (-3 * math.cos(2 * math.pi * n / nodes), -2 * math.sin(2 * math.pi * n / nodes)) for n in range(nodes)
    }
    loops = {str(a): f"loop {gain:+}" for a, b, gain in edges if a == b}
    return drawing.graph([(str(a), str(b), gain) for a, b, gain in edges if a != b], loops, places=places)


def _going_left(level: Any) -> str | None:
    if not isinstance(level, mario.Level):
        raise Fault("The answer is a mario.Level.")
    if (result := mario.solve(level, time_limit=10)).moves is None:
        return f"That level was not finished. {result.note}"
    problem = mario.problem(level)

    def never_left(state: Any) -> list[Any]:
        return [edge for edge in problem.successors(state) if rules.ACTIONS[edge[0]][0] >= 0]

    other = textbook.run(textbook.breadth_first(replace(problem, successors=never_left)), time_limit=10)
    if other.status == "timeout":
        return "That level is too large to check. A few columns are enough."
    if other.length is None or other.length > (level.timer or math.inf):
        return None
    return f"Mario can reach the flag without going left, in {counted(other.length, 'tick')}."


def _deaths(game: Any) -> str | None:
    if not isinstance(game, mario.Game):
        raise Fault("The answer is a mario.Game.")
    if (result := mario.solve_game(game, time_limit=10)).plan is None:
        return f"That game cannot be won. {result.note}"
    return unless(result.deaths == 2, f"The plan has {counted(result.deaths or 0, 'death')}.")


CHECKS: dict[str, Exercise] = {
    "a tick": same_as(
        _tick,
        _moments,
        [("At the top of a jump, with 1 left and the button held, he hovers for a tick.", _without_hovering)],
        lambda rows, state, dx, holds: drawing.cells(rows, {(state[1], state[0]): "M"}),
        tidy=as_state,
    ),
    "forgetting": same_as(
        _scroll,
        _screens,
        [
            (
                "The coins that have left the screen are still remembered.",
                lambda camera, x, taken: (max(camera, x - 8), taken),
            ),
            (
                "The screen scrolls back to the left. It only moves right.",
                lambda camera, x, taken: _scroll(0, x, taken),
            ),
        ],
        tidy=lambda pair: (pair[0], sorted(pair[1])),
    ),
    "the most wealth": same_as(
        _most_wealth,
        _games,
        [("An edge is taken although it leaves Mario under 100, with no life.", _in_debt)],
        _draw_game,
    ),
    "going left": _going_left,
    "a necessary death": _deaths,
}
