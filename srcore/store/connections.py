"""This process's connections to SQLite. Windows neither renames nor removes a folder in which one is open."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

_all: WeakSet["Connection"] = WeakSet()
_guard = threading.RLock()


class Rows(list[Any]):
    """Stands for a cursor that has been read to its end."""

    def fetchall(self) -> list[Any]:
        return self


class Connection:
    """One thread uses it, and any thread may close it between two statements."""

    def __init__(self, path: Path, timeout: float) -> None:
        self.path, self.is_closed = path, False
        self._turn = threading.RLock()
        with _guard:
            self._sqlite = sqlite3.connect(
                path, timeout=timeout, isolation_level=None, check_same_thread=False
            )
            _all.add(self)

    def execute(self, statement: str, values: Sequence[Any] = ()) -> Rows:
        with self._turn:
            return Rows(self._sqlite.execute(statement, values))

    @property
    def in_transaction(self) -> bool:
        with self._turn:
            return self._sqlite.in_transaction

    def rollback(self) -> None:
        with self._turn:
            if not self.is_closed:
                self._sqlite.rollback()

    def close(self) -> None:
        with self._turn:
            self.is_closed = True
            self._sqlite.close()

    def __del__(self) -> None:
        # When its thread ends. SQLite's own object is in a cycle, and would wait for the collector.
        if hasattr(self, "_sqlite"):
            self._sqlite.close()


@contextmanager
def released(folder: Path) -> Iterator[None]:
    """Close every thread's connections within a folder. No other thread opens one until this is left."""
    with _guard:
        for connection in list(_all):
            if connection.path.is_relative_to(folder):
                connection.close()
        yield
