"""A diskcache that holds bytes and JSON, never pickles, and never evicts."""

import io
import json
import os
import secrets
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import diskcache
from diskcache.core import MODE_BINARY, MODE_RAW, UNKNOWN

from srcore.store.connections import Connection

JOURNAL_BYTES = 2**20
"""SQLite folds its journal into the database whenever it passes this size."""
_NEVER_IN_A_FILE = 2**30
"""A value kept in a file cannot be overwritten under a reader, nor rolled back."""


def inflated(packed: bytes, most: int = 2**26) -> bytes:
    """Decompress a stored value. One from an imported run could otherwise fill the memory."""
    unpacker = zlib.decompressobj()
    plain = unpacker.decompress(packed, most + 1)
    if len(plain) > most or not unpacker.eof:
        raise ValueError("a compressed value is too long or cut short")
    return plain


class _BytesOnly(diskcache.Disk):
    def get(self, key: Any, raw: bool) -> Any:
        if not raw:
            raise ValueError("a key is pickled")
        return key

    def store(self, value: Any, read: bool, key: Any = UNKNOWN) -> Any:
        if type(key) is not str or not (read or type(value) is bytes):
            raise TypeError("only bytes are stored, under text keys")
        return super().store(value, read, key)

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        if mode not in (MODE_RAW, MODE_BINARY) or (filename and Path(filename).name != filename):
            raise ValueError("a value is pickled, or lies outside the run")
        return super().fetch(mode, filename, value, read)

    def filename(self, key: Any = UNKNOWN, value: Any = UNKNOWN) -> tuple[str, str]:
        # The stock layout spends up to two folders on each file.
        name = f"{secrets.token_hex(8)}.val"
        return name, str(Path(self._directory, name))


def make_shelf(folder: Path) -> "Shelf":
    diskcache.Cache(
        str(folder),
        disk=_BytesOnly,
        eviction_policy="none",
        disk_min_file_size=_NEVER_IN_A_FILE,
        sqlite_mmap_size=0,
        sqlite_cache_size=1024,
        sqlite_wal_autocheckpoint=JOURNAL_BYTES // 4096,
        sqlite_journal_size_limit=JOURNAL_BYTES,
        # Freed pages are reused as they are. Moving or wiping them would swell the journal.
        sqlite_auto_vacuum=0,
        sqlite_secure_delete=0,
    ).close()
    return Shelf(folder)


class Shelf(diskcache.Cache):
    eviction_policy = "none"
    cull_limit = 0
    statistics = False

    def __init__(self, folder: Path) -> None:
        """Open a shelf that `make_shelf` made.

        `Cache.__init__` is left out: it rewrites the settings, so that merely opening a run would
        wait for its search, and would fail on a full disk.
        """
        self._directory = str(folder)
        self._timeout = 60
        self._local = threading.local()
        self._txn_id = None
        self._disk = _BytesOnly(self._directory, min_file_size=_NEVER_IN_A_FILE)

    @property
    def _con(self) -> Connection:
        """As diskcache's, but of a kind that `connections.released` can close."""
        connection = getattr(self._local, "con", None)
        is_forked = getattr(self._local, "pid", None) != os.getpid()
        # A transaction that was cut off must fail, and not go on without its start.
        if (
            connection is None
            or is_forked
            or (connection.is_closed and self._txn_id != threading.get_ident())
        ):
            connection = Connection(Path(self._directory, "cache.db"), self._timeout)
            self._local.con, self._local.pid = connection, os.getpid()
            # These hold for one connection. Where they cannot be read, the next statement says why.
            settings: list[Any] = []
            with suppress(sqlite3.OperationalError):
                settings = connection.execute("SELECT key, value FROM Settings WHERE key GLOB 'sqlite_*'")
            for key, value in settings:
                self.reset(key, value, update=False)
        return connection

    def get_json(self, key: str, default: Any = None) -> Any:
        stored = self.get(key)
        return default if stored is None else json.loads(stored)

    def set_json(self, key: str, value: Any) -> int:
        """Returns the bytes stored."""
        encoded = json.dumps(value, separators=(",", ":")).encode()
        self.set(key, encoded)
        return len(encoded)

    def set_file(self, key: str, value: bytes) -> None:
        """For a large value that is written once. It bypasses SQLite's journal."""
        self.set(key, io.BytesIO(value), read=True)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one moment. Unlike `transact`, this never makes the writer wait."""
        connection = self._con
        if connection.in_transaction:
            yield
            return
        connection.execute("BEGIN")
        try:
            yield
        finally:
            connection.rollback()

    def all_keys(self, prefix: str = "") -> list[str]:
        """In the order in which they were first stored."""
        query = "SELECT key FROM Cache WHERE key GLOB ? ORDER BY rowid"
        return [key for (key,) in self._sql(query, (f"{prefix}*",))]

    def bytes_under(self, prefix: str) -> int:
        query = "SELECT total(size + ifnull(length(value), 0)) FROM Cache WHERE key GLOB ?"
        return int(self._sql(query, (f"{prefix}*",))[0][0])

    def delete_under(self, prefix: str) -> None:
        """Values in files stay on the disk until `compact`, so that this can be rolled back."""
        self._sql("DELETE FROM Cache WHERE key GLOB ?", (f"{prefix}*",))

    def delete_stray_files(self) -> None:
        """Those that no key names. Nobody else may be writing."""
        used = {name for (name,) in self._sql("SELECT filename FROM Cache WHERE filename IS NOT NULL")}
        for path in Path(self._directory).glob("*.val"):
            if path.name not in used:
                path.unlink()

    def fold_journal(self) -> None:
        """Copy the journal into the database, so that the next write starts it anew. Waits for nobody."""
        self._sql("PRAGMA wal_checkpoint(PASSIVE)")

    def empty_journal(self) -> None:
        """Fold it and cut it to nothing, unless a reader is in the way."""
        with closing(Connection(Path(self._directory, "cache.db"), timeout=0)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def compact(self) -> None:
        """Give unused space back to the disk. Nobody else may be writing."""
        self.delete_stray_files()
        self._sql("VACUUM")
        self._sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def disk_bytes(self) -> int:
        """From diskcache's own sum of its files, since there can be 100,000 of them."""
        total = self._sql("SELECT value FROM Settings WHERE key = 'size'")[0][0]
        for name in "cache.db", "cache.db-wal", "cache.db-shm":
            with suppress(FileNotFoundError):
                total += Path(self._directory, name).stat().st_size
        return total

    def database_bytes(self) -> int:
        """The size of the database, without the values kept in files."""
        return self._sql("SELECT page_size * page_count FROM pragma_page_size, pragma_page_count")[0][0]
