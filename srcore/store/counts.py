"""A table of counts that keeps only the rows and bins in use."""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

_HEADER = struct.Struct("<HHH")


@dataclass(frozen=True, eq=False)
class Counts:
    rows: np.ndarray
    """The rising labels of the table's rows, such as origins."""
    bins: np.ndarray
    """The rising labels of its columns, such as bins of error."""
    table: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray | int, bins: np.ndarray) -> "Counts":
        """Count guesses, given the row and the bin of each."""
        totals = np.bincount(bins)
        used_bins = np.flatnonzero(totals)
        if isinstance(rows, int):
            return cls(np.array([rows]), used_bins, totals[None, used_bins])
        rows = rows.astype(np.intp)
        used_rows = np.flatnonzero(np.bincount(rows))
        cells = (_places(used_rows) * len(used_bins)).take(rows)
        cells += _places(used_bins).take(bins)
        shape = len(used_rows), len(used_bins)
        return cls(used_rows, used_bins, np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape))

    @classmethod
    def sum(cls, parts: Iterable["Counts"]) -> "Counts":
        parts = [part for part in parts if part.table.size]
        if len(parts) <= 1:
            return parts[0] if parts else NOTHING
        rows = np.flatnonzero(np.bincount(np.concatenate([part.rows for part in parts])))
        bins = np.flatnonzero(np.bincount(np.concatenate([part.bins for part in parts])))
        row_places, bin_places = _places(rows) * len(bins), _places(bins)
        cells = np.zeros(len(rows) * len(bins), np.int64)
        for part in parts:
            cells[(row_places[part.rows, None] + bin_places[part.bins]).ravel()] += part.table.ravel()
        return cls(rows, bins, cells.reshape(len(rows), len(bins)))

    @property
    def total(self) -> int:
        return int(self.table.sum())

    def merged(self, label: int, only: int | None = None) -> "Counts":
        """All rows, or only one, as a single row with a new label."""
        table = self.table if only is None else self.table[self.rows == only]
        return Counts(np.array([label]), self.bins, table.sum(axis=0, keepdims=True))

    def to_bytes(self) -> bytes:
        width = np.min_scalar_type(self.table.max(initial=0)).itemsize
        # With the high bytes of all counts side by side, run-length coding is enough, and fast.
        planes = self.table.astype(f"<u{width}").reshape(-1, 1).view(np.uint8).T
        packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
        steps = [np.diff(labels, prepend=0).astype("<u2") for labels in (self.rows, self.bins)]
        body = packer.compress(b"".join(array.tobytes() for array in (*steps, planes))) + packer.flush()
        return _HEADER.pack(len(self.rows), len(self.bins), width) + body

    @classmethod
    def from_bytes(cls, stored: bytes | None) -> "Counts":
        if stored is None:
            return NOTHING
        rows, bins, width = _HEADER.unpack_from(stored)
        body = zlib.decompress(stored[_HEADER.size :])
        steps = np.frombuffer(body, "<u2", rows + bins).astype(np.intp)
        planes = np.frombuffer(body, np.uint8, offset=2 * (rows + bins)).reshape(width, rows, bins)
        table = planes[-1].astype(np.int64)
        for plane in planes[-2::-1]:
            table <<= 8
            table |= plane
        return cls(steps[:rows].cumsum(), steps[rows:].cumsum(), table)


NOTHING = Counts(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros((0, 0), np.int64))


def _places(labels: np.ndarray) -> np.ndarray:
    """A look-up from a label to its position."""
    places = np.zeros(labels.max(initial=0) + 1, np.intp)
    places[labels] = np.arange(len(labels))
    return places
