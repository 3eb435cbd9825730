"""The server's temporary folder. It holds uploaded tables, so it must go however the server ends."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from srcore.store import lock

_PREFIX, _LOCK, _FILES = "paretoscope-server-", "lock", "files"
_REMOVE_AT_END_OF_INPUT = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], True)"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Only this user can enter it. While it lasts, all of this process's temporary files go there."""
    _clear_abandoned()
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX) as folder,
        _removed_if_killed(folder),
        lock.held(Path(folder, _LOCK)),
    ):
        files = Path(folder, _FILES)
        files.mkdir(mode=0o700)
        usual, tempfile.tempdir = tempfile.tempdir, str(files)
        try:
            yield files
        finally:
            tempfile.tempdir = usual


@contextmanager
def _removed_if_killed(folder: str) -> Iterator[None]:
    """By a small process, apart from the terminal, whose input the system closes when this one dies."""
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _REMOVE_AT_END_OF_INPUT, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def _clear_abandoned() -> None:
    """A power cut ends the watcher too. A server holds its lock from before it has any files."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError, sqlite3.Error):
            is_ours = os.name != "posix" or folder.lstat().st_uid == os.geteuid()
            if is_ours and (folder / _FILES).exists() and not lock.is_held(folder / _LOCK):
                shutil.rmtree(folder)
