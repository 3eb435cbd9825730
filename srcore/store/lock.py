"""Who drives a run. The system drops the lock when its holder dies, and keeps it through sleep.

It is an empty SQLite database, which gives shared and exclusive locks on every platform and
between the threads of one process.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from srcore.errors import UserError
from srcore.store.connections import Connection


class Held(UserError):
    """Another process has the lock."""


@contextmanager
def held(path: Path, patience: float = 2) -> Iterator[None]:
    # The patience outlasts the instant for which `is_held` shares the lock.
    with closing(Connection(path, timeout=patience)) as connection:
        if _busy(connection, "BEGIN EXCLUSIVE"):
            raise Held(f"Another process is already searching in the run {path.parent.name}.")
        yield


def is_held(path: Path) -> bool:
    with closing(Connection(path, timeout=0)) as connection:
        return _busy(connection, "PRAGMA schema_version")


def _busy(connection: Connection, statement: str) -> bool:
    try:
        connection.execute(statement)
    except sqlite3.OperationalError as problem:
        if problem.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return True
    return False
