"""Kernels' machine code on disk: a file for each kernel and signature, behind a checksum.

Numba's own cache would run a file with a flipped bit, miss an edit to a helper in another file, and import the whole
compiler to load anything. But replacing it takes private parts of Numba. So this cache is used only with the versions
that it has been tested on, and any other gets Numba's own, in the same folder.
"""

import functools
import os
import pickle
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
import xxhash

from fewest.runtime.files import remove_unfinished, replacing
from fewest.runtime.machine import cache_dir

NEWEST_TESTED_NUMBA = (0, 68)  # pyproject.toml allows no later one.
NUMBA_IS_TESTED = tuple(numba.version_info.short) <= NEWEST_TESTED_NUMBA
UNUSED_SECONDS = 30 * 86_400  # after which another installation's code is removed
CHECKSUM_BYTES = 8
_PACKAGE = Path(__file__).parent.parent
WITHOUT_KERNELS = {"cli", "course", "lab", "textbook"}
MOST_USERS_FILES = 500  # Each edit of a user's code makes one.
_config_lock, _here = threading.Lock(), threading.local()


class NotCompiled(BaseException):
    """A kernel has no machine code yet, and this thread will not wait for it."""

    def __init__(self, kernel: str) -> None:
        self.kernel = kernel


@contextmanager
def compiling(allowed: bool) -> Iterator[None]:
    """If it is not allowed, a kernel on this thread is loaded from the disk, or raises NotCompiled."""
    before, _here.may_compile = getattr(_here, "may_compile", True), allowed
    try:
        yield
    finally:
        _here.may_compile = before


def compiled_code_dir() -> Path:
    """The folder that holds the machine code of every installation of the package."""
    return cache_dir() / "compiled"


def keep_on_disk(dispatcher: Any, is_current: Callable[[], bool] | None = None) -> None:
    """Where the cache cannot be written, the kernel is compiled in each process.

    For a user's code, `is_current` tells whether the function's name still stands for all that it reads.
    """
    if NUMBA_IS_TESTED:
        dispatcher._cache = _Cache(dispatcher.__wrapped__, is_current)
        return
    if is_current:
        return
    with _config_lock, suppress(OSError, RuntimeError):  # Borrow Numba's setting, so that users' functions keep theirs.
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_folder())
        try:
            _folder().joinpath("installation").touch()  # or else Numba would write beside the source
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = previous


class _Cache:
    """What a Numba dispatcher asks of its cache."""

    def __init__(self, function: Any, is_current: Callable[[], bool] | None) -> None:
        self._name, self._is_current = f"{function.__module__}.{function.__qualname__}", is_current
        self.cache_path = str(_folder())

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context.codegen())
        if (loaded := self._load(path, context)) is None and not getattr(_here, "may_compile", True):
            raise NotCompiled(path.name)
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from numba.core.serialize import dumps

        if compiled.library.has_dynamic_globals:  # Their addresses are this process's.
            return
        if self._is_current and not self._is_current():  # A user may edit while the compiler works.
            return
        path = self._path(signature, compiled.codegen)
        remove_unfinished(path.parent)
        with suppress(OSError, pickle.PicklingError, TypeError):
            data = dumps(compiled._reduce())
            with replacing(path) as file:
                file.write(xxhash.xxh3_64_digest(data) + data)
            for old in sorted(path.parent.glob("users-*.nbc"), key=os.path.getmtime)[:-MOST_USERS_FILES]:
                old.unlink()

    def flush(self) -> None:
        pass

    def _load(self, path: Path, context: Any) -> Any:
        from numba.core.compiler import CompileResult
        from numba.core.runtime import rtsys

        try:
            data = path.read_bytes()
        except OSError:
            return None
        if xxhash.xxh3_64_digest(data[CHECKSUM_BYTES:]) != data[:CHECKSUM_BYTES]:
            return None  # Compiling again replaces it.
        if self._is_current or b"NRT_" in data:  # It may allocate.
            rtsys.initialize(context)
        try:
            return CompileResult._rebuild(context, *pickle.loads(data[CHECKSUM_BYTES:]))
        except (ImportError, AttributeError, KeyError):  # It names a user's module or class that this process lacks.
            return None

    def _path(self, signature: Any, codegen: Any) -> Path:
        # A closure's contents are no part of this. `variant` gives each a name instead.
        arguments = list(map(in_full, getattr(signature, "args", signature)))
        key = self._name, arguments, codegen.magic_tuple(), numba.config.BOUNDSCHECK
        name = ("users-" if self._is_current else "") + self._name.rpartition(".")[2]
        return Path(self.cache_path, f"{name}-{xxhash.xxh3_128_hexdigest(repr(key).encode())}.nbc")


def in_full(kind: Any) -> object:
    """A type's own name leaves out the fields of a named tuple, and the members of an enum."""
    members = getattr(getattr(kind, "instance_class", None), "__members__", ())
    parts = list(map(in_full, kind.types)) if isinstance(kind, numba.types.BaseTuple) else ()
    return str(kind), getattr(kind, "fields", ()) if parts else (), repr(members), parts


@functools.cache
def _folder() -> Path:
    """It is named after all the source, and says which installation it belongs to."""
    digest = xxhash.xxh3_64(f"{numba.__version__} {np.__version__} {sys.implementation.cache_tag}".encode())
    for path in sorted(_PACKAGE.glob("*/**/*.py")):
        if path.relative_to(_PACKAGE).parts[0] not in WITHOUT_KERNELS:
            digest.update(path.read_bytes())
    folder, installation = (
        compiled_code_dir() / digest.hexdigest(),
        f"{sys.prefix}\n{_PACKAGE}".encode(errors="replace"),
    )
    with suppress(OSError):
        if not folder.joinpath("installation").exists():
            folder.mkdir(parents=True, exist_ok=True)
            folder.joinpath("installation").write_bytes(installation)
            _remove_old_versions(folder, installation)
        folder.joinpath("installation").touch()
    return folder


def _remove_old_versions(current: Path, installation: bytes) -> None:
    for other in current.parent.iterdir():
        mark = other / "installation"
        is_in_use = (
            mark.is_file() and mark.read_bytes() != installation and time.time() - mark.stat().st_mtime < UNUSED_SECONDS
        )
        if other != current and not is_in_use:
            _remove_code(other)


def remove_all_code() -> None:
    for folder in compiled_code_dir().glob("*"):
        _remove_code(folder)


def _remove_code(folder: Path) -> None:
    """The cache may be in a user's folder. So only machine code goes, and only from a folder that `_folder` named."""
    if folder.is_symlink() or not re.fullmatch("[0-9a-f]{16}", folder.name):
        return
    for place, _, names in os.walk(folder, topdown=False):
        remove_unfinished(Path(place))
        with suppress(OSError):
            for name in names:
                if name.endswith((".nbc", ".nbi")) or Path(place, name) == folder / "installation":
                    Path(place, name).unlink()
            os.rmdir(place)  # if nothing else is in it
