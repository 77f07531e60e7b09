"""Files that must survive a kill or a full disk."""

import glob
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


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
