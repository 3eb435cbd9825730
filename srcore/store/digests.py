"""What a list has worked out about a run, kept for as long as the run's files do not change.

Opening a run takes milliseconds, and asking whether it has changed takes microseconds.
"""

import json
import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from srcore.store import damage
from srcore.store.home import home
from srcore.store.run import Run
from srcore.store.state import State
from srcore.store.system import System, is_system, opened

Stamp = tuple[tuple[int, int], ...]
_FILES = ("run.json", "results/cache.db", "results/cache.db-wal", "user/cache.db", "user/cache.db-wal")
_CLOCK_STEP_NS = 2 * 10**9


def stamp(folder: Path) -> Stamp:
    """Every write to a run changes it."""
    members = sorted(folder.glob(f"{folder.name}_*")) if is_system(folder) else ()
    return tuple(file_stamp(f"{each}/{name}") for each in (folder, *members) for name in _FILES)


def file_stamp(path: str) -> tuple[int, int]:
    """An empty file is as good as none: SQLite makes an empty journal for a mere reader."""
    with suppress(OSError):
        if (status := os.stat(path)).st_size:  # noqa: PTH116  making a Path takes longer than this
            return status.st_mtime_ns, status.st_size
    return 0, 0


def is_settled(stamp: Stamp) -> bool:
    """A file system's clock moves in steps, so a stamp that is too fresh might outlast the next write."""
    return time.time_ns() - max(stamp)[0] > _CLOCK_STEP_NS


def digest(folder: Path, make: Callable[[Run | System], Any]) -> Any:
    """What `make` says of a run, as JSON would give it back. It is asked anew after an upgrade."""
    before = stamp(folder)
    key = repr((before, file_stamp(make.__code__.co_filename)))
    path = _place(folder.name) / f"{make.__name__}.json"
    with suppress(*damage.SYMPTOMS):
        if (stored := json.loads(path.read_bytes()))["key"] == key:
            return stored["digest"]
    with closing(opened(folder)) as run, damage.reported(folder):
        text = json.dumps({"key": key, "digest": make(run)})
        # A live run's process can die without a write.
        lasts = (
            is_settled(before)
            and not (run.summary().state if is_system(folder) else State.read(run.results)).live
        )
    if lasts:
        with suppress(OSError):  # a full disk only costs time
            for each in path.parent.parent, path.parent:
                each.mkdir(mode=0o700, exist_ok=True)
            (draft := path.with_suffix(f".{secrets.token_hex(4)}")).write_text(text)
            draft.replace(path)
    return json.loads(text)["digest"]


def forget(id: str) -> None:
    for place in (_place(id), *_place(id).parent.glob(f"{id}_*")):
        shutil.rmtree(place, ignore_errors=True)


def _place(id: str) -> Path:
    return home() / "digests" / id
