"""Training the guide, on random boards that it makes itself.

A beam needs only to tell which boards of one layer are the better. So a *lesson* is a few boards from one layer of a
narrow beam. From each, a still narrower beam looks a few moves ahead. A board whose cost falls further there than the
others' was better than the guide thought, so the weights that make up its cost are lowered.

That alone would flatten all costs to nothing. So the lesson's mean fall is also pulled, gently, towards a fixed amount
a move. Where the beam is stuck, that raises the cost of whatever holds it there.
"""

import io
import itertools
import json
import os
import zipfile
from collections import defaultdict, deque
from pathlib import Path
from typing import Any

import numpy as np

from fewest.compiler.intrinsics import at, scratch, u64
from fewest.compiler.jit import Array, helper, kernel
from fewest.core.errors import whole_number
from fewest.runtime import jobs
from fewest.runtime.files import not_ours, replacing
from fewest.runtime.jobs import Budget, Job
from fewest.tiles.puzzle import MAX_SIDE, OFF_BOARD, Puzzle, find_blank, named_puzzle
from fewest.tiles.sets import random_boards
from fewest.tiles.suboptimal import beam, guide
from fewest.tiles.suboptimal.beam import NO_MOVE, Layer, Tables
from fewest.tiles.suboptimal.guide import Model, Weights, blank_entry, change, pair_entry

# Small boards come first, as they teach most of it and are quick. Each stage has its share of the rounds.
STAGES = (
    (0.25, [((5, 5), "last")]),
    (0.35, [((6, 6), "last"), ((5, 5), "last"), ((7, 7), "last"), ((5, 5), "snail"), ((3, 8), "last")]),
    (
        0.40,
        [((7, 7), "last"), ((6, 6), "last"), ((10, 10), "last"), ((5, 5), "last"), ((6, 6), "snail"), ((8, 8), "last")],
    ),
)
DEFAULT_ROUNDS = 600
BEAM_WIDTH, LESSON_BOARDS, LESSONS_A_ROUND, ROUNDS_KEPT = 300, 8, 1000, 20
LOOK_AHEAD, FALL_A_MOVE, PULL, MOST_PULL = 8, 0.75, 0.03, 3
RATE, SHARED_RATE, CALM = 0.04, 0.3, 70  # Weights of pairs count many times on a board, so they move more slowly.
AVERAGED = 0.15  # The result is the mean over this last share of the rounds.
WIDTH = 6
STRIDE = 104  # bytes for a board of any size
SLOTS, RANKED, BYTES = 2 * WIDTH, WIDTH + 1, 2 * WIDTH * STRIDE


def train(out: str | os.PathLike[str], *, rounds: int = DEFAULT_ROUNDS, seed: int = 1, progress: bool = True) -> None:
    """Train the guide from nothing, on one core, and write its weights."""
    trainer = _Trainer(whole_number("The seed", seed))
    if Path(out).exists() and not _is_a_guide(Path(out)):
        raise not_ours(Path(out))
    with replacing(Path(out)) as file:
        weights = jobs.run(
            lambda job: trainer.run(whole_number("The number of rounds", rounds, 1), job), threads=1, progress=progress
        )
        arrays: dict[str, Any] = {term: matrix.astype(np.float16) for term, matrix in weights.items()}
        np.savez_compressed(file, about=json.dumps({"format": guide.FORMAT, "rounds": rounds, "seed": seed}), **arrays)


def _is_a_guide(path: Path) -> bool:
    """One that says how to train it again."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes())) as arrays:
            return set(json.loads(arrays["about"].item())) == {"format", "rounds", "seed"}
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
        return False


def first_weights() -> Weights:
    """Enough to solve small boards: far tiles weigh more than near ones, and tiles that must pass in a line cost 2."""
    families = guide.families().values()
    weights = {term: np.zeros((code.max() + 1,) * 2) for family in families for term, code in family.codes.items()}
    weights["tile"] = 1.1 * np.hypot(*np.indices((MAX_SIDE, MAX_SIDE))) ** 1.25
    pairs, (go, other, apart) = guide.families()["pair"], np.meshgrid(*[guide.SPAN] * 3, indexing="ij")
    codes = pairs.codes["rough pair"][pairs.kinds]
    in_line, passing = (
        codes[(go == 0) & (other == 0) & (apart == 0)],
        np.unique(codes[apart * (apart + other - go) < 0]),
    )
    weights["rough pair"][in_line, passing] = weights["rough pair"][passing, in_line] = 1
    return weights


class _Trainer:
    def __init__(self, seed: int) -> None:
        self._rng, self._weights, self._steps = np.random.default_rng(seed), first_weights(), 0
        self._lessons = defaultdict[Puzzle, deque[Array]](lambda: deque(maxlen=ROUNDS_KEPT))
        self._drift, self._spread = ({term: 0 * matrix for term, matrix in self._weights.items()} for _ in range(2))

    def run(self, rounds: int, job: Job) -> Weights:
        plan = [
            case
            for share, cases in STAGES
            for case in itertools.islice(itertools.cycle(cases), round(share * rounds) or 1)
        ]
        last: deque[Weights] = deque(maxlen=max(int(AVERAGED * rounds), 1))
        with job.stage("Training the guide", total=len(plan)) as stage:
            for stage.done, (shape, goal) in enumerate(plan):
                puzzle = named_puzzle(shape, goal)
                model = guide.model_for(puzzle, self._weights)
                tables = beam.tables_for(puzzle, model)
                lessons = self._some_lessons(puzzle, tables, job)
                self._step(_wanted_changes(puzzle, model, tables, lessons), RATE * (1.1 - stage.done / len(plan)))
                last.append(dict(self._weights))
        return {term: np.mean([weights[term] for weights in last], axis=0) for term in self._weights}

    def _some_lessons(self, puzzle: Puzzle, tables: Tables, job: Job) -> Array:
        """[lesson, board, cell], from this round's beams and from recent ones."""
        new: list[Array] = []

        def observe(layer: Layer, count: int) -> None:
            alive = np.flatnonzero(layer.scores[:count].min(axis=1) < NO_MOVE)
            if 2 * count > BEAM_WIDTH and alive.size and 2 * layer.nodes["manhattan"][alive[0]] > LOOK_AHEAD:
                new.extend(layer.tiles[self._rng.choice(alive, (2, LESSON_BOARDS)), : puzzle.size])

        while 4 * len(new) < LESSONS_A_ROUND:
            [board] = random_boards(1, seed=int(self._rng.integers(1 << 62)), shape=puzzle.shape, goal=puzzle.goal)
            beam.search(tables, board.tiles, BEAM_WIDTH, 30 * puzzle.size, Budget.unlimited(job), observe)
        self._lessons[puzzle].append(np.array(new))
        return np.asarray(self._rng.choice(np.concatenate(self._lessons[puzzle]), LESSONS_A_ROUND))

    def _step(self, wanted: list[Array], rate: float) -> None:
        """Adam (Kingma and Ba, 2015). A weight that few boards have is held back by CALM."""
        self._steps += 1
        for (name, family), by_kind in zip(guide.families().items(), wanted, strict=True):
            both_ways = (by_kind + by_kind.T) * family.counts  # Rows and columns are alike.
            for term, code in family.codes.items():
                is_of = np.eye(code.max() + 1)[code]
                change = is_of.T @ both_ways @ is_of
                self._drift[term] += 0.3 * (change - self._drift[term])
                self._spread[term] += max(0.02, 1 / self._steps) * (change**2 - self._spread[term])
                step = self._drift[term] / (np.sqrt(self._spread[term]) + CALM)
                self._weights[term] = self._weights[term] + rate * (1 if name == "tile" else SHARED_RATE) * step


def _wanted_changes(puzzle: Puzzle, model: Model, tables: Tables, lessons: Array) -> list[Array]:
    """For each family's costs, which way the lessons pull them."""
    boards, falls = lessons.reshape(-1, puzzle.size), np.zeros(lessons.shape[:2], np.int64)
    look_ahead(tables, boards, LOOK_AHEAD, falls.ravel())
    shortfalls = FALL_A_MOVE * LOOK_AHEAD - falls / guide.SCALE
    means, wanted = shortfalls.mean(axis=1), [np.zeros(costs.shape) for costs in (model.pair, model.blank, model.tile)]

    differs = np.repeat((lessons != lessons[:, :1]).any(axis=1), LESSON_BOARDS, axis=0)
    count_kinds(model, boards, differs, (shortfalls - means[:, None]).ravel(), *wanted)
    # A cost counts from the goal's, so what raises a board's lowers that.
    firsts, pulls = (
        np.vstack([lessons[:, 0], puzzle.goal_array]),
        PULL * LESSON_BOARDS * np.clip(means, -MOST_PULL, MOST_PULL),
    )
    count_kinds(model, firsts, np.ones(firsts.shape, bool), np.append(pulls, -pulls.sum()), *wanted)
    return wanted


@kernel
def look_ahead(tables: Tables, boards: Array, depth: int, falls: Array) -> None:
    """For each board, by how much a narrow beam lowers its cost in so many moves."""
    size, tiles = boards.shape[1], scratch(BYTES, np.uint8)
    blanks, backs, costs = scratch(SLOTS, np.int64), scratch(SLOTS, np.int64), scratch(SLOTS, np.int64)
    best = scratch(RANKED, np.int64)  # of the next layer, in order: 64 x cost + 4 x parent + move
    for row in range(len(boards)):
        for cell in range(size):
            tiles[cell] = boards[row, cell]
        blanks[0], backs[0], costs[0], first, count = find_blank(boards[row]), -1, 0, 0, 1
        for _ in range(depth):
            kept = 0
            for parent in range(first, first + count):
                board, blank = at(tiles, STRIDE * parent), u64(blanks[parent])
                for move in range(4):
                    cell = u64(tables.neighbour[blank, move])
                    if cell != OFF_BOARD and move != backs[parent]:
                        cost = costs[parent] + change(tables.changes, board, size, blank, move, cell)
                        place, entry = kept, 64 * cost + 4 * parent + move
                        while place and best[place - 1] > entry:
                            best[place], place = best[place - 1], place - 1
                        best[place], kept = entry, min(kept + 1, WIDTH)
            first, count = WIDTH - first, kept
            for child in range(first, first + count):
                parent, move = best[child - first] >> 2 & 15, best[child - first] & 3
                board, blank = at(tiles, STRIDE * child), blanks[parent]
                for cell in range(STRIDE):
                    board[cell] = tiles[STRIDE * parent + cell]
                blanks[child], backs[child], costs[child] = (
                    tables.neighbour[blank, move],
                    move ^ 2,
                    best[child - first] >> 6,
                )
                board[blank], board[blanks[child]] = board[blanks[child]], 0
        falls[row] = -costs[first]


@helper
def _count_cell(model: Model, tiles: Array, cell: int, differs: Array, amount: float, pair: Array) -> None:
    for other in range(tiles.size):
        if tiles[other] and other != cell:
            pair[pair_entry(model, cell, tiles[cell], other, tiles[other])] += amount
            if not differs[other]:  # Otherwise that cell has its own turn.
                pair[pair_entry(model, other, tiles[other], cell, tiles[cell])] += amount


@kernel
def count_kinds(
    model: Model, boards: Array, differs: Array, amounts: Array, pair: Array, blank: Array, tile: Array
) -> None:
    """Add each board's amount to every cost that it has. Pairs of cells that do not differ are left out."""
    for row in range(len(boards)):
        tiles, amount = boards[row], amounts[row]
        hole = find_blank(tiles)
        for cell in range(tiles.size):
            if tiles[cell]:
                tile[model.tile_kinds[0, cell, tiles[cell]], model.tile_kinds[1, cell, tiles[cell]]] += amount
                blank[blank_entry(model, cell, tiles[cell], hole)] += amount
                if differs[row, cell]:
                    _count_cell(model, tiles, cell, differs[row], amount, pair)
