"""Files that must survive a kill or a full disk."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """Afterwards the file has all the old text or all the new."""
    if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
        path.write_text(text, encoding="utf-8")
        return
    path = path.resolve()
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(partial, path.stat().st_mode if path.exists() else 0o644)
        os.replace(partial, path)
    finally:
        with suppress(OSError):
            os.unlink(partial)
