"""The table cache: arrays that are slow to build, kept on disk.

A file is one line of JSON padded to 512 bytes, then the array's bytes. The checksum covers the name and
the bytes, and is tested at every load, so a damaged table is rebuilt and never searched with.
"""

import json
import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from fewest.runtime import files
from fewest.runtime.jobs import Job
from fewest.runtime.machine import cache_dir

FORMAT = 1
HEADER_BYTES = 512
CHUNK_BYTES = 1 << 22
OUR_NAMES = re.compile(r"(z?pdb|automaton|walking)[_-][a-z_-]*\d[\w-]*")

log = logging.getLogger("fewest")


class Header(NamedTuple):
    format: int
    name: str
    size: int
    checksum: str
    build_seconds: float
    build_threads: int


def folder() -> Path:
    """Each format has its own folder, so that two versions of the package can share a cache."""
    return cache_dir() / f"tables-v{FORMAT}"


def path_of(name: str) -> Path:
    return folder() / f"{name}.table"


def names() -> list[str]:
    """Of fewest's tables, damaged or not. Any other file in the folder is a user's."""
    found = (path.stem for path in folder().glob("*.table"))
    return sorted(name for name in found if OUR_NAMES.fullmatch(name) or header_of(name))


def header_of(name: str) -> Header | None:
    """None if the table is missing or its header is damaged."""
    try:
        with path_of(name).open("rb") as file:
            return _read_header(file, name)
    except (OSError, ValueError, TypeError):
        return None


def fetch(name: str, build: Callable[[], NDArray[Any]], job: Job, into: NDArray[Any] | None = None) -> NDArray[Any]:
    """The table's bytes: from its file, else built and saved. `build` must fill `into`, if that is given."""
    files.remove_unfinished(folder())
    if (table := read(name, job, into)) is not None:
        return table
    with _lock(name, job):
        if (table := read(name, job, into)) is not None:  # another process built it meanwhile
            return table
        if os.path.exists(path_of(name)):
            log.warning("The table %s is damaged; building it again.", name)
        began = time.perf_counter()
        table = build().reshape(-1).view(np.uint8)
        seconds = round(time.perf_counter() - began, 3)
        try:
            _write(name, table, seconds, job)
        except OSError as error:
            log.warning("Cannot save the table %s (%s). Set FEWEST_CACHE_DIR to keep it.", name, error.strerror)
        return table


def read(name: str, job: Job, into: NDArray[Any] | None = None) -> NDArray[Any] | None:
    """The table's bytes; None if its file is missing or damaged."""
    try:
        with path_of(name).open("rb") as file:
            header = _read_header(file, name)
            # Read, not mapped: NumPy's own memory gets huge pages, which make random reads faster.
            table = np.empty(header.size, np.uint8) if into is None else into.view(np.uint8)
            if table.size != header.size:
                return None
            checksum = xxhash.xxh3_64(name.encode())
            for chunk in _chunks(table, job):
                file.readinto(chunk)
                checksum.update(chunk)
    except (OSError, ValueError, TypeError):
        return None
    return table if checksum.hexdigest() == header.checksum else None


def remove(name: str) -> None:
    path_of(name).unlink(missing_ok=True)


def _read_header(file: BinaryIO, name: str) -> Header:
    header = Header(**json.loads(file.read(HEADER_BYTES)))
    if header[:3] != (FORMAT, name, os.fstat(file.fileno()).st_size - HEADER_BYTES):
        raise ValueError("the header does not describe this file")
    return header


def _write(name: str, table: NDArray[Any], build_seconds: float, job: Job) -> None:
    with files.replacing(path_of(name)) as file:
        checksum = xxhash.xxh3_64(name.encode())
        file.seek(HEADER_BYTES)
        for chunk in _chunks(table, job):
            file.write(chunk)
            checksum.update(chunk)
        header = Header(FORMAT, name, table.size, checksum.hexdigest(), build_seconds, job.threads)
        file.seek(0)
        file.write(json.dumps(header._asdict()).encode().ljust(HEADER_BYTES - 1) + b"\n")


def _chunks(table: NDArray[Any], job: Job) -> Iterator[memoryview]:
    for start in range(0, table.size, CHUNK_BYTES):
        job.check()
        yield table[start : start + CHUNK_BYTES].data


@contextmanager
def _lock(name: str, job: Job) -> Iterator[None]:
    import filelock

    lock = filelock.FileLock(path_of(name).with_suffix(".lock"))
    # Where no lock can be made, no table can be saved either; _write says so.
    with job.stage(f"Waiting for another process to build {name}"), suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            job.check()
            with suppress(filelock.Timeout):
                lock.acquire(timeout=0.05)
    try:
        yield
    finally:
        lock.release()
