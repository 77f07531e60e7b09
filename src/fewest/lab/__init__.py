"""Comparing heuristics, plots, widgets, the course, and reproducing published tables.

pandas, matplotlib and the widgets are imported on first use.
"""

from fewest.lab.animation import animate
from fewest.lab.benchmarks import benchmark
from fewest.lab.board_plots import plot_board, plot_estimates, plot_histograms
from fewest.lab.checking import check_heuristic
from fewest.lab.comparison import compare
from fewest.lab.course import copy_course, exercise, figure
from fewest.lab.interactive import edit_maze, edit_partition, play, watch
from fewest.lab.mario_plots import plot_game, plot_level
from fewest.lab.maze_plots import plot_maze, plot_wavefront
from fewest.lab.paired_plots import plot_pairs, plot_ratios, plot_weights
from fewest.lab.paper import latex_table, save_figure
from fewest.lab.pictures import plot_puzzle, plot_solution
from fewest.lab.plots import (
    plot_iterations,
    plot_lengths,
    plot_memory,
    plot_nodes,
    plot_series,
    plot_solved,
    plot_times,
)
from fewest.lab.progress_plots import plot_history, plot_learning
from fewest.lab.records import draw, recorded
from fewest.lab.reproduction import reproduce
from fewest.lab.run_file import read_runs
from fewest.lab.statistics import summary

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
