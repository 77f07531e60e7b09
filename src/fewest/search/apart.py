"""Puzzles that are solved at the same time may have one object of a user's class. This keeps their threads apart."""

import copy
import dataclasses
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from fewest.compiler.copies import Copier
from fewest.runtime.jobs import Job
from fewest.search.instance import Instance
from fewest.search.planning import Request
from fewest.search.sources import Described

_this_thread = threading.local()  # A thread ends with its job, and so do its copies.
_one_at_a_time = threading.Lock()


@contextmanager
def for_this_thread(instance: Instance, request: Request, job: Job, threads: int) -> Iterator[tuple[Instance, Request]]:
    """With copies of the user's objects. If those would be too large, it waits for its turn with the originals."""
    if own := _copies(instance, request, threads):
        yield own
    else:
        with job.holding(_one_at_a_time):
            yield instance, request


def _copies(instance: Instance, request: Request, threads: int) -> tuple[Instance, Request] | None:
    """A thread keeps its copies for the next puzzle, until they are too many."""
    if copier := vars(_this_thread).get("copier"):
        with suppress(MemoryError):
            return _copied_by(copier, instance, request)
    _this_thread.copier = Copier(threads)
    with suppress(MemoryError):
        return _copied_by(_this_thread.copier, instance, request)
    return None


def _copied_by(copier: Copier, instance: Instance, request: Request) -> tuple[Instance, Request]:
    def copied(source: Any) -> Any:
        return source.with_parts(copied) if isinstance(source, Described) else copier.of(source)

    given: dict[str, Any] = {"default_heuristic": instance.default_heuristic}
    if instance.has_users_rules():
        given["domain"] = instance.domain
    if changes := {name: new for name, old in given.items() if (new := copied(old)) is not old}:
        instance = copy.copy(instance)
        vars(instance).update(changes)
    options = {name: copied(value) if name == "guide" else value for name, value in request.options.items()}
    return instance, dataclasses.replace(request, heuristic=copied(request.heuristic), options=options)
