"""With run lengths, a game is weakly NP-hard: knapsack as a game of height 2, with only coins and pipes.

In the *choice level*, each item is a stretch of corridor with its weight in blanks and then its value in lives' worth
of coins. Mario walks it, or skips it by a pipe. The timer is the capacity. Then come target + 2 *kill levels*, each of
which costs a life. He begins with 3, so he survives just if the items that he walked are worth the target.

Weights are scaled by K, which exceeds all other ticks together, so that only they decide whether he is in time. The
first pipe passes the checkpoint, from which only the flag is in reach, so he gets one attempt at the coins.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.errors import InputError, seconds_allowed, whole_number
from fewest.mario.level import COIN, EMPTY, MOUTH, SCREEN, Game, Level, encoded, within_range
from fewest.mario.result import KnapsackResult
from fewest.runtime import jobs
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import require_memory

CHECKPOINT, FLAG, FIRST_BLOCK = 16, 17, 34
PADDING = SCREEN  # blanks after the coins, so that Mario cannot skip an item and step back for them
KILL_LEVEL = Level(["-{41}", "X{41}"], start=(0, 0), checkpoint=(20, 0), timer=30, name="kill")


class Block(NamedTuple):
    blanks: int
    coins: int

    @property
    def length(self) -> int:
        """From its pipe to the next."""
        return 1 + self.blanks + self.coins + PADDING


def knapsack_game(items: Iterable[tuple[int, int]], *, capacity: int, target: int, coins_per_life: int = 100) -> Game:
    """Turn a knapsack problem into a game.

    Args:
        items: (value, weight) for each.
        capacity: The most weight.
        target: The least value.
        coins_per_life: How many coins earn a life.

    Returns:
        A game that can be won just if some items reach the target within the capacity.
    """
    pairs = [tuple(item) if isinstance(item, Iterable) else (item,) for item in items]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("An item is a pair: (value, weight).")
    life = whole_number("The coins for a life", coins_per_life, 1)
    coins = [life * whole_number("A value", value, 1) for value, _ in pairs]
    scale = _scale(coins)
    blocks = [
        Block(scale * whole_number("A weight", weight, 1), c) for (_, weight), c in zip(pairs, coins, strict=True)
    ]
    timer = within_range("The timer for these items", scale * whole_number("The capacity", capacity) + scale - 1, 1)
    within_range("The level's length for these items", FIRST_BLOCK + sum(block.length for block in blocks) + 1, 1)
    return Game(
        [_choice_level(blocks, timer), (KILL_LEVEL, whole_number("The target", target) + 2)], coins_per_life=life
    )


def _scale(coins: Sequence[int]) -> int:
    """K: one more than the ticks that a run can spend outside the blanks."""
    return sum(coins) + (1 + PADDING) * len(coins) + 3 + 1


def _choice_level(blocks: Sequence[Block], timer: int) -> Level:
    mouths = list(itertools.accumulate((block.length for block in blocks), initial=FIRST_BLOCK))
    corridor, floor = [(EMPTY, FIRST_BLOCK)], [(MOUTH, 1), ("X", FIRST_BLOCK - 1)]
    for block in blocks:
        corridor += [(EMPTY, 1 + block.blanks), (COIN, block.coins), (EMPTY, PADDING)]
        floor += [(MOUTH, 1), ("X", block.length - 1)]
    rows = [encoded([*corridor, (EMPTY, 1)]), encoded([*floor, (MOUTH, 1)])]
    pipes = {(x, 1): (onward, 0) for x, onward in itertools.pairwise([0, *mouths, CHECKPOINT])}
    return Level(rows, start=(0, 0), flag=FLAG, checkpoint=(CHECKPOINT, 0), timer=timer, pipes=pipes, name="choice")


def solve_encoded(game: Game, *, time_limit: float | None = None, progress: bool = True) -> KnapsackResult:
    """Solve a game of `knapsack_game`'s shape from its runs, without expanding it. Other shapes are refused.

    At each pipe it keeps, for each number of coins, the fewest ticks. That is polynomial in the coins, but not in
    the digits that they take to write.

    Args:
        game: The game.
        time_limit: Seconds of search.
        progress: Whether long work shows its progress.

    Returns:
        Whether the game can be won, and the items that Mario takes.
    """
    blocks, limit = _blocks_of(game), seconds_allowed(time_limit)
    (choice, _), (_, deaths) = game.stages
    latest = (choice.timer or 0) - 2  # The last pipe and the step to the flag take a tick each.

    def work(job: Job) -> KnapsackResult:
        budget, coins, ticks, history = (
            Budget(job, limit, 1),
            np.zeros(1, np.int64),
            np.ones(1, np.int64),
            list[Array](),
        )
        with job.stage("Walking or skipping", total=len(blocks)) as stage:
            for block in blocks:
                if budget.expired():
                    return KnapsackResult(game=game, status="timeout", **_costs(budget, history), method="run-lengths")
                require_memory(128 * len(coins), "The table of coins and ticks", "Use fewer items or smaller values.")
                coins, ticks = (
                    np.concatenate([coins, coins + block.coins]),
                    np.concatenate([ticks + 1, ticks + block.length]),
                )
                history.append(_worth_keeping(coins, ticks, latest))
                coins, ticks, stage.done = coins[history[-1]], ticks[history[-1]], len(history)

        # The rows are in order of ticks, and so of coins. Take the quickest that has enough.
        needed = min((deaths + 1 - game.lives) * game.coins_per_life, int(coins[-1]))
        walked, row = [], int(np.searchsorted(coins, needed))
        length = int(ticks[row]) + 2
        for number in reversed(range(len(blocks))):
            has_walked, row = divmod(int(history[number][row]), len(history[number - 1]) if number else 1)
            if has_walked:
                walked.append(number)
        lives, entries = game.lives + int(coins[-1]) // game.coins_per_life, sum(map(len, history))
        return KnapsackResult(
            game=game,
            status="optimal" if lives > deaths else "unsolvable",
            length=length if lives > deaths else None,
            items=tuple(reversed(walked)) if lives > deaths else None,
            coins=int(coins[-1]),
            note=f"Mario leaves the choice level with at most {lives:,} lives, and must die {deaths:,} times.",
            **_costs(budget, history),
            expanded=entries,
            generated=2 * entries,
            method="run-lengths",
        )

    return jobs.run(work, threads=1, progress=progress)


def _costs(budget: Budget, history: list[Array]) -> dict[str, Any]:
    peak_bytes = sum(rows.nbytes for rows in history)
    return {"seconds": budget.seconds(), "cpu_seconds": budget.cpu_seconds(), "peak_bytes": peak_bytes}


def _worth_keeping(coins: Array, ticks: Array, latest: int) -> Array:
    """The rows that are in time, and have more coins than every quicker one; in order of ticks."""
    rows = np.argsort(ticks, kind="stable")
    rows = rows[: np.searchsorted(ticks[rows], latest, side="right")]
    most_before = np.maximum.accumulate(np.concatenate([[-1], coins[rows][:-1]]))
    return np.array(rows[coins[rows] > most_before])


def _blocks_of(game: Game) -> list[Block]:
    """Read the blocks off the corridor's runs, and check that the game is the one that they make."""
    if isinstance(game, Game) and len(game.stages) == 2 and game.stages[0][1] == 1:
        (choice, _), (kill, _) = game.stages
        counts = [count for _, count in choice.runs[0]]
        overheads = [FIRST_BLOCK + 1, *[PADDING + 1] * len(counts)]
        blocks = [
            Block(run - extra, coins) for run, coins, extra in zip(counts[::2], counts[1::2], overheads, strict=False)
        ]
        scale, timer = _scale([block.coins for block in blocks]), choice.timer or 0
        is_scaled = timer % scale == scale - 1 and all(block.blanks > 0 == block.blanks % scale for block in blocks)
        if (
            is_scaled
            and choice.changed(name="choice") == _choice_level(blocks, timer)
            and kill.changed(name="kill") == KILL_LEVEL
        ):
            return blocks
    raise InputError("This is not a game that mario.knapsack_game makes. For any other, use mario.solve_game.")
