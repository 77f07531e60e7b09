"""One level: breadth-first search or A* over its configurations.

The screen holds a bounded number of things and forgets the rest, so the configurations grow only linearly with the
level's length. The timer is no part of one: the fewest ticks are simply compared with it.
"""

import functools
from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

from fewest.core import a_star, jobs
from fewest.core.errors import FewestError, InputError, TooLargeError, bytes_allowed, one_of, seconds_allowed
from fewest.core.intrinsics import i64
from fewest.core.jit import Array, helper
from fewest.core.jobs import Job, Watch
from fewest.core.machine import show_bytes
from fewest.core.result import Status
from fewest.mario import packed, rules
from fewest.mario.level import COIN, LOOP_BACK, MAX_NUMBER, WALKER, Level
from fewest.mario.packed import ALIVE, DEAD, WON, Tables, mario_of
from fewest.mario.result import LevelResult

METHODS = ("auto", "a-star", "bfs")
USUAL_MEMORY = 4 * 10**9
MAX_TICKS = 1 << 22  # beyond the level's length. The plain rules would take minutes to replay more.
LETTERS = "".join(rules.ACTIONS)


class Question(NamedTuple):
    tables: Tables
    is_survey: bool  # List every state, deaths too, rather than stop at the flag.


@helper
def is_goal(question: Question, key: Array) -> bool:
    return mario_of(key[0]).outcome == WON and not question.is_survey


@helper
def enter(question: Question, key: Array) -> None:
    pass


@helper
def make_child(question: Question, key: Array, last_move: int, move: int, child: Array) -> bool:
    if mario_of(key[0]).outcome != ALIVE:
        return False
    return packed.step(question.tables, key, move, child) != DEAD or question.is_survey


@helper
def estimate(question: Question, move: int, child: Array) -> int:
    mario = mario_of(child[0])
    return i64(question.tables.to_flag[mario.x]) if mario.outcome == ALIVE else 0


RULES = a_star.Rules("mario", len(LETTERS), is_goal, enter, make_child, estimate, cuts_past_greatest_f=True)


def solve(
    level: Level,
    *,
    enemies: bool = True,
    method: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> LevelResult:
    """The fewest ticks to the flag, without dying. The plain rules replay the plan before it is returned.

    enemies       False takes out the walkers.
    method        'a-star', which 'auto' takes, or 'bfs'.
    memory_limit  Bytes for the states; by default 4 GB, or half the free memory if less.
    """
    played = as_level(level) if enemies else as_level(level).changed(without=WALKER)
    method = one_of("method", method, METHODS).replace("auto", "a-star")
    limit, memory = seconds_allowed(time_limit), memory_for(memory_limit)

    def work(job: Job) -> LevelResult:
        watch = Watch(job, limit, 1)
        search = explore(played.changed(without=COIN, checkpoint=None), memory, watch, guided=method == "a-star")
        seconds, (expanded, generated), moves = watch.seconds(), search.counts(), search.moves()
        found = functools.partial(
            LevelResult, level=played, method=method, seconds=seconds, expanded=expanded, generated=generated
        )
        if moves is None:
            status, note = why_not(search, memory, played)
            return found(status=status, lower_bound=None if status == "unsolvable" else search.bound, note=note)
        plan = "".join(LETTERS[move] for move in moves)
        if rules.replay(played, plan)[-1].outcome != "won":
            raise FewestError("The plain rules do not accept the search's plan. This is a bug in fewest.")
        return found(status="optimal", length=len(plan), lower_bound=len(plan), moves=plan)

    return jobs.run(work, threads=1, progress=progress)


def count_states(
    level: Level, *, time_limit: float | None = None, memory_limit: int | None = None, progress: bool = True
) -> int:
    """How many configurations Mario can reach alive, with coins and the checkpoint left out."""
    bare = as_level(level).changed(without=COIN, checkpoint=None)
    limit, memory = seconds_allowed(time_limit), memory_for(memory_limit)
    search = jobs.run(
        lambda job: explore(bare, memory, Watch(job, limit, 1), survey=True), threads=1, progress=progress
    )
    if search.outcome == a_star.NEEDS_ROOM:
        raise TooLargeError(f"The states filled {show_bytes(memory)}. Raise the memory limit.")
    if search.outcome != a_star.EXHAUSTED:
        raise TimeoutError("The time limit came before every state was counted.")
    return int(np.count_nonzero(search.keys()[:, 0] >> packed.OUTCOME_SHIFT & 3 == ALIVE))


def memory_for(limit: int | None) -> int:
    return a_star.memory_for(bytes_allowed(limit), usual=USUAL_MEMORY)


def as_level(level: object) -> Level:
    if not isinstance(level, Level):
        raise InputError(f"Expected a Level, not {type(level).__name__}. See mario.read_level and mario.parse_level.")
    return level


def explore(
    level: Level,
    memory: int,
    watch: Watch,
    *,
    guided: bool = False,
    survey: bool = False,
    from_checkpoint: bool = False,
) -> a_star.AStar:
    start = rules.begin(level, from_checkpoint)  # which refuses a level that is too long to expand
    tables = packed.tables_for(level, _columns_to_flag(level) if guided else np.zeros(level.width, np.int64))
    most_ticks = min(level.timer or MAX_NUMBER, MAX_TICKS + 2 * level.width)
    with watch.paused():
        key, first_estimate = packed.pack(tables, start), int(tables.to_flag[start.x])
        search = a_star.AStar(RULES, Question(tables, survey), key, first_estimate, most_ticks, memory)
    with watch.job.stage("Searching") as stage:
        stage.detail = lambda: f"bound {search.bound}, {watch.pace()}"
        search.run(watch)
    if search.outcome == a_star.EXHAUSTED and most_ticks != level.timer and search.bound >= MAX_TICKS + level.width:
        raise TooLargeError(f"An attempt at this level can last over {MAX_TICKS:,} ticks, which is the limit.")
    return search


def why_not(search: a_star.AStar, memory: int, level: Level) -> tuple[Status, str]:
    if search.outcome == a_star.EXHAUSTED:
        return "unsolvable", f"Mario cannot reach the flag{f' in {level.timer} ticks' * bool(level.timer)}."
    at_least = f"The level needs at least {search.bound} ticks."
    if search.outcome == a_star.NEEDS_ROOM:
        return "out-of-memory", f"{at_least} The states filled {show_bytes(memory)}; raise the memory limit."
    return "timeout", at_least


def _columns_to_flag(level: Level) -> Array:
    """A consistent heuristic: the ticks from each column, if nothing but the column mattered.

    Without warps it is the distance to the flag's column. A pipe can beat that, so pipes are edges too.
    """
    columns = np.arange(level.width)
    warps = {(mouth[0], target[0]) for mouth, target in level.pipes.items()} | {
        (x - 1, x - LOOP_BACK) for x in level.loops
    }
    if not warps:
        return np.array(np.abs(columns - level.flag))
    sources = defaultdict[int, list[int]](list)
    for source, target in warps:
        sources[target].append(source)
    ticks, queue = [-1] * level.width, deque([level.flag])
    ticks[level.flag] = 0
    while queue:
        x = queue.popleft()
        for before in (max(x - 1, 0), min(x + 1, level.width - 1), *sources.get(x, ())):
            if ticks[before] < 0:
                ticks[before] = ticks[x] + 1
                queue.append(before)
    return np.array(ticks)
