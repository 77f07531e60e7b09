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
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import xxhash

from fewest.runtime.files import remove_unfinished, replacing
from fewest.runtime.machine import cache_dir

NEWEST_TESTED_NUMBA = (0, 68)  # pyproject.toml allows no later one.
NUMBA_IS_TESTED = tuple(numba.version_info.short) <= NEWEST_TESTED_NUMBA
UNUSED_SECONDS = 30 * 86_400  # after which another installation's code is removed
CHECKSUM_BYTES = 8
_PACKAGE = Path(__file__).parent.parent
_WITHOUT_KERNELS = {"cli", "course", "lab", "textbook"}
_config_lock = threading.Lock()


def compiled_code_dir() -> Path:
    """The folder that holds the machine code of every installation of the package."""
    return cache_dir() / "compiled"


def keep_on_disk(dispatcher: Any) -> None:
    """Where the cache cannot be written, the kernel is compiled in each process."""
    if NUMBA_IS_TESTED:
        dispatcher._cache = _Cache(dispatcher.py_func)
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

    def __init__(self, function: Any) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self.cache_path = str(_folder())

    def load_overload(self, signature: Any, context: Any) -> Any:
        from numba.core.compiler import CompileResult

        try:
            data = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        if xxhash.xxh3_64_digest(data[CHECKSUM_BYTES:]) != data[:CHECKSUM_BYTES]:
            return None  # Compiling again replaces it.
        return CompileResult._rebuild(context, *pickle.loads(data[CHECKSUM_BYTES:]))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from numba.core.serialize import dumps

        if not compiled.library.has_dynamic_globals:  # Their addresses are this process's.
            data, path = dumps(compiled._reduce()), self._path(signature, compiled.codegen)
            remove_unfinished(path.parent)
            with suppress(OSError), replacing(path) as file:
                file.write(xxhash.xxh3_64_digest(data) + data)

    def flush(self) -> None:
        pass

    def _path(self, signature: Any, codegen: Any) -> Path:
        # A closure's contents are no part of this. `variant` gives each a name instead.
        key = self._name, tuple(signature), codegen.magic_tuple(), numba.config.BOUNDSCHECK
        return Path(
            self.cache_path, f"{self._name.rpartition('.')[2]}-{xxhash.xxh3_128_hexdigest(repr(key).encode())}.nbc"
        )


@functools.cache
def _folder() -> Path:
    """It is named after all the source, and says which installation it belongs to."""
    digest = xxhash.xxh3_64(f"{numba.__version__} {sys.implementation.cache_tag}".encode())
    for path in sorted(_PACKAGE.glob("*/**/*.py")):
        if path.relative_to(_PACKAGE).parts[0] not in _WITHOUT_KERNELS:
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
