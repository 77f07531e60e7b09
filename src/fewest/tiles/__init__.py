"""Sliding-tile puzzles, from 2x2 to 10x10, solved in the fewest moves."""

from fewest.heuristics import best_partition, maximum, pattern_database
from fewest.tiles import tables
from fewest.tiles.board import Board, parse_boards, read_boards
from fewest.tiles.domain import problem
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.heuristics.catalogue import heuristic
from fewest.tiles.heuristics.evaluate import estimate, estimates
from fewest.tiles.ida.breadth_first import all_distances
from fewest.tiles.prediction import predict, predict_average
from fewest.tiles.references.admin import References
from fewest.tiles.result import TileResult
from fewest.tiles.sets import SETS, hard_boards, named_set, published_lengths, random_boards
from fewest.tiles.solver import solve, solve_all

__all__ = [
    "SETS",
    "Board",
    "Heuristic",
    "References",
    "TileResult",
    "all_distances",
    "best_partition",
    "estimate",
    "estimates",
    "hard_boards",
    "heuristic",
    "maximum",
    "named_set",
    "parse_boards",
    "pattern_database",
    "predict",
    "predict_average",
    "problem",
    "published_lengths",
    "random_boards",
    "read_boards",
    "solve",
    "solve_all",
    "tables",
]
