"""Widgets for JupyterLab. Each has a Python side, which searches, and a script beside it, which draws."""

from fewest.lab.widgets.game import Game
from fewest.lab.widgets.maze_editor import MazeEditor
from fewest.lab.widgets.partition_editor import PartitionEditor
from fewest.lab.widgets.stepper import Stepper

__all__ = ["Game", "MazeEditor", "PartitionEditor", "Stepper"]
