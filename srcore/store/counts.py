"""A table of counts that keeps only the rows and bins in use."""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from srcore.store.shelf import inflated

_HEADER = struct.Struct("<HHH")
_MOST_CELLS = 2**24


@dataclass(frozen=True, eq=False)
class Axis:
    """One label for each guess, such as its bin of error, held as a place among the labels."""

    labels: np.ndarray
    places: np.ndarray

    @classmethod
    def dense(cls, values: np.ndarray) -> "Axis":
        """For labels that are all small."""
        places = np.ascontiguousarray(values, np.int32)
        return cls(np.arange(places.max(initial=0) + 1), places)

    @classmethod
    def sparse(cls, values: np.ndarray) -> "Axis":
        values = values.astype(np.intp)
        labels = np.flatnonzero(np.bincount(values))
        return cls(labels, _places(labels).take(values))

    def __getitem__(self, part: np.ndarray) -> "Axis":
        return Axis(self.labels, self.places[part])


@dataclass(frozen=True, eq=False)
class Counts:
    rows: np.ndarray
    """The rising labels of the table's rows, such as origins."""
    bins: np.ndarray
    """The rising labels of its columns, such as bins of error."""
    table: np.ndarray

    @classmethod
    def of(cls, rows: Axis, bins: Axis) -> "Counts":
        """Count guesses, given the row and the bin of each."""
        shape = len(rows.labels), len(bins.labels)
        cells = rows.places * shape[1] + bins.places
        table = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        used = table.any(axis=1)
        return cls(rows.labels[used], bins.labels, table[used])

    @classmethod
    def sum(cls, parts: Iterable["Counts"]) -> "Counts":
        parts = [part for part in parts if part.table.size]
        if len(parts) <= 1:
            return parts[0] if parts else NOTHING
        rows = np.flatnonzero(np.bincount(np.concatenate([part.rows for part in parts])))
        bins = np.flatnonzero(np.bincount(np.concatenate([part.bins for part in parts])))
        row_places, bin_places = _places(rows), _places(bins)
        table = np.zeros((len(rows), len(bins)), np.int64)
        for part in parts:
            if len(part.rows) == len(rows) and len(part.bins) == len(bins):
                table += part.table
            else:
                cells = row_places[part.rows, None] * len(bins) + bin_places[part.bins]
                np.add.at(table.ravel(), cells.ravel(), part.table.ravel())
        return cls(rows, bins, table)

    @property
    def total(self) -> int:
        return int(self.table.sum())

    def regrouped(self, labels: np.ndarray, wanted: np.ndarray) -> "Counts":
        """The wanted rows under new labels, which never fall. Rows of one label are added up."""
        labels, table = labels[wanted], self.table[wanted]
        if len(labels) > 1:
            labels, firsts = np.unique(labels, return_index=True)
            table = np.add.reduceat(table, firsts)
        return Counts(labels, self.bins, table)

    def to_bytes(self) -> bytes:
        width = np.min_scalar_type(self.table.max(initial=0)).itemsize
        # With the high bytes of all counts side by side, run-length coding is enough, and fast.
        planes = self.table.astype(f"<u{width}").reshape(-1, 1).view(np.uint8).T
        packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
        steps = np.concatenate([self.rows, self.bins]).astype("<u2")
        steps[1:] -= steps[:-1].copy()
        body = packer.compress(steps.view(np.uint8).reshape(-1, 2).T.tobytes() + planes.tobytes())
        body += packer.flush()
        return _HEADER.pack(len(self.rows), len(self.bins), width) + body

    @classmethod
    def from_bytes(cls, stored: bytes | None) -> "Counts":
        if stored is None:
            return NOTHING
        rows, bins, width = _HEADER.unpack_from(stored)
        if rows * bins > _MOST_CELLS or width > 8:
            raise ValueError("a table of counts is too large")
        body = inflated(stored[_HEADER.size :], 2 * (rows + bins) + rows * bins * width)
        low, high = np.frombuffer(body, np.uint8, 2 * (rows + bins)).reshape(2, -1).astype(np.intp)
        labels = (high << 8 | low).cumsum() & 0xFFFF
        planes = np.frombuffer(body, np.uint8, offset=2 * (rows + bins)).reshape(width, rows, bins)
        table = planes[-1].astype(np.int64)
        for plane in planes[-2::-1]:
            table <<= 8
            table |= plane
        return cls(labels[:rows], labels[rows:], table)


NOTHING = Counts(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros((0, 0), np.int64))


def _places(labels: np.ndarray) -> np.ndarray:
    """A look-up from a label to its position."""
    places = np.zeros(labels.max(initial=0) + 1, np.intp)
    places[labels] = np.arange(len(labels))
    return places
