"""The rules, in plain Python. They replay every plan, and packed.py must agree with them at every step.

Mario fills one cell. He has no momentum and no power-ups. He clears walls of 4 and gaps of 9.
"""

import itertools
from collections.abc import Iterable
from typing import Literal, NamedTuple

from fewest.core.errors import InputError
from fewest.core.words import quoted
from fewest.mario.level import COIN, LOOP_BACK, SCREEN, SOLID, WALKER, Cell, Level
from fewest.textbook import Problem

# Wait, down, left and right. In lower case, the jump button is held too.
# A* follows the last of equally good children first, so in this order Mario does not hop for nothing.
ACTIONS = {
    "W": (0, False),
    "D": (0, False),
    "L": (-1, False),
    "l": (-1, True),
    "w": (0, True),
    "r": (1, True),
    "R": (1, False),
}
JUMP = 5  # four ticks of rising, and one of hovering
MOST_WALKERS = 5
RANDOM_BITS = (1, 0, 0, 1, 0, 1, 1)  # a shift register's cycle: on a 1, the walkers move

Walker = tuple[int, int, int]  # x, y, and its direction


class State(NamedTuple):
    x: int
    y: int
    jump: int = 0  # ticks of it that are left
    camera: int = 0  # the screen's first column
    armed: bool = False  # whether the checkpoint has been passed
    phase: int = 0  # of RANDOM_BITS
    walkers: tuple[Walker, ...] = ()  # sorted
    taken: frozenset[Cell] = frozenset()  # coins on the screen
    coins: int = 0
    open_doors: frozenset[int] = frozenset()
    outcome: Literal["", "won", "dead"] = ""


def begin(level: Level, from_checkpoint: bool = False) -> State:
    if from_checkpoint and not level.checkpoint:
        raise InputError("The level has no checkpoint to start from.")
    x, y = level.checkpoint if from_checkpoint and level.checkpoint else level.start
    return _warp(level, State(x, y, armed=_is_past_checkpoint(level, x)), x, y)


def step(level: Level, state: State, action: str) -> State:
    """One tick. Mario moves, meets what is in the cells that he enters, the walkers move, and the screen scrolls."""
    state, entered = _move_mario(level, state, action)
    for x, y, fell in entered:
        state = _enter(level, state, x, y, fell)
        if state.outcome:
            return state
    state = _move_walkers(level, state)
    return state if state.outcome else _scroll(level, state)


def _is_solid(level: Level, x: int, y: int) -> bool:
    """The top and sides are walls. Below is a pit."""
    return not 0 <= x < level.width or y < 0 or (y < level.height and level.rows[y][x] in SOLID)


def _is_past_checkpoint(level: Level, x: int) -> bool:
    return level.checkpoint is not None and x >= level.checkpoint[0]


def _move_mario(level: Level, state: State, action: str) -> tuple[State, list[tuple[int, int, bool]]]:
    """Also lists the cells that he enters, each with whether he fell into it."""
    x, y, jump, entered = state.x, state.y, state.jump, []
    if action == "D" and (target := level.pipes.get((x, y + 1))):
        return _warp(level, state, *target), [(*target, False)]
    dx, holds_jump = ACTIONS[action]
    if holds_jump and _is_solid(level, x, y + 1):
        jump = JUMP
    if dx and x + dx >= state.camera and not _is_solid(level, x + dx, y):
        x += dx
        if dx > 0 and y not in level.loops.get(x, [y]):
            return _warp(level, state, x - LOOP_BACK, y), [(x - LOOP_BACK, y, False)]
        entered.append((x, y, False))

    if holds_jump and jump > 1 and not _is_solid(level, x, y - 1):
        return state._replace(jump=jump - 1), [*entered, (x, y - 1, False)]
    if holds_jump and jump > 1:  # He bumps the tile above. A Spiny on it flies to its door's other cell.
        if (door := _spiny_at(level, state, x, y - 2)) is not None:
            state = state._replace(open_doors=state.open_doors ^ {door})
    elif not (holds_jump and jump == 1) and not _is_solid(level, x, y + 1):
        entered.append((x, y + 1, True))
    return state._replace(jump=0), entered


def _spiny_at(level: Level, state: State, x: int, y: int) -> int | None:
    """The door whose Spiny is in this cell."""
    door, when_open = level.chambers.get((x, y), (None, None))
    return door if (door in state.open_doors) == when_open else None


def _enter(level: Level, state: State, x: int, y: int, fell: bool) -> State:
    state = state._replace(x=x, y=y, armed=state.armed or _is_past_checkpoint(level, x))
    if x == level.flag:
        return state._replace(outcome="won")
    others = tuple(walker for walker in state.walkers if walker[:2] != (x, y))
    if y == level.height or (others != state.walkers and not fell) or _spiny_at(level, state, x, y) is not None:
        return state._replace(outcome="dead")
    if level.rows[y][x] == COIN and (x, y) not in state.taken:
        state = state._replace(taken=state.taken | {(x, y)}, coins=state.coins + 1)
    return state._replace(walkers=others)


def _move_walkers(level: Level, state: State) -> State:
    if not level.has_walkers:
        return state
    walkers = []
    for x, y, dx in state.walkers:
        if RANDOM_BITS[state.phase]:
            if not _is_solid(level, x, y + 1):
                y += 1
            elif _is_solid(level, x + dx, y):
                dx = -dx
            else:
                x += dx
            if (x, y) == (state.x, state.y):
                return state._replace(outcome="dead")
        if y < level.height:
            walkers.append((x, y, dx))
    return state._replace(walkers=tuple(walkers), phase=(state.phase + 1) % len(RANDOM_BITS))


def _scroll(level: Level, state: State) -> State:
    """Only to the right. What leaves the screen is forgotten."""
    camera = max(state.camera, state.x - SCREEN // 2)
    screen = range(camera, camera + SCREEN)
    walkers = [walker for walker in state.walkers if walker[0] in screen]
    doors = (door for door in state.open_doors if not level.resets or all(x in screen for x, _ in level.doors[door]))
    return state._replace(
        camera=camera,
        walkers=_spawn(level, walkers, range(state.camera + SCREEN, camera + SCREEN)),
        taken=frozenset(coin for coin in state.taken if coin[0] in screen),
        open_doors=frozenset(doors),
    )


def _warp(level: Level, state: State, x: int, y: int) -> State:
    camera = max(0, x - SCREEN // 2)
    walkers, doors = (
        _spawn(level, [], range(camera, camera + SCREEN)),
        frozenset() if level.resets else state.open_doors,
    )
    return state._replace(x=x, y=y, jump=0, camera=camera, walkers=walkers, taken=frozenset(), open_doors=doors)


def _spawn(level: Level, walkers: list[Walker], columns: range) -> tuple[Walker, ...]:
    cells = itertools.product(range(columns.start, min(columns.stop, level.width)), range(level.height))
    new = [(x, y, -1) for x, y in cells if level.rows[y][x] == WALKER]
    return tuple(sorted((walkers + new)[:MOST_WALKERS]))


def replay(level: Level, moves: Iterable[str], *, from_checkpoint: bool = False) -> list[State]:
    """Play moves under the plain rules. Mario dies when the timer runs out, unless he wins then.

    Args:
        level: The level.
        moves: A letter for each tick.
        from_checkpoint: Begin at the checkpoint, rather than at the start.

    Returns:
        The state before the first tick, and after each.
    """
    states = [begin(level, from_checkpoint)]
    for tick, action in enumerate(moves, 1):
        if action not in ACTIONS:
            raise InputError(f"{quoted(str(action))} is not an action. They are {' '.join(ACTIONS)}.")
        if states[-1].outcome:
            raise InputError(
                f"There is no tick {tick}: Mario has already {states[-1].outcome.replace('dead', 'died')}."
            )
        state = step(level, states[-1], action)
        states.append(state._replace(outcome="dead") if tick == level.timer and not state.outcome else state)
    return states


def problem(level: Level) -> Problem[State]:
    """Reaching a level's flag, as a problem for the searches in `fewest.textbook`.

    Args:
        level: The level.

    Returns:
        A Problem whose actions take a tick each. Compare its length with the timer yourself.
    """
    bare = level.changed(without=COIN, checkpoint=None)

    def successors(state: State) -> list[tuple[str, State, float]]:
        return [(action, after, 1) for action in ACTIONS if (after := step(bare, state, action)).outcome != "dead"]

    return Problem(begin(bare), lambda state: state.outcome == "won", successors)
