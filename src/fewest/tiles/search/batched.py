"""Running the batched kernel: an easy board in one call, a hard one in parts over threads."""

import queue
import threading
from typing import Any

import numpy as np

from fewest.core.errors import InputError, TooLargeError
from fewest.core.jit import Array, frozen
from fewest.core.jobs import Job, Watch
from fewest.core.result import Iteration
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.heuristics.evaluate import evaluator_for
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.puzzle import MOVES, OFF_BOARD, Puzzle
from fewest.tiles.search import batched_kernel as kernel
from fewest.tiles.search.base import Deepening, Engine
from fewest.tiles.search.pruning import move_rules

SLICE_NODES = 1 << 17  # about 10 ms
SEEDS_PER_PART, NODES_PER_PART, MOST_PARTS = 256, 50_000, 2048
MAX_GROUPS = 8
# No board of these shapes needs more than 96 moves, so three words hold any path.
SHORT_PATHS = {(2, 2), (2, 3), (2, 4), (2, 5), (2, 6), (3, 3), (3, 4), (3, 5), (4, 4)}

_FOUR_MOVES = ["".join(MOVES[byte >> 2 * i & 3] for i in range(4)) for byte in range(256)]


def applies(heuristic: Heuristic, puzzle: Puzzle) -> bool:
    if not (isinstance(heuristic, Patterns) and heuristic.blank_aware):
        return False
    database = heuristic.database(puzzle)
    return database.covers_every_tile and len(database.partition) <= MAX_GROUPS


def check_applies(heuristic: Heuristic, puzzle: Puzzle) -> None:
    if not applies(heuristic, puzzle):
        raise InputError(
            f"The batched method needs a blank-aware pattern database with every tile in one of up to {MAX_GROUPS} "
            f"groups, such as zpdb-7-8. Use depth-first with {heuristic.name}."
        )


class Space:
    """The arrays that one thread searches in."""

    def __init__(self, layout: kernel.Layout) -> None:
        # Each depth holds at most one batch's children, above the seeds.
        self.stack = _aligned((kernel.KEEP_MOST + kernel.MAX_CHILDREN * (kernel.MAX_DEPTH + 2)) * layout.words)
        self.kept = _aligned((2 * kernel.KEEP_MOST + 2 * kernel.BATCH) * layout.words)
        self.stack_nodes, self.kept_nodes = (
            self.stack.reshape(-1, layout.words),
            self.kept.reshape(-1, layout.words),
        )
        self.root = np.zeros(layout.words, np.int64)
        self.runs = np.zeros(1, kernel.RUN)
        self.run: Any = self.runs[0]
        self.log = np.zeros((kernel.MAX_DEPTH, 3), np.int64)

    def load(self, nodes: Array) -> None:
        self.stack_nodes[: len(nodes)] = nodes
        self.run["top"] = len(nodes)

    def stacked(self) -> Array:
        return self.stack_nodes[: self.run["top"]].copy()


class Batched(Engine):
    def __init__(self, puzzle: Puzzle, heuristic: Heuristic, reductions: frozenset[str], job: Job) -> None:
        lookup = evaluator_for(heuristic, puzzle, job).tables
        views = len(lookup.cell_of)
        path_words = 3 if tuple(sorted(puzzle.shape)) in SHORT_PATHS else kernel.MAX_DEPTH // kernel.MOVES_PER_WORD
        self.layout = kernel.Layout(views, lookup.members.size // views, path_words)
        self.kernels = kernel.kernels(self.layout)

        neighbours = np.where(puzzle.neighbours == OFF_BOARD, 0, puzzle.neighbours).ravel()
        target = np.ascontiguousarray(lookup.cell_of[:, neighbours])
        swap = np.uint32(1) << target | np.uint32(1) << lookup.cell_of.repeat(len(MOVES), axis=1)
        self.tables = kernel.Tables(lookup, move_rules(puzzle, reductions, job), frozen(swap), frozen(target))
        self._spare_spaces = queue.SimpleQueue[Space]()
        with job.stage("Compiling the search"):
            space = self.begin(puzzle.goal).space
            space.run["top"] = 0
            self.advance(space, 0)
            self.kernels.reseed(space.root, space.kept, space.stack, space.runs)

    def begin(self, tiles: tuple[int, ...]) -> "BatchedSearch":
        return BatchedSearch(self, tiles)

    def borrow_space(self) -> Space:
        try:
            return self._spare_spaces.get_nowait()
        except queue.Empty:
            return Space(self.layout)

    def return_space(self, space: Space) -> None:
        self._spare_spaces.put(space)

    def advance(self, space: Space, budget: int) -> None:
        self.kernels.advance(self.tables, space.stack, space.kept, space.runs, budget)


class BatchedSearch(Deepening):
    def __init__(self, engine: Batched, tiles: tuple[int, ...]) -> None:
        self._engine, self.space = engine, engine.borrow_space()
        space, board = self.space, np.frombuffer(bytes(tiles), np.uint8)
        arrays = (space.root, space.stack, space.kept, space.runs, space.log)
        finished = engine.kernels.head_start(engine.tables, board, *arrays, SLICE_NODES)
        self.iterations = list(map(Iteration._make, space.log[:finished].tolist()))
        self.bound = int(space.run["bound"])
        self.estimate = self.iterations[0].bound if finished else self.bound
        if space.run["solved"]:
            self._conclude([space])

    def iterate(self, watch: Watch) -> None:
        engine, own = self._engine, self.space
        if self.bound > kernel.MOVES_PER_WORD * engine.layout.path_words:
            raise TooLargeError(f"This board needs at least {self.bound} moves. Use the depth-first method.")
        parts = self._parts(watch)
        spaces = {threading.get_ident(): own}
        blank_run = own.runs.copy()
        blank_run["kept"] = blank_run["expanded"] = blank_run["generated"] = blank_run["solved"] = 0
        unfinished: list[Space] = [own] if own.run["solved"] else []

        def explore(nodes: Array) -> None:
            if unfinished:
                return
            if (space := spaces.get(threading.get_ident())) is None:
                space = spaces[threading.get_ident()] = engine.borrow_space()
                space.runs[:] = blank_run
            space.load(nodes)
            while space.run["top"] and not (space.run["solved"] or unfinished or watch.expired()):
                before = int(space.run["expanded"])
                engine.advance(space, SLICE_NODES)
                watch.nodes += int(space.run["expanded"]) - before
            if space.run["top"]:
                unfinished.append(space)

        watch.job.share(parts, explore, watch.threads)
        self._conclude(list(spaces.values()))
        if not unfinished:
            self._reseed(list(spaces.values()))
        for space in spaces.values():
            if space is not own:
                engine.return_space(space)

    def close(self) -> None:
        self._engine.return_space(self.space)

    def _parts(self, watch: Watch) -> list[Array]:
        """What is left of this iteration, in the order to search it: the seeds, then the rest of the tree."""
        space = self.space
        nodes = space.stacked()
        is_seed = kernel.depth_of(nodes[:, kernel.HEADER]) >= space.run["seeded_from"]
        seeds, frontier = nodes[is_seed], nodes[~is_seed]
        parts = [seeds[max(0, end - SEEDS_PER_PART) : end] for end in range(len(seeds), 0, -SEEDS_PER_PART)]

        expected = 6 * self.iterations[-1].expanded if self.iterations else 0
        shares = min(max(expected // NODES_PER_PART, 8), MOST_PARTS)
        while 0 < len(frontier) < 16 * shares and not watch.expired():  # Widen it breadth-first.
            children = []
            for start in range(0, len(frontier), kernel.BATCH):
                space.load(frontier[start : start + kernel.BATCH])
                self._engine.advance(space, 1)
                if space.run["solved"]:
                    return []
                children.append(space.stacked())
            frontier = np.concatenate(children)
        return parts + [frontier[share::shares] for share in range(min(shares, len(frontier)))]

    def _conclude(self, spaces: list[Space]) -> None:
        expanded = generated = 0
        for space in spaces:
            expanded, generated = (
                expanded + int(space.run["expanded"]),
                generated + int(space.run["generated"]),
            )
            if space.run["solved"]:
                path = space.stack_nodes[0, self._engine.layout.first_path_word :].tobytes()
                self.moves = "".join([_FOUR_MOVES[byte] for byte in path[: self.bound // 4 + 1]])[: self.bound]
        if self.bound:
            self.iterations.append(Iteration(self.bound, expanded, generated))

    def _reseed(self, spaces: list[Space]) -> None:
        """Pool what the threads kept, from the depth at which all of them kept everything."""
        own, keep_from = self.space, max(space.run["keep_from"] for space in spaces)
        kept = np.concatenate([space.kept_nodes[: space.run["kept"]] for space in spaces])
        kept = kept[kernel.depth_of(kept[:, kernel.HEADER]) >= keep_from]
        own.run["keep_from"], own.run["kept"], own.run["expanded"] = (
            keep_from,
            len(kept),
            self.iterations[-1].expanded,
        )
        self._engine.kernels.reseed(own.root, kept.ravel(), own.stack, own.runs)
        self.bound = int(own.run["bound"])


def _aligned(words: int) -> Array:
    """Words that start on a cache line."""
    block = np.empty(words + 8, np.int64)
    start = -block.ctypes.data % 64 // 8
    return block[start : start + words]
