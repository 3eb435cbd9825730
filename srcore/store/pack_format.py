"""The file of a packed run: a line with its format, records of a name and a value, and a checksum.

Nothing is compressed, and a name is never a path, so reading one takes no more than the file's own size.
"""

import hashlib
import re
import struct
from collections.abc import Iterable, Iterator
from typing import IO

from srcore.errors import UserError
from srcore.store.about import FORMAT, check_format

SUFFIX = ".paretoscope"
MOST_RECORDS = 5_000_000
_LENGTHS = struct.Struct("<HQ")
_END = "sha256"
_FIRST_LINE = re.compile(rb"paretoscope run, format ([0-9]{1,9})\n")

Record = tuple[str, bytes]


def written(records: Iterable[Record]) -> Iterator[bytes]:
    first = f"paretoscope run, format {FORMAT}\n".encode()
    digest = hashlib.sha256(first)
    yield first
    for name, value in records:
        for part in _head(name, len(value)), value:
            digest.update(part)
            yield part
    head = _head(_END, digest.digest_size)
    digest.update(head)
    yield head + digest.digest()


def _head(name: str, length: int) -> bytes:
    return _LENGTHS.pack(len(name.encode()), length) + name.encode()


class Reader:
    """Raises ValueError for a damaged file. That may show only at its end."""

    def __init__(self, file: IO[bytes], size: int, title: str) -> None:
        line = file.readline(64)
        if not (match := _FIRST_LINE.fullmatch(line)):
            raise UserError(f"{title} is not a packed run. 'paretoscope pack' and Export make those.")
        check_format(int(match[1]), title)
        self._file, self._left, self._digest = file, size - len(line), hashlib.sha256(line)
        self._records, self.has_ended = 0, False

    def next(self, longest: int) -> Record | None:
        """None after the last. A value of more than `longest` bytes is refused unread."""
        name_length, length = _LENGTHS.unpack(self._take(_LENGTHS.size))
        name = self._take(name_length).decode()
        self._records += 1
        if self._records > MOST_RECORDS:
            raise ValueError(f"it has more than {MOST_RECORDS:,} records")
        if name != _END:
            if length > longest:
                raise ValueError(f"the record {name[:80]!r} is too long")
            return name, self._take(length)
        expected = self._digest.digest()
        if self._take(len(expected)) != expected or self._left:
            raise ValueError("its checksum does not match")
        self.has_ended = True
        return None

    def value_of(self, name: str, longest: int) -> bytes:
        """The next record, which must have this name."""
        record = self.next(longest)
        if record is None or record[0] != name:
            raise ValueError(f"the record {name!r} is missing")
        return record[1]

    def _take(self, length: int) -> bytes:
        if length > self._left or len(part := self._file.read(length)) != length:
            raise ValueError("it is cut short")
        self._left -= length
        self._digest.update(part)
        return part
