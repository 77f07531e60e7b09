"""Coin mazes: collect every coin, then reach the end, in the fewest steps."""

from fewest.mazes.breadth_first import coin_distances, distances_from
from fewest.mazes.domain import problem
from fewest.mazes.generators import random_maze
from fewest.mazes.heuristics import heuristic
from fewest.mazes.maze import Maze, read_maze
from fewest.mazes.result import MazeResult
from fewest.mazes.solver import shortest_steps, solve

__all__ = [
    "Maze",
    "MazeResult",
    "coin_distances",
    "distances_from",
    "heuristic",
    "problem",
    "random_maze",
    "read_maze",
    "shortest_steps",
    "solve",
]
