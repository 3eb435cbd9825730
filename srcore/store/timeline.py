"""Counts of guesses over time, in columns of several widths.

Guesses are counted in columns of an eighth of a second. Four finished columns add up to one of the
next level, and so on. So a round writes a column or two, and any span of time is read from a few
hundred, at any age of the run. The first columns are also kept in slices, for short runs.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from functools import lru_cache

import numpy as np

from srcore.store import gauges
from srcore.store.counts import Axis, Counts
from srcore.store.pooled import Pooled
from srcore.store.shelf import Shelf

LEVELS = 16
MOST_COLUMNS = 768
"""The most columns that one read takes."""
SLICES = 16
SLICED_COLUMNS = 192

_ROW_OVERHEAD = 300
_SLICED_COST = MOST_COLUMNS // SLICED_COLUMNS
"""A column in slices counts as so many in a read."""


class Layer(StrEnum):
    """What the rows of a column's counts are. Its bins are of error, but for `SHAPE` and `GAUGE`."""

    ALL = "all"
    ORIGIN = "origin"
    ISLAND = "island"
    SHAPE = "shape"
    """Sizes by heights."""
    SLICE = "slice"
    """Only in the first columns of level 0."""
    GAUGE = "gauge"
    """Gauges by their readings."""


def width(level: int) -> float:
    return 4.0**level / 8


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
        level = next(level for level in range(LEVELS) if width(level) > self.seconds)
        return self._column(layer, level, 0)

    def over_time(
        self,
        layer: Layer,
        row: int | None,
        start: float,
        end: float,
        most: int,
        most_read: int = MOST_COLUMNS,
    ) -> tuple[np.ndarray, Counts]:
        """Edges in time that cover a span in at most so many steps, and counts with a row for each step."""
        level, columns = self._finest(start, end, most_read)
        sliced = level == 0 and columns.stop <= SLICED_COLUMNS and _SLICED_COST * len(columns) <= most_read
        if layer == Layer.ALL and sliced:
            layer, parts = Layer.SLICE, SLICES
        else:
            parts = 1
        unit = width(level) / parts
        units = _covering(unit, start, end)
        group = math.ceil(len(units) / most)
        steps = []
        for index in columns:
            if layer == Layer.ALL and self._is_finished(level, index):
                counts = _remembered(self._shelf, _key(layer, level, index))
            else:
                counts = self._column(layer, level, index)
            places = index * parts + (counts.rows if layer == Layer.SLICE else 0 * counts.rows)
            wanted = (places >= units.start) & (places < units.stop) & (row is None or counts.rows == row)
            steps.append(counts.regrouped((places - units.start) // group, wanted))
        return np.minimum(np.array([*units[::group], units.stop]) * unit, self.seconds), Counts.sum(steps)

    def steps(self, layer: Layer, start: float, end: float, most: int) -> tuple[np.ndarray, list[Counts]]:
        """Edges in time that cover a span in at most so many steps, and all the rows of each step."""
        level, columns = self._finest(start, end, most)
        edges = np.minimum(np.arange(columns.start, columns.stop + 1) * width(level), self.seconds)
        return edges, [self._column(layer, level, index) for index in columns]

    def add(self, end: float, round: Pooled, allowance: float) -> None:
        """Count a round that ended at this time."""
        start, readings = self.seconds, list(map(gauges.readings, round.batches))
        for index in _covering(width(0), start, end):
            edges = (index + np.arange(SLICES + 1) / SLICES) * width(0)
            shares = np.clip((edges - start) / (end - start), 0, 1)
            for layer, counts in _count(round, readings, shares, index < SLICED_COLUMNS).items():
                self._add_to(layer, 0, index, counts)
        self._ledger.seconds = end
        for level in range(1, LEVELS):
            for index in range(int(start / width(level)), int(end / width(level))):
                for layer in Layer:
                    if layer != Layer.SLICE:
                        self._add_to(layer, level, index, self._sum_of_quarters(layer, level, index))
        self._coarsen(allowance)
        self._shelf.set_json("timeline", asdict(self._ledger))

    def _finest(self, start: float, end: float, most: int) -> tuple[int, range]:
        """The finest level that still holds a span, in few enough columns, and those columns."""
        for level in range(LEVELS):
            columns = _covering(width(level), start, end)
            if len(columns) <= most and columns.start >= self._ledger.first[level]:
                break
        return level, columns

    def _is_finished(self, level: int, index: int) -> bool:
        return (index + 1) * width(level) <= self.seconds

    def _column(self, layer: Layer, level: int, index: int) -> Counts:
        if level == 0 or self._is_finished(level, index):
            return Counts.from_bytes(self._shelf.get(_key(layer, level, index)))
        return self._sum_of_quarters(layer, level, index)

    def _sum_of_quarters(self, layer: Layer, level: int, index: int) -> Counts:
        quarters = range(4 * index, min(4 * index + 4, math.ceil(self.seconds / width(level - 1))))
        return Counts.sum(self._column(layer, level - 1, quarter) for quarter in quarters)

    def _add_to(self, layer: Layer, level: int, index: int, counts: Counts) -> None:
        if not counts.table.any():
            return
        key = _key(layer, level, index)
        before = self._shelf.get(key)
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
                if sizes[level] and self._is_finished(level + 1, first[level] // 4)
            ]
            if not covered:
                return
            level = max(covered, key=sizes.__getitem__)
            for layer in Layer:
                sizes[level] -= _cost(self._shelf.pop(_key(layer, level, first[level])))
            first[level] += 1


@lru_cache(maxsize=MOST_COLUMNS)
def _remembered(shelf: Shelf, key: str) -> Counts:
    """A finished column never changes, and a live page asks for the same ones every second.

    Not for use while a round is written: a full disk would take its columns back.
    """
    return Counts.from_bytes(shelf.get(key))


def _key(layer: Layer, level: int, index: int) -> str:
    return f"counts/{layer}/{level}/{index}"


def _cost(stored: bytes | None) -> int:
    return 0 if stored is None else len(stored) + _ROW_OVERHEAD


def _covering(unit: float, start: float, end: float) -> range:
    return range(int(start / unit), math.ceil(end / unit))


def _count(
    round: Pooled, readings: Sequence[Counts], shares: np.ndarray, sliced: bool
) -> dict[Layer, Counts]:
    """A round's part of one column. `shares` say how much of it is made by each edge of its slices."""
    cuts = np.outer(round.lengths, shares).astype(np.intp)
    made = cuts[:, -1] - cuts[:, 0]
    if not made.any():
        return {}
    places = round.places(cuts[:, 0], made)
    errors, islands = round.errors[places], np.repeat([batch.island for batch in round.batches], made)
    origins, sizes, heights = (
        Axis.dense(round.guesses[name][places]) for name in ("origin", "size", "height")
    )
    by_origin = Counts.of(origins, errors)
    layers = {
        Layer.ALL: Counts(np.array([0]), by_origin.bins, by_origin.table.sum(axis=0, keepdims=True)),
        Layer.ORIGIN: by_origin,
        Layer.ISLAND: Counts.of(Axis.dense(islands), errors),
        Layer.SHAPE: Counts.of(sizes, heights),
        Layer.GAUGE: Counts.sum(
            replace(each, table=each.table * count)
            for each, count in zip(readings, made, strict=True)
            if count
        ),
    }
    if sliced:
        slices = np.tile(np.arange(SLICES, dtype=np.int32), len(made)).repeat(np.diff(cuts).ravel())
        layers[Layer.SLICE] = Counts.of(Axis.dense(slices), errors)
    return layers
