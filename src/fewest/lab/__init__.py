"""Comparing heuristics, plotting the runs, and reproducing published tables.

pandas and matplotlib are imported on first use.
"""

from fewest.lab.comparison import compare, summary
from fewest.lab.plots import plot_iterations, plot_nodes, plot_times
from fewest.lab.reproduction import draw, recorded, reproduce

__all__ = [
    "compare",
    "draw",
    "plot_iterations",
    "plot_nodes",
    "plot_times",
    "recorded",
    "reproduce",
    "summary",
]
