"""The folder in which everything is stored. Each thing in it is a folder that appears and vanishes whole."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path

import platformdirs
import psutil

from srcore.errors import UserError
from srcore.store.connections import released

_NETWORK_TYPES = """
afpfs afs beegfs ceph ceph-fuse cifs davfs gcsfuse glusterfs gpfs gvfsd-fuse lustre nfs nfs4 panfs rclone s3fs
smb3 smbfs sshfs webdav
"""
_LEFTOVER_SECONDS = 86_400
_TRIES, _PAUSE_SECONDS = 25, 0.2


def home() -> Path:
    chosen = os.environ.get("PARETOSCOPE_HOME")
    folder = (
        Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("paretoscope", False)
    )
    if _is_on_a_network(folder):
        raise UserError(
            f"{folder} is on a network file system, where runs could be corrupted. Set PARETOSCOPE_HOME "
            "to a folder on this machine's own disk, and copy there what you have stored."
        )
    return folder


@cache
def _is_on_a_network(folder: Path) -> bool:
    """SQLite's write-ahead log needs shared memory, and the runs' locks must be seen by every process."""
    real = Path(os.path.realpath(folder))
    mounts = [each for each in psutil.disk_partitions(all=True) if real.is_relative_to(each.mountpoint)]
    if not mounts:
        return real.drive.startswith("\\\\")  # a Windows share, which is what a mapped drive resolves to
    # Of two mounts at one place, the later hides the earlier.
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint))
    return mount.fstype.removeprefix("fuse.") in _NETWORK_TYPES.split() or "remote" in mount.opts.split(",")


@contextmanager
def storing(parent: Path, what: str) -> Iterator[None]:
    """Makes the folder, for its owner alone. A write inside that fails is an error that the user can mend."""
    try:
        for folder in home(), parent:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except (OSError, sqlite3.OperationalError) as problem:
        reason = getattr(problem, "strerror", problem)
        raise UserError(
            f"Cannot store {what} in {parent}: {reason}. Set PARETOSCOPE_HOME to use another folder."
        ) from problem


@contextmanager
def drafting(parent: Path, what: str) -> Iterator[Path]:
    """A hidden folder in which to make something. It gets its name last, so that nobody meets half of it."""
    with storing(parent, what), tempfile.TemporaryDirectory(prefix=".new-", dir=parent) as scratch:
        _clear_leftovers(parent)
        draft = Path(scratch, "draft")
        draft.mkdir(mode=0o700)
        yield draft


def move(folder: Path, target: Path) -> None:
    """Windows refuses while a file in it is open, as in a search that is just ending or a virus scanner."""
    for tries_left in reversed(range(_TRIES)):
        try:
            with released(folder):
                folder.rename(target)
            return
        except PermissionError:
            if not tries_left:
                raise
            time.sleep(_PAUSE_SECONDS)


def remove(folder: Path, what: str) -> None:
    try:
        # Moving it aside first makes it vanish at once and whole.
        with tempfile.TemporaryDirectory(prefix=".deleted-", dir=folder.parent) as scratch:
            move(folder, Path(scratch, folder.name))
    except OSError as problem:
        advice = " If a dashboard or another program has it open, close that first."
        raise UserError(
            f"Cannot delete {what}: {problem.strerror}.{advice * isinstance(problem, PermissionError)}"
        ) from problem


def _clear_leftovers(parent: Path) -> None:
    """Those of a process that was killed while it made, imported or deleted something."""
    for path in chain(parent.glob(".new-*"), parent.glob(".deleted-*")):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _LEFTOVER_SECONDS:
                shutil.rmtree(path)
