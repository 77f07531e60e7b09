"""A checked table of distances."""

import itertools
import math
import numbers
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

from fewest.compiler.jit import Array, frozen
from fewest.core.errors import InputError, TooLargeError
from fewest.core.words import counted, quoted

MAX_POINTS = 5000
MAX_DISTANCE = 1e300  # so that a sum stays finite
MatrixLike: TypeAlias = "Matrix | str | Sequence[Any] | Array"


class Matrix:
    """Distances as [from, to]. They may be whole or decimal, and need not be symmetric.

    None, NaN, infinity and a masked entry mean that there is no edge. 0 is a distance. The diagonal is ignored.
    A DataFrame's rows are matched to its columns by their labels.

    Args:
        distances: A square table: lists, an array or a DataFrame.
        labels: A name for each point.
        triangle: For a table in which one half is all 0, or all None or NaN. True makes it symmetric, and False takes
            it as it is.
    """

    values: Array  # int64 if all are whole and fit, else float64; 0 where missing
    missing: Array
    labels: tuple[str, ...] | None

    def __init__(self, distances: Any, *, labels: Iterable[object] | None = None, triangle: bool | None = None) -> None:
        if hasattr(distances, "columns"):
            distances, own_labels = _aligned(distances)
            labels = own_labels if labels is None else labels
        table = _square(distances)
        values, missing = _numbers(table)
        if triangle is not False and (half := _blank_half(table, values, missing)) is not None:
            if triangle is None:
                raise InputError(
                    "One half of this table holds no distance. If it stands for a symmetric table, give "
                    "routes.Matrix(table, triangle=True). To take it as it is, give triangle=False."
                )
            table, values, missing = (np.where(half, part.T, part) for part in (table, values, missing))
        np.fill_diagonal(missing, False)
        np.fill_diagonal(values, 0)
        if (wrong := np.argwhere((values < 0) | (values > MAX_DISTANCE))).size:
            i, j = wrong[0]
            raise InputError(
                f"The distance from point {i} to {j} is {values[i, j]:g}. It must be from 0 to 1e300. "
                "Write inf for a missing edge."
            )
        if values.dtype.kind == "f" and values.max() < 2**63 and np.array_equal(values, np.floor(values)):
            values = values.astype(np.int64)
        self.is_whole = values.dtype.kind == "i" or np.array_equal(values, np.floor(values))
        self._exact = table if self.is_whole and table.dtype.kind in "Ou" else values  # A float rounds past 2^53.
        self.values, self.missing = frozen(values), frozen(missing)
        self.labels = None if labels is None else tuple(map(str, labels))
        if self.labels is not None and len(self.labels) != len(self):
            raise InputError(f"There are {len(self.labels)} labels for {len(self)} points.")

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(np.where(self.missing, np.inf, self.values) if self.missing.any() else self.values, dtype)

    def length(self, stops: Sequence[int]) -> float:
        """Of the route through these points in turn."""
        legs = [self._exact[a, b] if a != b else 0 for a, b in itertools.pairwise(stops)]
        if self.missing[list(stops[:-1]), list(stops[1:])].any():
            return math.inf
        return sum(map(int, legs)) if self.is_whole else float(sum(Decimal(repr(float(leg))) for leg in legs))

    def __repr__(self) -> str:
        return f"<Matrix of {counted(len(self), 'point')}>"


def check_size(points: int) -> None:
    if points > MAX_POINTS:
        raise TooLargeError(f"There are {points:,} points, and the limit is {MAX_POINTS:,}.")


def _blank_half(table: Array, values: Array, missing: Array) -> Array | None:
    """The places of a half that is all 0 or all unknown, where the other half has every distance."""
    below = np.tri(len(values), k=-1, dtype=bool)
    for half in below, below.T:
        if len(values) < 3 or values[half].any() or not values[half.T].all():
            continue
        if not missing[half].any() or np.isnan(table[half].astype(float)).all():
            return half
    return None


def _aligned(frame: Any) -> tuple[Any, list[str] | None]:
    """A DataFrame's distances with its rows in the order of its columns, and its labels if it has any."""
    rows, columns = ([str(label) for label in axis] for axis in (frame.index, frame.columns))
    unlabelled = [str(number) for number in range(len(rows))]
    if rows != columns and sorted(rows) == sorted(columns) and len(set(rows)) == len(rows):
        frame, rows = frame.iloc[[rows.index(label) for label in columns]], columns
    elif rows != columns and unlabelled not in (rows, columns) and len(rows) == len(columns):
        stray = next(row for row, column in zip(rows, columns, strict=True) if row != column)
        raise InputError(f"The rows and the columns must have the same labels, but differ at the row {stray!r}.")
    is_plain = len(set(frame.dtypes)) == 1 and isinstance(frame.dtypes.iloc[0], np.dtype)
    table = frame.to_numpy() if is_plain else frame.astype(object).where(frame.notna(), None).to_numpy()
    return table, next((labels for labels in (columns, rows) if labels != unlabelled), None)


def _square(distances: Any) -> Array:
    if hasattr(distances, "mask") and isinstance(distances, np.ma.MaskedArray):
        distances = np.where(np.ma.getmaskarray(distances), None, distances.data.astype(object))  # type: ignore[call-overload]
    if not hasattr(distances, "__array__"):
        if not isinstance(distances, list | tuple) or not all(hasattr(row, "__len__") for row in distances):
            raise InputError("A matrix is a square table of distances, such as a list of rows.")
        check_size(len(distances))
        for index, row in enumerate(distances):
            if len(row) != len(distances):
                raise InputError(f"There are {len(distances)} rows, but row {index} has {len(row)} distances.")
        distances = np.array([list(row) for row in distances], object)
    table = np.asarray(distances)
    if table.ndim != 2 or table.shape[0] != table.shape[1] or not table.size:
        raise InputError(f"A matrix is a square table with at least one point, not one of shape {table.shape}.")
    check_size(len(table))
    return table


def _numbers(table: Array) -> tuple[Array, Array]:
    """The values, and where they are missing. Whole numbers stay exact beyond the 53 bits of a float."""
    if table.dtype.kind in "iu" and table.max() < 2**63:
        return table.astype(np.int64), np.zeros(table.shape, bool)
    if table.dtype.kind not in "iuf":
        kinds = set(map(type, table.flat)) - {type(None)}
        if stray := [kind for kind in kinds if kind is bool or not issubclass(kind, numbers.Real | Decimal)]:
            value = next(value for value in table.flat if type(value) in stray)
            raise InputError(f"{quoted(str(value))} is not a distance.")
    try:
        floats = table.astype(np.float64)
    except OverflowError:
        raise InputError("A distance is over the limit of 1e300.") from None
    missing = np.isnan(floats) | (floats == np.inf)
    floats[missing] = 0
    if table.dtype == object and 2**53 <= floats.max() < 2**63 and floats.min() >= 0 and not (floats % 1).any():
        return np.where(missing, 0, table).astype(np.int64), missing
    return floats, missing
