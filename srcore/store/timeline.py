"""Counts of guesses over time, in columns of several widths.

Guesses are counted in columns of an eighth of a second. Four finished columns add up to one of the
next level, and so on. So a round writes a column or two, and any span of time is read from a few
hundred, at any age of the run. Two finer levels cover the first seconds, for short runs.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from srcore.search.rounds import Batch
from srcore.store.counts import Axis, Counts
from srcore.store.shelf import Shelf

BASE_LEVEL = 2
LEVELS = 18
MOST_COLUMNS = 768
"""The most columns that one read takes, and the length of the levels below the base."""

_ROW_OVERHEAD = 300


class Layer(StrEnum):
    ALL = "all"
    """One row, by bin of error. The only layer below the base level."""
    ORIGIN = "origin"
    ISLAND = "island"
    SHAPE = "shape"
    """Sizes by heights."""


def width(level: int) -> float:
    return 4.0**level / 128


@dataclass
class _Ledger:
    seconds: float = 0.0
    first: list[int] = field(default_factory=lambda: [0] * LEVELS)
    """Each level's oldest column that the disk budget has left."""
    bytes: list[int] = field(default_factory=lambda: [0] * LEVELS)


class Timeline:
    """Make one inside a snapshot or a transaction, and use it only there."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._ledger = _Ledger(**shelf.get_json("timeline", {}))

    @property
    def seconds(self) -> float:
        return self._ledger.seconds

    def total(self, layer: Layer = Layer.ALL) -> Counts:
        level = next(level for level in range(BASE_LEVEL, LEVELS) if width(level) > self.seconds)
        return self.column(layer, level, 0)

    def column(self, layer: Layer, level: int, index: int) -> Counts:
        if level <= BASE_LEVEL or (index + 1) * width(level) <= self.seconds:
            return Counts.from_bytes(self._shelf.get(_key(layer, level, index)))
        return self._sum_of_quarters(layer, level, index)

    def finest(self, layer: Layer, start: float, end: float) -> tuple[int, range]:
        """The finest level that holds this span in few enough columns, and those columns."""
        for level in range(0 if layer == Layer.ALL else BASE_LEVEL, LEVELS):
            columns = _columns(level, max(start, 0), min(end, self.seconds))
            written = level >= BASE_LEVEL or columns.stop <= MOST_COLUMNS
            if written and len(columns) <= MOST_COLUMNS and columns.start >= self._ledger.first[level]:
                break
        return level, columns

    def add(self, end: float, batches: Sequence[Batch], errors: Sequence[Axis], allowance: float) -> None:
        """Count a round that ended at this time, given each guess's bin of error."""
        start = self.seconds
        for level in range(BASE_LEVEL + 1):
            for index, cuts in _cuts(level, start, end, [len(batch.guesses) for batch in batches]):
                parts = [
                    _count(*each, level == BASE_LEVEL) for each in zip(batches, errors, cuts, strict=True)
                ]
                for layer in parts[0]:
                    counts = Counts.sum(part[layer] for part in parts)
                    self._add_to(layer, level, index, counts, fresh=index * width(level) >= start)
        self._ledger.seconds = end
        for level in range(BASE_LEVEL + 1, LEVELS):
            for index in range(int(start / width(level)), int(end / width(level))):
                for layer in Layer:
                    self._add_to(layer, level, index, self._sum_of_quarters(layer, level, index), fresh=True)
        self._coarsen(allowance)
        self._shelf.set_json("timeline", asdict(self._ledger))

    def _sum_of_quarters(self, layer: Layer, level: int, index: int) -> Counts:
        quarters = range(4 * index, min(4 * index + 4, math.ceil(self.seconds / width(level - 1))))
        return Counts.sum(self.column(layer, level - 1, quarter) for quarter in quarters)

    def _add_to(self, layer: Layer, level: int, index: int, counts: Counts, fresh: bool) -> None:
        if not counts.table.any():
            return
        key = _key(layer, level, index)
        before = None if fresh else self._shelf.get(key)
        after = Counts.sum([Counts.from_bytes(before), counts]).to_bytes()
        self._shelf.set(key, after)
        self._ledger.bytes[level] += _cost(after) - _cost(before)

    def _coarsen(self, allowance: float) -> None:
        """Drop the oldest columns of the heaviest levels, where a coarser column has their counts."""
        first, sizes = self._ledger.first, self._ledger.bytes
        while sum(sizes) > allowance:
            covered = [
                level
                for level in range(LEVELS)
                if sizes[level] and (first[level] // 4 + 1) * width(level + 1) <= self.seconds
            ]
            if not covered:
                return
            level = max(covered, key=sizes.__getitem__)
            for layer in Layer:
                sizes[level] -= _cost(self._shelf.pop(_key(layer, level, first[level])))
            first[level] += 1


def _key(layer: Layer, level: int, index: int) -> str:
    return f"counts/{layer}/{level}/{index}"


def _cost(stored: bytes | None) -> int:
    return 0 if stored is None else len(stored) + _ROW_OVERHEAD


def _columns(level: int, start: float, end: float) -> range:
    return range(int(start / width(level)), math.ceil(end / width(level)))


def _cuts(level: int, start: float, end: float, sizes: list[int]) -> Iterator[tuple[int, list[slice]]]:
    """Each column that a round touches, with the part of each batch that falls into it."""
    done = [0] * len(sizes)
    for index in _columns(level, start, end):
        if level < BASE_LEVEL and index >= MOST_COLUMNS:
            return
        share = min(((index + 1) * width(level) - start) / (end - start), 1)
        reached = [int(share * size) for size in sizes]
        if reached != done:
            yield index, [slice(*pair) for pair in zip(done, reached, strict=True)]
        done = reached


def _count(batch: Batch, errors: Axis, cut: slice, in_detail: bool) -> dict[Layer, Counts]:
    if not in_detail:
        return {Layer.ALL: Counts.of(0, errors[cut])}
    guesses = batch.guesses[cut]
    by_origin = Counts.of(Axis.dense(guesses["origin"]), errors[cut])
    return {
        Layer.ALL: by_origin.merged(0),
        Layer.ORIGIN: by_origin,
        Layer.ISLAND: by_origin.merged(batch.island),
        Layer.SHAPE: Counts.of(Axis.dense(guesses["size"]), Axis.dense(guesses["height"])),
    }
