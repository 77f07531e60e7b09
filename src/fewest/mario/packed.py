"""The rules of rules.py on packed states, compiled. A state is a row of 64-bit words:

Mario    from the lowest bit: x (22 bits), y (7), jump (3), phase (3), armed (1), outcome (2), x - camera (4), coins
walkers  sorted, 12 bits each: 1 + (x - camera, y, direction). Only in a level that has any.
doors    a bit for each that is open
taken    a bit for each coin on the screen. Coins are numbered column by column, and share bits in rotation.
"""

from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.intrinsics import i64, lowest_bit, scratch
from fewest.compiler.jit import Array, frozen, helper
from fewest.core.errors import TooLargeError
from fewest.mario import rules
from fewest.mario.level import COIN, LOOP_BACK, SCREEN, SOLID, WALKER, Level
from fewest.mario.rules import JUMP, MOST_WALKERS, State

Y_SHIFT, JUMP_SHIFT, PHASE_SHIFT, ARMED_SHIFT, OUTCOME_SHIFT, LEAD_SHIFT, COINS_SHIFT = 22, 29, 32, 35, 36, 38, 42
MAX_COINS = (1 << 63 - COINS_SHIFT) - 1
ALIVE, WON, DEAD = range(3)
WALKER_BITS = 12
DOWN = list(rules.ACTIONS).index("D")
DX, HOLDS_JUMP = (frozen(np.array(column)) for column in zip(*rules.ACTIONS.values(), strict=True))
RANDOM_BITS = frozen(np.array(rules.RANDOM_BITS))
IS_SOLID, IS_MOUTH, IS_COIN, IS_SPAWN, IS_CHAMBER, IS_LOOP = (1 << bit for bit in range(6))


class Tables(NamedTuple):
    kind: Array  # [x + 1, y + 1] flags, inside a border
    number: Array  # [x, y] a coin's number; or for a mouth, its target as x x height + y
    chamber: Array  # [x, y] 2 x door + whether it is open when the Spiny is there
    door_span: Array  # [door] its first and last column
    first_coin: Array  # [x]
    flag: int
    checkpoint: int  # its column
    resets: bool
    first_door_word: int  # 2 if there is a word for walkers, else 1
    first_coin_word: int
    words: int


class Mario(NamedTuple):
    x: int
    y: int
    jump: int
    phase: int
    armed: int
    outcome: int
    camera: int
    coins: int


def tables_for(level: Level) -> Tables:
    grid = np.frombuffer("".join(level.rows).encode(), np.uint8).reshape(level.height, -1).T
    flags = np.zeros(256, np.uint8)
    flags[[ord(tile) for tile in SOLID]], flags[ord(COIN)], flags[ord(WALKER)] = IS_SOLID, IS_COIN, IS_SPAWN
    kind = np.full((level.width + 2, level.height + 3), IS_SOLID, np.uint8)
    kind[:, level.height + 1 :], kind[1:-1, 1:-2] = 0, flags[grid]
    inside, is_coin = kind[1:, 1:], grid == ord(COIN)

    number, chamber = np.zeros(grid.shape, np.int32), np.zeros(grid.shape, np.int32)
    number[is_coin] = np.arange(is_coin.sum())
    for mouth, (x, y) in level.pipes.items():
        inside[mouth], number[mouth] = inside[mouth] | IS_MOUTH, x * level.height + y
    for cell, (door, when_open) in level.chambers.items():
        inside[cell], chamber[cell] = inside[cell] | IS_CHAMBER, 2 * door + when_open
    for x, allowed in level.loops.items():
        inside[x, [y for y in range(level.height) if y not in allowed]] |= IS_LOOP
    spans = np.array([sorted(x for x, _ in door) for door in level.doors], np.int64).reshape(-1, 2)

    first_coin = np.concatenate([[0], np.cumsum(is_coin.sum(axis=1))])
    on_one_screen = int((np.pad(first_coin, (0, SCREEN), "edge")[SCREEN:] - first_coin).max())
    if (
        first_coin[-1]
        and min(2 * (level.timer or MAX_COINS), np.inf if level.pipes or level.loops else first_coin[-1]) > MAX_COINS
    ):
        raise TooLargeError(f"The count of coins could overflow {MAX_COINS:,} in one attempt. Shorten the timer.")
    first_door_word = 1 + level.has_walkers
    first_coin_word = first_door_word + -(-len(level.doors) // 64)
    arrays: list[Any] = [frozen(array) for array in (kind, number, chamber, spans, first_coin)]
    checkpoint, words = (
        level.checkpoint[0] if level.checkpoint else level.width,
        first_coin_word + -(-on_one_screen // 64),
    )
    return Tables._make([*arrays, level.flag, checkpoint, level.resets, first_door_word, first_coin_word, words])


def pack(tables: Tables, state: State) -> Array:
    key, outcome = np.zeros(tables.words, np.int64), ("", "won", "dead").index(state.outcome)
    key[0] = mario_word(
        Mario(state.x, state.y, state.jump, state.phase, state.armed, outcome, state.camera, state.coins)
    )
    for place, (x, y, dx) in enumerate(state.walkers):
        key[1] |= walker_code(x - state.camera, y, dx) << WALKER_BITS * place
    for door in state.open_doors:
        flip(key, tables.first_door_word, door)
    for cell in state.taken:
        flip(key, tables.first_coin_word, coin_bit(tables, int(tables.number[cell])))
    return key


def unpack(tables: Tables, key: Array) -> State:
    """Without the coins that are taken."""
    mario, herd = mario_of(int(key[0])), np.zeros(HERD, np.int64)
    unpack_walkers(int(key[1]) if tables.first_door_word > 1 else 0, mario.camera, herd)
    walkers = tuple(sorted(zip(*(herd[part : part + herd[COUNT]].tolist() for part in (X, Y, DIRECTION)), strict=True)))
    doors = frozenset(door for door in range(len(tables.door_span)) if has(key, tables.first_door_word, door))
    fields: dict[str, Any] = mario._asdict() | {
        "armed": bool(mario.armed),
        "outcome": ("", "won", "dead")[mario.outcome],
    }
    return State(**fields, walkers=walkers, open_doors=doors)


@helper
def mario_word(m: Mario) -> int:
    word = m.x | m.y << Y_SHIFT | m.jump << JUMP_SHIFT | m.phase << PHASE_SHIFT | m.armed << ARMED_SHIFT
    return word | m.outcome << OUTCOME_SHIFT | (m.x - m.camera & 15) << LEAD_SHIFT | m.coins << COINS_SHIFT


@helper
def mario_of(word: Any) -> Mario:
    """Also for an array of words."""
    x, y = word & (1 << Y_SHIFT) - 1, word >> Y_SHIFT & 127
    jump, phase, armed = word >> JUMP_SHIFT & 7, word >> PHASE_SHIFT & 7, word >> ARMED_SHIFT & 1
    return Mario(
        x, y, jump, phase, armed, word >> OUTCOME_SHIFT & 3, x - (word >> LEAD_SHIFT & 15), word >> COINS_SHIFT
    )


@helper
def walker_code(column: int, y: int, dx: int) -> int:
    return 1 + (column << 7 | y << 1 | (dx > 0))


@helper
def flip(key: Array, first_word: int, bit: int) -> None:
    key[first_word + bit // 64] ^= np.int64(1) << bit % 64


@helper
def has(key: Array, first_word: int, bit: int) -> bool:
    return bool(key[first_word + bit // 64] >> bit % 64 & 1)


@helper
def coin_bit(tables: Tables, number: int) -> int:
    return number % (64 * (tables.words - tables.first_coin_word))


@helper
def kind_at(tables: Tables, x: int, y: int) -> int:
    return i64(tables.kind[np.uint64(x + 1), np.uint64(y + 1)])


@helper
def is_solid(tables: Tables, x: int, y: int) -> bool:
    return kind_at(tables, x, y) & IS_SOLID != 0


@helper
def holds_spiny(tables: Tables, key: Array, x: int, y: int) -> bool:
    if y < 0 or not kind_at(tables, x, y) & IS_CHAMBER:
        return False
    return bool(has(key, tables.first_door_word, tables.chamber[x, y] >> 1) == tables.chamber[x, y] & 1)


# During a tick, the walkers are unpacked: three numbers for each, and their count.
X, Y, DIRECTION, COUNT = 0, MOST_WALKERS, 2 * MOST_WALKERS, 3 * MOST_WALKERS
HERD = COUNT + 1


@helper
def unpack_walkers(word: int, camera: int, herd: Any) -> None:
    count = 0
    while word:
        code, word = (word & (1 << WALKER_BITS) - 1) - 1, word >> WALKER_BITS
        herd[X + count], herd[Y + count], herd[DIRECTION + count] = (
            camera + (code >> 7),
            code >> 1 & 63,
            2 * (code & 1) - 1,
        )
        count += 1
    herd[COUNT] = count


@helper
def pack_walkers(herd: Any, camera: int) -> int:
    word = 0
    for i in range(herd[COUNT]):  # an insertion sort, within the word
        code, shift = walker_code(herd[X + i] - camera, herd[Y + i], herd[DIRECTION + i]), 0
        while 0 < word >> shift & (1 << WALKER_BITS) - 1 < code:
            shift += WALKER_BITS
        word = word & (1 << shift) - 1 | (code | word >> shift << WALKER_BITS) << shift
    return word


@helper
def drop_walker(herd: Any, i: int) -> None:
    last = herd[COUNT] = herd[COUNT] - 1
    herd[X + i], herd[Y + i], herd[DIRECTION + i] = herd[X + last], herd[Y + last], herd[DIRECTION + last]


@helper
def spawn(tables: Tables, herd: Any, first_column: int, end_column: int) -> None:
    width, height = tables.number.shape
    for x in range(first_column, min(end_column, width) if tables.first_door_word > 1 else 0):
        for y in range(height):
            count = herd[COUNT]
            if kind_at(tables, x, y) & IS_SPAWN and count < MOST_WALKERS:
                herd[X + count], herd[Y + count], herd[DIRECTION + count], herd[COUNT] = x, y, -1, count + 1


@helper
def move_walkers(tables: Tables, herd: Any, mario_x: int, mario_y: int) -> bool:
    """Returns whether one reached Mario."""
    is_caught = False
    for i in range(herd[COUNT]):
        if not is_solid(tables, herd[X + i], herd[Y + i] + 1):
            herd[Y + i] += 1
        elif is_solid(tables, herd[X + i] + herd[DIRECTION + i], herd[Y + i]):
            herd[DIRECTION + i] *= -1
        else:
            herd[X + i] += herd[DIRECTION + i]
        is_caught |= herd[X + i] == mario_x and herd[Y + i] == mario_y
    return is_caught


@helper
def enter(tables: Tables, key: Array, herd: Any, x: int, y: int, fell: bool) -> tuple[int, int]:
    """The outcome, and the coins collected."""
    if x == tables.flag:
        return WON, 0
    if y == tables.number.shape[1] or holds_spiny(tables, key, x, y):
        return DEAD, 0
    for i in range(herd[COUNT] - 1, -1, -1):
        if herd[X + i] == x and herd[Y + i] == y:
            if not fell:
                return DEAD, 0
            drop_walker(herd, i)
    if kind_at(tables, x, y) & IS_COIN and not has(key, tables.first_coin_word, coin_bit(tables, tables.number[x, y])):
        flip(key, tables.first_coin_word, coin_bit(tables, tables.number[x, y]))
        return ALIVE, 1
    return ALIVE, 0


@helper
def scroll(tables: Tables, key: Array, herd: Any, old_camera: int, camera: int) -> None:
    for i in range(herd[COUNT] - 1, -1, -1):
        if not camera <= herd[X + i] < camera + SCREEN or herd[Y + i] == tables.number.shape[1]:
            drop_walker(herd, i)
    spawn(tables, herd, old_camera + SCREEN, camera + SCREEN)
    for coin in range(tables.first_coin[old_camera], tables.first_coin[camera]):
        if has(key, tables.first_coin_word, coin_bit(tables, coin)):
            flip(key, tables.first_coin_word, coin_bit(tables, coin))
    for word in range(tables.first_door_word, tables.first_coin_word if tables.resets else 0):
        bits = key[word]
        while bits:
            door, bits = 64 * (word - tables.first_door_word) + lowest_bit(bits), bits & bits - 1
            if tables.door_span[door, 0] < camera or tables.door_span[door, 1] >= camera + SCREEN:
                flip(key, tables.first_door_word, door)


@helper
def step(tables: Tables, key: Array, action: int) -> int:
    """Change `key` to the state after one tick, and return its outcome. An ended attempt forgets where it ended."""
    x, y, jump, phase, armed, outcome, camera, coins = mario_of(key[0])
    herd, has_walkers = scratch(HERD, np.int64), tables.first_door_word > 1
    unpack_walkers(key[1] if has_walkers else 0, camera, herd)

    dx, holds_jump, dy = DX[action], HOLDS_JUMP[action], 0
    if holds_jump and is_solid(tables, x, y + 1):
        jump = JUMP
    has_moved = dx != 0 and x + dx >= camera and not is_solid(tables, x + dx, y)
    x += dx * has_moved
    is_piped = action == DOWN and kind_at(tables, x, y + 1) & IS_MOUTH != 0
    if is_piped or (has_moved and dx > 0 and kind_at(tables, x, y) & IS_LOOP):  # a warp
        x, y = divmod(i64(tables.number[x, y + 1]), tables.number.shape[1]) if is_piped else (x - LOOP_BACK, y)
        jump, camera, has_moved, herd[COUNT] = 0, max(0, x - SCREEN // 2), True, 0
        spawn(tables, herd, camera, camera + SCREEN)
        for word in range(tables.first_door_word if tables.resets else tables.first_coin_word, key.size):
            key[word] = 0
    elif holds_jump and jump > 1 and not is_solid(tables, x, y - 1):
        jump, dy = jump - 1, -1
    else:
        if holds_jump and jump > 1:
            if holds_spiny(tables, key, x, y - 2):
                flip(key, tables.first_door_word, tables.chamber[x, y - 2] >> 1)
        elif not (holds_jump and jump == 1) and not is_solid(tables, x, y + 1):
            dy = 1
        jump = 0

    for is_second in range(2):  # He enters a cell sideways, and then one up or down.
        if (dy != 0 if is_second else has_moved) and outcome == ALIVE:
            y += dy * is_second
            outcome, collected = enter(tables, key, herd, x, y, dy * is_second > 0)
            armed, coins = armed | (x >= tables.checkpoint), coins + collected
    if has_walkers and outcome == ALIVE:
        outcome = DEAD if RANDOM_BITS[phase] and move_walkers(tables, herd, x, y) else ALIVE
        phase = (phase + 1) % RANDOM_BITS.size

    if outcome != ALIVE:
        for word in range(key.size):
            key[word] = 0
        key[0] = mario_word(Mario(0, 0, 0, 0, armed, outcome, 0, coins))
        return outcome
    old_camera, camera = camera, max(camera, x - SCREEN // 2)
    scroll(tables, key, herd, old_camera, camera)
    key[0] = mario_word(Mario(x, y, jump, phase, armed, ALIVE, camera, coins))
    if has_walkers:
        key[1] = pack_walkers(herd, camera)
    return ALIVE
