"""From what the browser says about a file to its table. The browser never names a path."""

import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from srcore.errors import UserError
from srcore.tables.reading import read_table
from srcore.tables.table import Reading, Table

from .. import uploads
from ..preset import current_preset

_lock = threading.Lock()


def path_of(source: Mapping[str, Any] | None) -> Path:
    if source and source["key"] is not None:
        return uploads.path_of(str(source["key"]))
    if source and (preset := current_preset()):
        return preset.file
    raise UserError("Choose a file or an example first.")


def table_of(source: Mapping[str, Any] | None, reading: Reading) -> Table:
    path = path_of(source)
    # The lock makes callbacks that want the same large file wait for one reading of it.
    with _lock:
        return _read(path, path.stat().st_mtime_ns if path.exists() else None, reading)


def opened_table(opened: Mapping[str, Any]) -> Table:
    return table_of(opened["source"], Reading.from_json(opened["reading"]))


@lru_cache(maxsize=2)
def _read(path: Path, modified: int | None, reading: Reading) -> Table:
    return read_table(path, reading)
