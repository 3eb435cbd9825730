"""Files that a browser sends. They get made-up names in a temporary folder, and only the latest stay."""

import re
import secrets
import shutil
import tempfile
import threading
from functools import cache
from pathlib import Path
from typing import IO

from srcore.errors import UserError
from srcore.tables.limits import MAX_BYTES

MOST_FILES = 8
MOST_BYTES = 2 * MAX_BYTES
TOO_LARGE = f"The file is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB."

_lock = threading.Lock()
_sizes: dict[Path, int] = {}
"""Of the complete uploads, oldest first."""


def keep(stream: IO[bytes]) -> str:
    """Save a file, and return the key that finds it."""
    with _lock:
        path = Path(_folder().name, secrets.token_hex(16))
    try:
        path.touch(mode=0o600)
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    with _lock:
        _sizes[path] = path.stat().st_size
        while len(_sizes) > MOST_FILES or sum(_sizes.values()) > MOST_BYTES:
            oldest = next(iter(_sizes))
            del _sizes[oldest]
            oldest.unlink(missing_ok=True)
    return path.name


def path_of(key: str) -> Path:
    if re.fullmatch("[0-9a-f]{32}", key) and (path := Path(_folder().name, key)).is_file():
        return path
    raise UserError("The server no longer has this file. Choose it again; your settings stay.")


def discard(key: str) -> None:
    path = path_of(key)
    with _lock:
        _sizes.pop(path, None)
    path.unlink(missing_ok=True)


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    """It lies in the server's scratch folder, and goes with that."""
    return tempfile.TemporaryDirectory(prefix="paretoscope-uploads-")
