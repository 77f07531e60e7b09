"""Held-Karp and breadth-first search, beside other packages."""

import functools
from collections.abc import Iterator

import numpy as np

from fewest import mazes, routes
from fewest.compiler.jit import Array
from fewest.lab.benchmarks.timing import Row, beside, peer, require_equal, timed
from fewest.mazes.symbols import WALL
from fewest.routes import held_karp
from fewest.runtime.machine import thread_count


def measure() -> Iterator[Row]:
    rust, name = peer("held_karp", "held-karp")
    if rust:
        matrix = _cities(20).tolist()
        yield from _tours(20, name, *timed(lambda: rust.solve(matrix)[1]))
    python, name = peer("python_tsp.exact", "python-tsp")
    if python:  # It needs minutes and gigabytes for 20 points.
        yield from _tours(17, name, *timed(lambda: python.solve_tsp_dynamic_programming(_cities(17))[1], repeats=1))
    yield from _tours(25, "", np.nan, None)
    for kind in ("open", "loops"):
        yield _breadth_first(2000, kind)


def _cities(count: int) -> Array:
    """Random points in a square of side 1,000, so that tours need 16 bits."""
    points = np.random.default_rng(count).uniform(0, 1000, (count, 2))
    return np.array(np.linalg.norm(points[:, None] - points, axis=2).round(), np.int64)


def _tours(points: int, rival: str, rival_seconds: float, length: float | None) -> Iterator[Row]:
    for threads in sorted({1, thread_count()}):
        seconds, result = timed(functools.partial(routes.solve, _cities(points), method="held-karp", threads=threads))
        require_equal(rival, result.length, length or result.length)
        row = beside(f"Held-Karp, {points} points", threads, seconds, rival, rival_seconds)
        yield row | {"table_megabytes": held_karp.memory(points - 1, np.uint16) / 1e6}


def _breadth_first(side: int, kind: str) -> Row:
    """Every cell's distance from a corner. Building SciPy's graph is not counted."""
    from scipy.sparse import coo_array

    maze = mazes.random_maze(side, side, kind=kind, seed=1)
    cells, is_open = np.arange(side * side, dtype=np.int32).reshape(side, side), (maze.grid != WALL).ravel()
    pairs = np.hstack([[cells[:, :-1].ravel(), cells[:, 1:].ravel()], [cells[:-1].ravel(), cells[1:].ravel()]])
    pairs = pairs[:, is_open[pairs].all(axis=0)]
    graph = coo_array((np.ones(2 * pairs.shape[1]), np.hstack([pairs, pairs[::-1]])), (side * side,) * 2).tocsr()
    csgraph, name = peer("scipy.sparse.csgraph", "scipy")
    theirs, expected = timed(lambda: csgraph.dijkstra(graph, indices=0, unweighted=True), repeats=5)
    ours, found = timed(lambda: mazes.distances_from(maze), repeats=5)
    require_equal(name, found.tobytes(), np.where(np.isinf(expected), -1, expected).astype(found.dtype).tobytes())
    return beside(f"BFS, {side}x{side} cells, {kind}", 1, ours, f"{name} dijkstra", theirs)
