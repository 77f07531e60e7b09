"""A whole game: survey each level from its start and its checkpoint, then search the macro-graph."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fewest.core.errors import FewestError, InputError, TooLargeError, bytes_allowed, seconds_allowed
from fewest.mario import macro, packed, rules
from fewest.mario.domain import LETTERS, LevelInstance
from fewest.mario.level import Game, Level
from fewest.mario.macro import Attempt, Edge
from fewest.mario.result import GameResult
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.runtime.machine import show_bytes
from fewest.search.storage.graph import Graph
from fewest.search.survey import survey

MAX_LEVELS = 1000


def solve_game(
    game: Game, *, time_limit: float | None = None, memory_limit: int | None = None, progress: bool = True
) -> GameResult:
    """Decide whether the princess can be rescued.

    The survey of a level tells apart which coins on the screen are taken, so its states double with each coin that
    Mario could take or leave there.

    Args:
        game: The game.
        time_limit: Seconds of search.
        memory_limit: Bytes for one survey.
        progress: Whether long work shows its progress.

    Returns:
        The status and, if she can be, a plan with any deaths that it needs.
    """
    levels, life = _levels_of(game), game.coins_per_life
    limit, memory = seconds_allowed(time_limit), bytes_allowed(memory_limit)

    def work(job: Job) -> GameResult:
        ways = dict[tuple[Level, bool], list[tuple[int, Attempt]]]()
        seconds, cpu_seconds, peaks, totals = list[float](), list[float](), [0], np.zeros(2, int)

        def result(**fields: object) -> GameResult:
            counts = {"expanded": int(totals[0]), "generated": int(totals[1])}
            costs = {"seconds": sum(seconds), "cpu_seconds": sum(cpu_seconds), "peak_bytes": max(peaks)}
            return GameResult(game=game, method="macro-graph", **counts | costs | fields)  # type: ignore[arg-type]

        edges = []
        for number, level in enumerate(levels):
            for from_checkpoint in (False, True)[: 1 + bool(level.checkpoint)]:
                if (level, from_checkpoint) not in ways:
                    instance = LevelInstance(level, counts_coins=True, from_checkpoint=from_checkpoint)
                    limits: dict[str, Any] = {"time_limit": max(limit - sum(seconds), 1e-9), "memory_limit": memory}
                    run, graph = survey(instance, job, method="breadth-first", **limits)
                    seconds.append(run.seconds)
                    cpu_seconds.append(run.cpu_seconds)
                    peaks.append(run.work.peak_bytes())
                    totals += run.tally.expanded, run.tally.generated
                    if run.stopped_by == "out-of-memory":
                        note = f"Level {number}'s states filled {show_bytes(run.memory)}."
                        return result(status="out-of-memory", note=note)
                    if run.stopped_by:
                        return result(status="timeout", note=f"The time ran out in level {number}.")
                    instance.check_length(run.tally.bound)
                    ways[level, from_checkpoint] = list(_best_attempts(graph, from_checkpoint))
                for onward, attempt in ways[level, from_checkpoint]:
                    gain = attempt.coins - (life if attempt.outcome == "dead" else 0)
                    edges.append(
                        Edge(2 * number + from_checkpoint, 2 * number + onward, gain, attempt._replace(level=number))
                    )

        wealth = macro.best_wealth(2 * len(levels) + 1, edges, game.lives * life, life)
        found = functools.partial(result, edges=tuple(edges), wealth=tuple(wealth))
        if wealth[-1] < life:
            farthest = max(node for node, most in enumerate(wealth) if most >= life) // 2
            return found(status="unsolvable", note=f"Mario cannot get past level {farthest}.")
        plan = macro.plan(edges, wealth, game.lives * life, life)
        if replay_game(game, plan) is None:
            raise FewestError("The plain rules do not accept the search's plan. This is a bug in fewest.")
        return found(status="optimal", plan=tuple(plan))

    return jobs.run(work, threads=1, progress=progress)


def replay_game(game: Game, plan: Iterable[Attempt]) -> int | None:
    """Play a plan under the plain rules.

    Args:
        game: The game.
        plan: Attempts, as in a GameResult.

    Returns:
        Mario's wealth at the rescue, in coins; or None if the plan does not rescue the princess.
    """
    levels, life = _levels_of(game), game.coins_per_life
    place, wealth = (0, False), game.lives * life
    for attempt in plan:
        if attempt[:2] != place or place[0] == len(levels) or wealth < life:
            return None
        end = _to_the_end(levels[place[0]], attempt)
        wealth += attempt.times * (end.coins - (0 if end.outcome == "won" else life))
        place = (place[0] + 1, False) if end.outcome == "won" else (place[0], end.armed)
        if attempt.times != 1 and attempt[:2] != place:
            return None
    return wealth if place[0] == len(levels) else None


def _to_the_end(level: Level, attempt: Attempt) -> rules.State:
    state, seen = rules.replay(level, attempt.moves, from_checkpoint=attempt.from_checkpoint)[-1], set()
    for _ in range(len(attempt.moves), level.timer or 0):
        if state.outcome or state in seen:  # From here on, only the timer changes.
            break
        seen.add(state)
        state = rules.step(level, state, "W")
    return state


def _levels_of(game: Game) -> list[Level]:
    if not isinstance(game, Game):
        raise InputError(f"Expected a Game, not {type(game).__name__}. See mario.Game and mario.read_game.")
    if (count := sum(copies for _, copies in game.stages)) > MAX_LEVELS:
        raise TooLargeError(f"The game has {count:,} levels, which is too many to expand. The limit is {MAX_LEVELS:,}.")
    if untimed := [place for place, (level, _) in enumerate(game.stages) if level.timer is None]:
        raise InputError(f"Every level of a game needs a timer, and level {untimed[0]} has none.")
    return [level for level, copies in game.stages for _ in range(copies)]


def _best_attempts(graph: Graph, from_checkpoint: bool) -> Iterator[tuple[int, Attempt]]:
    """The most coins for each outcome, with how many nodes past the level's start it leads.

    Every state offers a death, as Mario can wait for the timer.
    """
    mario = packed.mario_of(graph.states()[:, 0])
    onward = np.where(mario.outcome == packed.WON, 2, mario.armed)
    for nodes in np.unique(onward).tolist():
        best = int(np.where(onward == nodes, mario.coins, -1).argmax())
        moves = "".join(LETTERS[graph.nodes[node].move] for node in graph.chain(best)[1:])
        yield (
            nodes,
            Attempt(0, from_checkpoint, moves, "won" if nodes == 2 else "dead", int(np.asarray(mario.coins)[best])),
        )
