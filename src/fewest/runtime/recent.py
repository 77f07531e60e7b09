"""A small cache for things that are slow to prepare and large to keep."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from fewest.runtime.jobs import Job
from fewest.runtime.machine import table_sizes

T = TypeVar("T")


class Recent(Generic[T]):
    """Keeps the latest values within a budget of bytes. Threads that want one key prepare it once."""

    def __init__(self, most_bytes: int, most_values: int = 32) -> None:
        self._most_bytes, self._most_values = most_bytes, most_values
        self._values = OrderedDict[Hashable, tuple[T, dict[int, int]]]()
        self._locks = weakref.WeakValueDictionary[Hashable, threading.Lock]()
        self._guard = threading.Lock()

    def get(self, key: Hashable, prepare: Callable[[], T], arrays: Callable[[T], object], job: Job) -> T:
        """`arrays(value)` gives the nested tuples of arrays that the value holds on to."""
        with self._guard:
            lock = self._locks.setdefault(key, threading.Lock())
        with job.holding(lock):
            entry = self._values.get(key)
            if entry is None:
                value = prepare()
                entry = value, table_sizes(arrays(value))
            with self._guard:
                self._values[key] = entry
                self._values.move_to_end(key)
                while len(self._values) > self._most_values or (len(self._values) > 1 and self._too_large()):
                    self._values.popitem(last=False)
            return entry[0]

    def peek(self, key: Hashable) -> T | None:
        """The value, if it is ready."""
        entry = self._values.get(key)
        return None if entry is None else entry[0]

    def clear(self) -> None:
        with self._guard:
            self._values.clear()

    def _too_large(self) -> bool:
        shared = {array: size for _, sizes in self._values.values() for array, size in sizes.items()}
        return sum(shared.values()) > self._most_bytes
