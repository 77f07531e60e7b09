"""The 15-puzzle solver beside a C solver, another package, and the limit that memory sets."""

import functools
import logging
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import numba
import numpy as np

from fewest import tiles
from fewest.compiler.intrinsics import prefetch, scratch, u64
from fewest.compiler.jit import Array, on_huge_pages
from fewest.core.errors import FewestError
from fewest.lab.benchmarks.timing import Row, beside, peer, require_equal, timed
from fewest.runtime import jobs
from fewest.runtime.machine import thread_count

HEURISTIC, TABLE_BYTES, READS_PER_NODE = "zpdb-7-8", 196 * 10**6, 2
IN_FLIGHT, READS = 256, 1 << 25
EASY_MOVES = 30  # slidingpuzzle needs minutes for a random board

log = logging.getLogger("fewest")


def measure() -> Iterator[Row]:
    sets = {
        "5,000 random boards": tiles.random_boards(5000, seed=1),
        "200 hard boards": tiles.hard_boards(200, seed=1),
        "the six slow boards": tiles.named_set("six-boards"),
    }
    counts = sorted({*(2**power for power in range(thread_count().bit_length())), thread_count()})
    limits = {threads: _reads_a_second(threads) / READS_PER_NODE / 1e6 for threads in counts}
    with tempfile.TemporaryDirectory() as folder:
        program = _compile_baseline(Path(folder))
        for task, boards in sets.items():
            lengths, theirs = _baseline(program, boards) if program else (None, np.nan)
            for threads in counts:
                ours, results = timed(functools.partial(tiles.solve_all, boards, heuristic=HEURISTIC, threads=threads))
                found = [result.length for result in results]
                require_equal("The C baseline", found, lengths or found)
                rate = sum(result.generated for result in results) / ours / 1e6
                row = beside(task, threads, ours, "C baseline" if program else "", theirs)
                whole = _command_seconds(boards, threads, Path(folder))
                row |= {"command_seconds": whole, "command_times_faster": theirs / whole}
                yield row | {"million_nodes_a_second": rate, "memory_allows": limits[threads]}
    yield from _beside_slidingpuzzle(sets["5,000 random boards"][:10])


def _as_lines(boards: list[tiles.Board]) -> str:
    return "".join(" ".join(map(str, board.tiles)) + "\n" for board in boards)


def _command_seconds(boards: list[tiles.Board], threads: int, folder: Path) -> float:
    """What a user waits for `fewest solve`: starting, loading the tables, reading, solving and printing."""
    (folder / "boards.txt").write_text(_as_lines(boards))
    command = [sys.executable, "-m", "fewest", "solve", str(folder / "boards.txt"), "--threads", str(threads), "--json"]
    return timed(lambda: subprocess.run(command, capture_output=True, check=True))[0]


def _beside_slidingpuzzle(boards: list[tiles.Board]) -> Iterator[Row]:
    rival, name = peer("slidingpuzzle", "slidingpuzzle", "pip install --no-deps slidingpuzzle")
    if rival:
        easy = [result.boards()[-1 - EASY_MOVES] for result in tiles.solve_all(boards, heuristic=HEURISTIC, threads=1)]
        theirs, lengths = timed(lambda: [len(rival.search(np.array(b.rows), "a*").solution) for b in easy], repeats=1)
        ours, results = timed(lambda: tiles.solve_all(easy, heuristic=HEURISTIC, threads=1))
        require_equal(name, [result.length for result in results], lengths)
        yield beside(f"{len(easy)} boards of {EASY_MOVES} moves", 1, ours, name, theirs)


def _compile_baseline(folder: Path) -> Path | None:
    if compiler := shutil.which("cc"):
        with resources.as_file(resources.files(__package__) / "baseline.c") as source:
            command = [compiler, "-O3", "-march=native", "-o", str(folder / "baseline"), str(source)]
            if subprocess.run(command, check=False).returncode == 0:
                return folder / "baseline"
    log.warning("The C baseline is left out of the benchmark. It needs a C compiler, as `cc`.")
    return None


def _baseline(program: Path, boards: list[tiles.Board]) -> tuple[list[int], float]:
    """Its lengths, and its search time by its own clock, which leaves out building and loading its table."""
    log.warning("Running the C baseline on %d boards, which can take a minute or two.", len(boards))
    done = subprocess.run(
        [program, program.with_name("table")], input=_as_lines(boards), capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise FewestError(f"The C baseline failed: {done.stderr.strip() or done.returncode}")
    rows = [line.split() for line in done.stdout.splitlines()]
    return [int(row[0]) for row in rows], sum(float(row[4]) for row in rows)


def _reads_a_second(threads: int) -> float:
    """Random bytes from a table as large as ours, with many reads in flight."""
    table, read = on_huge_pages(TABLE_BYTES, np.uint8), numba.njit(nogil=True)(_read_at_random)
    table[:] = 1

    def work(job: jobs.Job) -> None:
        job.share(range(threads), lambda seed: read(table, seed))

    return threads * READS / timed(lambda: jobs.run(work, threads=threads, progress=False), repeats=5)[0]


def _read_at_random(table: Array, state: int) -> int:
    places, total = scratch(IN_FLIGHT, np.int64), 0
    for _ in range(READS // IN_FLIGHT):
        for i in range(IN_FLIGHT):
            state = state * 6364136223846793005 + 1442695040888963407
            places[i] = (state >> 32 & 0xFFFFFFFF) * table.size >> 32
            prefetch(table, places[i])
        for i in range(IN_FLIGHT):
            total += table[u64(places[i])]
    return total
