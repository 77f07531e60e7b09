"""Functions of Python's, as a user's compiled search gets them. Numba's own refuse more, or give another order."""

from typing import Any

import numba

from fewest.compiler import closures


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def heappush(heap: Any, item: Any) -> None:
    """From `append`, Numba learns what an empty heap will hold, and that one which began with 0 will hold decimals."""
    heap.append(item)
    _rise(heap)


@numba.njit(**closures.INNER)  # type: ignore[untyped-decorator]
def _rise(heap: Any) -> None:
    item, hole = heap[-1], len(heap) - 1
    while hole and item < heap[hole - 1 >> 1]:
        heap[hole], hole = heap[hole - 1 >> 1], hole - 1 >> 1
    heap[hole] = item


@numba.njit(**closures.INNER)  # type: ignore[untyped-decorator]
def stable_sorted(items: Any, key: Any = None, reverse: bool = False) -> Any:
    """Ties keep their order."""
    listed = list(items)
    if key is None:
        return sorted(listed, reverse=reverse)
    sign = -1 if reverse else 1
    order = sorted([(key(listed[place]), sign * place) for place in range(len(listed))], reverse=reverse)
    return [listed[sign * place] for _, place in order]
