"""Comparing heuristics, plotting the runs, and reproducing published tables.

pandas and matplotlib are imported on first use.
"""

from fewest.lab.benchmarks import benchmark
from fewest.lab.comparison import compare, summary
from fewest.lab.maze_plots import plot_maze, plot_wavefront
from fewest.lab.plots import plot_iterations, plot_nodes, plot_times
from fewest.lab.reproduction import draw, recorded, reproduce

__all__ = [
    "benchmark",
    "compare",
    "draw",
    "plot_iterations",
    "plot_maze",
    "plot_nodes",
    "plot_times",
    "plot_wavefront",
    "recorded",
    "reproduce",
    "summary",
]
