"""A cell of a maze or a grid, as users give one."""

import numbers
import re
from typing import Any

import numpy as np

from fewest.core.errors import InputError

Cell = tuple[int, int]  # row and column


def checked_cell(cell: Any, role: str, shape: tuple[int, ...], what: str = "maze") -> Cell:
    pair = cell.tolist() if isinstance(cell, np.ndarray) else cell
    if isinstance(cell, str) and (match := re.fullmatch(r"[\s(\[]*(-?\d{1,18})[\s,;]+(-?\d{1,18})[\s)\]]*", cell)):
        pair = (int(match[1]), int(match[2]))
    if not isinstance(pair, tuple | list) or [isinstance(n, numbers.Integral) for n in pair] != [True, True]:
        others = ", 'any' or 'start'" if role == "end" else ""
        raise InputError(f"The {role} must be a row and a column, such as 2,3{others}; not {cell!r}.")
    row, column = map(int, pair)
    if not (0 <= row < shape[0] and 0 <= column < shape[1]):
        raise InputError(f"The {role} {row, column} is outside the {shape[0]}x{shape[1]} {what}. Count from 0.")
    return row, column
