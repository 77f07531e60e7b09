"""Korf and Felner's 50 24-puzzles, easiest first, as `fewest solve` proves them; and what each lever gives."""

import time
from collections.abc import Iterator

from tqdm import tqdm

from fewest import tiles
from fewest.lab.benchmarks.timing import Row, require_equal
from fewest.runtime.machine import thread_count
from fewest.tiles.sets import published_nodes

SET, DEFAULT = "korf-felner50", "zpdb-6-6-6-6"
# Korf and Felner's partition, and the one from Clausecker's catalogue that adds the most to it.
TWO_PARTITIONS = f"max({DEFAULT},zpdb(1 2 5 6 10 15/3 4 7 8 9 14/11 12 13 16 17 18/19 20 21 22 23 24))"
SAMPLES = 1000
BUDGET_SECONDS = 7200.0
SCALED_BY = 10  # the latest proofs, as the gain from both ends grows with the board's difficulty


def _easiest_first(label: str) -> Iterator[tuple[int, tiles.Board, int, int]]:
    """Each board's number, the board, its published length, and the published nodes."""
    boards = zip(range(1, 51), tiles.named_set(SET), tiles.published_lengths(SET), published_nodes(SET), strict=True)
    yield from tqdm(sorted(boards, key=lambda board: board[3]), label, leave=False, disable=None)


def measure() -> Iterator[Row]:
    """A board whose proof would pass the budget gets an estimate instead, in columns of its own."""
    proved, seconds_left = list[tuple[int, Row]](), BUDGET_SECONDS
    for number, board, length, nodes in _easiest_first("Proving"):
        sampled = _sampled(board, DEFAULT, length - 2)
        row = _estimate(sampled, proved[-SCALED_BY:])
        if not row or row["estimated_seconds"] <= seconds_left:
            row = _prove(board, length)
            proved.append((sampled, row))
            seconds_left -= row["seconds_with_tables"]
        yield {"board": number, "length": length, "published_generated": nodes} | row


def _prove(board: tiles.Board, length: int) -> Row:
    began = time.perf_counter()
    result = tiles.solve(board, progress=False)
    whole_call = time.perf_counter() - began
    require_equal("Korf and Felner", (result.length, board.after(result.moves or "")), (length, board.goal))
    return {
        "status": result.status,
        "method": result.method,
        "threads": thread_count(),
        "seconds": result.seconds,
        "seconds_with_tables": whole_call,
        "our_expanded": result.expanded,
        "our_generated": result.generated,
        "proof_expanded": sum(step.expanded for step in result.iterations if step.bound == length - 2),
        "last_iteration_expanded": sum(step.expanded for step in result.iterations if step.bound == length),
    }


def _estimate(sampled: int, proved: list[tuple[int, Row]]) -> Row:
    """Sampling sees only the search from one end. Boards that were both sampled and proved give the scale."""
    if not proved:
        return {}
    scale = sampled / sum(nodes for nodes, _ in proved)
    return {
        "status": "estimated by sampling",
        "estimated_seconds": scale * sum(row["seconds"] for _, row in proved),
        "estimated_generated": round(scale * sum(row["our_generated"] for _, row in proved)),
    }


def _sampled(board: tiles.Board, heuristic: str, bound: int, reductions: str = "all") -> int:
    nodes = tiles.predict(board, heuristic, [bound], reductions=reductions, samples=SAMPLES, progress=False)
    return round(nodes[bound])


def sample_levers() -> Iterator[Row]:
    """The nodes that IDA* from one end would expand, by sampling. The *proof* is the iteration before the last."""
    for number, board, length, _ in _easiest_first("Sampling"):
        backward = tiles.Board(board.goal.tiles, goal=board)
        searches = {
            "proof": (board, DEFAULT, length - 2, "all"),
            "whole_last_iteration": (board, DEFAULT, length, "all"),
            "proof_backward": (backward, DEFAULT, length - 2, "all"),
            "proof_with_two_partitions": (board, TWO_PARTITIONS, length - 2, "all"),
            "proof_without_automaton": (board, DEFAULT, length - 2, "none"),
        }
        yield {"board": number} | {f"sampled_{name}": _sampled(*search) for name, search in searches.items()}
