"""Turning a run's unreadable files into a message."""

import sqlite3
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from srcore.errors import UserError

SYMPTOMS = (
    OSError,
    EOFError,
    sqlite3.Error,
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    StopIteration,
)


@dataclass(frozen=True)
class Unreadable:
    """A run or an ensemble that is damaged, or in a newer format."""

    id: str
    message: str


@contextmanager
def reported(folder: Path, kind: str = "run") -> Iterator[None]:
    try:
        yield
    except SYMPTOMS as problem:
        if not folder.exists():
            raise UserError(f"The {kind} {folder.name} has been deleted.") from problem
        if getattr(problem, "sqlite_errorcode", None) in (sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_FULL):
            raise UserError(
                f"The disk is so full that the {kind} {folder.name} cannot be opened. It is whole: make room."
            ) from problem
        raise UserError(f"The {kind} {folder.name} is damaged and cannot be read: {problem}") from problem
