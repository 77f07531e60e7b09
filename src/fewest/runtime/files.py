"""Files that must survive a kill or a full disk, and folders in which a user's own files must stay as they are."""

import glob
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import xxhash

from fewest.core.errors import InputError
from fewest.runtime.machine import data_dir

FORMAT = 1
MOST_VERSIONS = 20  # of one file, which may come back from a backup or from git
_in_memory: dict[Path, dict[str, list[str]]] = {}  # for where the data folder cannot be written


def write_whole(path: Path, content: str | bytes) -> None:
    """Afterwards the file has all the old content or all the new."""
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
        path.write_bytes(data)
        return
    remove_unfinished((path := path.resolve()).parent, glob.escape(path.name))
    with replacing(path) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of this one when it is complete."""
    # Not `tempfile`: on Windows it retries almost for ever in a folder that it may not write.
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            with suppress(FileNotFoundError):
                partial.chmod(path.stat().st_mode)
            yield file
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def remove_unfinished(folder: Path, names: str = "*") -> None:
    """Delete what killed processes left half written."""
    with suppress(OSError):
        for partial in folder.glob(f".{names}.*.partial"):
            import psutil

            writer, _, thread = partial.name.split(".")[-2].partition("-")
            if writer.isdecimal() and thread.isdecimal() and not psutil.pid_exists(int(writer)):
                partial.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, seconds: float, stays: bool = False) -> Iterator[None]:
    """Keep fewest's other processes and threads from a file, or raise TimeoutError after so many seconds.

    The lock is a hidden file beside it, which `stays` if it will soon be taken again.
    """
    import filelock

    lock = (whole := path.resolve()).with_name(f".{whole.name}.lock")
    with filelock.FileLock(lock, thread_local=False).acquire(timeout=seconds, poll_interval=0.002):
        try:
            yield
        finally:
            with suppress(OSError):
                if not stays:
                    lock.unlink()


def not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} is in the way, and fewest cannot tell that it wrote it as it is now. "
        "It was left alone. Move it, or choose another place."
    )


class Folder:
    """The data folder keeps a list of the files that were written into it, with their checksums."""

    def __init__(self, path: Path, is_recorded: Callable[[Path], bool] = lambda file: False) -> None:
        """A folder from another machine has no list. `is_recorded` tells whether a record in it vouches for a file."""
        self.path, self._is_recorded = path, is_recorded
        self._list = data_dir() / f"written-v{FORMAT}" / f"{_checksum(os.fsencode(path.resolve()))}.json"

    def require_free(self, *names: str) -> None:
        """Call it before the work too, so that a refusal wastes none."""
        listed = self._listed()
        for name in names:
            if (file := self.path / name).exists():
                is_ours = file.is_file() and (
                    _checksum(file.read_bytes()) in listed[name] if name in listed else self._is_recorded(file)
                )
                if not is_ours:
                    raise not_ours(file)

    def write(self, name: str, content: str | bytes) -> None:
        self.require_free(name)
        file, data = self.path / name, content.encode() if isinstance(content, str) else content
        # The list comes first, as a kill may come between the two writes.
        new = [data, file.read_bytes()] if file.exists() else [data]
        listed = self._listed()
        listed[name] = list(dict.fromkeys([*map(_checksum, new), *listed.get(name, ())]))[:MOST_VERSIONS]
        _in_memory[self._list] = listed
        with suppress(OSError):
            self._list.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self._list, json.dumps(listed))
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, data)

    def remove(self, name: str) -> None:
        self.require_free(name)
        (self.path / name).unlink(missing_ok=True)

    def _listed(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads(self._list.read_bytes()))
        except (OSError, ValueError, TypeError):
            return _in_memory.get(self._list, {})


def write_signed(path: Path, text: str, comment: str = "# {}") -> None:
    """For a single file whose format has comments. It replaces only a file that is as it was signed."""
    if path.is_file():
        old = path.read_bytes()
        body = old[: old.rfind(b"\n", 0, -1) + 1]
        if old not in (b"", text.encode(), signed(body, comment)):
            raise not_ours(path)
    write_whole(path, signed(text.encode(), comment))


def signed(data: bytes, comment: str) -> bytes:
    """With a last line that is the checksum of the rest."""
    data = data.removesuffix(b"\n") + b"\n"
    return data + comment.format(f"Made by fewest: {_checksum(data)}").encode() + b"\n"


def _checksum(data: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(data)
