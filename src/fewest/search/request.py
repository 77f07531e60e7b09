"""What a user asks of a search: the options of `solve`, checked once, before there is a puzzle."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fewest.core.errors import InputError, bytes_allowed, nodes_allowed, seconds_allowed, whole_number
from fewest.runtime.cluster import Client, check_client
from fewest.runtime.machine import thread_count
from fewest.search.method import Method
from fewest.search.registry import METHODS, full_name

OPTIONS = tuple(dict.fromkeys(option for method in METHODS.values() for option in method.options))
_IDLE = {"weight": 1, "bpmx": False}  # These ask a method for nothing.


@dataclass(frozen=True)
class Request:
    method: str | Callable[..., Any]  # a name, or a user's own search
    heuristic: Any
    options: dict[str, Any]  # those of OPTIONS that were given
    more: dict[str, Any]  # any others, which only some kinds of puzzle take: see `Instance.more_options`
    time_limit: float
    node_limit: float
    memory_limit: int | None
    threads: int
    threads_each: int  # for one puzzle
    client: Client | None
    compiled: bool
    anytime: bool
    # For a search that is made again:
    is_exact: bool = False  # It runs as Python, in fractions.
    estimates_back: bool = True  # The backward side has a heuristic.

    @classmethod
    def checked(
        cls,
        *,
        method: str | Callable[..., Any] = "auto",
        heuristic: Any = "auto",
        time_limit: float | None = None,
        node_limit: int | None = None,
        memory_limit: int | None = None,
        threads: int | None = None,
        threads_per_board: int | None = None,
        client: Client | None = None,
        compiled: bool = True,
        anytime: bool = False,
        **others: Any,
    ) -> "Request":
        given = {name: value for name, value in others.items() if value is not None}
        options = {name: _checked_option(name, value) for name, value in given.items() if name in OPTIONS}
        if options and callable(method):
            raise InputError(f"A search of your own takes no option {next(iter(options))}.")
        return cls(
            method=full_name(method),
            heuristic="auto" if heuristic is None else heuristic,
            options=options,
            more={name: value for name, value in given.items() if name not in OPTIONS},
            time_limit=seconds_allowed(time_limit),
            node_limit=nodes_allowed(node_limit),
            memory_limit=bytes_allowed(memory_limit),
            threads=thread_count(threads),
            threads_each=thread_count(threads if threads_per_board is None else threads_per_board),
            client=check_client(client),
            compiled=bool(compiled),
            anytime=bool(anytime),
        )

    @property
    def weight(self) -> float:
        return float(self.options.get("weight", 1))

    def options_for(self, method: Method) -> dict[str, Any]:
        """Without those that ask the method for nothing, such as a weight of 1 for IDA*."""
        return {name: value for name, value in self.options.items() if name in method.options or _asks(name, value)}


def _asks(option: str, value: Any) -> bool:
    return option not in _IDLE or value != _IDLE[option]


def _checked_option(name: str, value: Any) -> Any:
    if name in ("width", "batch"):
        return whole_number(f"The {name}", value, 1)
    if name == "weight":
        if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value) >= 1:
            raise InputError(f"The weight must be a number of at least 1, or inf, not {value!r}.")
        return float(value)
    if name in ("reopen", "bpmx", "pruning"):
        if value not in (True, False):
            raise InputError(f"`{name}` is True or False, not {value!r}.")
        return bool(value)
    return value
