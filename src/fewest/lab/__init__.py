"""Comparing heuristics, plots, widgets, the course, and reproducing published tables.

pandas, matplotlib and the widgets are imported on first use.
"""

from fewest.course import copy_course, exercise, figure
from fewest.lab.benchmarks import benchmark
from fewest.lab.checking import check_heuristic
from fewest.lab.comparing.comparison import compare
from fewest.lab.comparing.run_file import read_runs
from fewest.lab.comparing.statistics import summary
from fewest.lab.interactive import edit_maze, edit_partition, play, watch
from fewest.lab.latex import latex_table
from fewest.lab.paper import save_figure
from fewest.lab.plots.animation import animate
from fewest.lab.plots.boards import plot_board, plot_estimates, plot_histograms
from fewest.lab.plots.levels import plot_game, plot_level
from fewest.lab.plots.mazes import plot_maze, plot_wavefront
from fewest.lab.plots.paired import plot_pairs, plot_ratios, plot_weights
from fewest.lab.plots.progress import plot_history, plot_learning
from fewest.lab.plots.puzzles import plot_puzzle, plot_solution
from fewest.lab.plots.runs import (
    plot_iterations,
    plot_lengths,
    plot_memory,
    plot_nodes,
    plot_series,
    plot_solved,
    plot_times,
)
from fewest.lab.records import draw, recorded
from fewest.lab.reproduction import reproduce

__all__ = [
    "animate",
    "benchmark",
    "check_heuristic",
    "compare",
    "copy_course",
    "draw",
    "edit_maze",
    "edit_partition",
    "exercise",
    "figure",
    "latex_table",
    "play",
    "plot_board",
    "plot_estimates",
    "plot_game",
    "plot_histograms",
    "plot_history",
    "plot_iterations",
    "plot_learning",
    "plot_lengths",
    "plot_level",
    "plot_maze",
    "plot_memory",
    "plot_nodes",
    "plot_pairs",
    "plot_puzzle",
    "plot_ratios",
    "plot_series",
    "plot_solution",
    "plot_solved",
    "plot_times",
    "plot_wavefront",
    "plot_weights",
    "read_runs",
    "recorded",
    "reproduce",
    "save_figure",
    "summary",
    "watch",
]
