"""Random choices that follow from a seed and a state alone, so that they repeat in any order and on any thread."""

import random
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fewest.compiler.jit import Array, helper
from fewest.core.errors import whole_number

DRAWS = 1 << 32
_generators_lock = threading.RLock()


def check_seed(seed: object) -> int:
    return whole_number("The seed", seed) % DRAWS


@helper
def draw(state: Array, seed: int) -> int:
    """A number below DRAWS."""
    mixed = _stirred(seed + 1)
    for entry in state:
        mixed = _stirred(mixed + entry.item())
    return _stirred(mixed)


def draw_for_any(state: Array, seed: int) -> int:
    """As `draw`, also for a state that holds a Python object."""
    return draw(np.array([zlib.crc32(repr(state[0]).encode())]) if state.dtype.hasobject else state, seed)


@contextmanager
def generators_seeded(number: int) -> Iterator[None]:
    """Seed `np.random` and `random`, both as Numba does, and afterwards put them back as they were."""
    with _generators_lock:
        numpys, pythons = np.random.get_state(), random.getstate()
        np.random.seed(number)
        random.setstate((3, (*np.random.get_state()[1].tolist(), 624), None))  # type: ignore[index]
        try:
            yield
        finally:
            np.random.set_state(numpys)
            random.setstate(pythons)


@helper
def _stirred(number: int) -> int:
    number = (number & DRAWS - 1) * 0x2C1B3C6D & DRAWS - 1
    return number ^ number >> 15
