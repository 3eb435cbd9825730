"""What a list has worked out about a run, kept for as long as the run's files do not change.

Opening a run takes milliseconds, and asking whether it has changed takes microseconds.
"""

import os
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from srcore.store import damage
from srcore.store.run import Run
from srcore.store.state import State
from srcore.store.system import System, is_system, opened

Stamp = tuple[tuple[int, int], ...]
_FILES = ("run.json", "results/cache.db", "results/cache.db-wal", "user/cache.db", "user/cache.db-wal")
_CLOCK_STEP_NS = 2 * 10**9
_LOOKS, _LOOK_SECONDS = 5, 0.003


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


def digest(folder: Path, make: Callable[[Run | System], str]) -> str:
    """What `make` says of a run. It is kept in the run's folder, and asked anew after an upgrade."""
    before, path = stamp(folder), folder / "digests" / make.__name__
    key = repr((before, file_stamp(make.__code__.co_filename))).encode()
    with suppress(*damage.SYMPTOMS):
        heading, _, text = path.read_bytes().partition(b"\n")
        if heading == _heading(key, text):
            return text.decode()
    lasts = _is_past(before, path.parent)
    with closing(opened(folder)) as run, damage.reported(folder):
        text = make(run).encode()
        # A live run's process can die without a write.
        lasts &= not (run.summary().state if is_system(folder) else State.read(run.results)).live
    if lasts:
        with suppress(OSError):  # a full disk only costs time
            path.write_bytes(_heading(key, text) + b"\n" + text)
    return text.decode()


def _heading(key: bytes, text: bytes) -> bytes:
    """With a checksum, so that half a file is as good as none."""
    return b"%s %d" % (key, zlib.crc32(text))


def _is_past(stamp: Stamp, place: Path) -> bool:
    """Whether the file system's clock has moved on, so that any further write will change the stamp."""
    with suppress(OSError):
        place.mkdir(mode=0o700, exist_ok=True)
        for _ in range(_LOOKS):
            os.utime(place)
            if place.stat().st_mtime_ns > max(stamp)[0]:
                return True
            time.sleep(_LOOK_SECONDS)
    return False
