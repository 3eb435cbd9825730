"""Reading the stream of guesses, at a cost that does not grow with the run.

Times are seconds of searching. Errors are logarithms to base 10.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from srcore.expressions.origins import Origin
from srcore.search.rounds import GUESS
from srcore.store import cloud, damage, trends
from srcore.store.bins import COMPLEXITY_EDGES, FAILED, ErrorBins
from srcore.store.counts import Counts
from srcore.store.shelf import Shelf
from srcore.store.singles import Folded, Singles
from srcore.store.timeline import Layer, Timeline
from srcore.store.trends import Trends

Span = tuple[float, float]

MOST_POINTS = 20_000
SOURCES = len(Origin)
"""A density tells so many origins or islands apart. Further islands share their numbers."""
_SKETCH_COLUMNS = 160
_QUICK_SCAN = 500_000
_LONGEST_SCAN = 16_000_000
_SHARP = 100
"""Stored counts are sharp enough for a window that they divide into this many parts each way."""


@dataclass(frozen=True, eq=False)
class Density:
    x_edges: np.ndarray
    """Of time or complexity. They follow the stored columns, so the last may be narrower than the rest."""
    log_error_edges: np.ndarray
    counts: np.ndarray
    """Errors by times or complexities. A stored bin that straddles an edge is shared out."""
    sources: np.ndarray | None = None
    """The origin or island of one guess in each cell, drawn at random, as if the dots lay on each other."""

    @classmethod
    def of_sources(cls, x_edges: np.ndarray, log_error_edges: np.ndarray, counts: np.ndarray) -> "Density":
        """From a grid of counts for each source. The draw is seeded, so that a live picture stands still."""
        running = counts.cumsum(axis=0)
        draws = np.random.default_rng(0).random(counts.shape[:0:-1]).T * running[-1]
        return cls(x_edges, log_error_edges, running[-1].astype(float), (running > draws).argmax(axis=0))


@dataclass(frozen=True, eq=False)
class Sketch:
    """A whole run, coarsely."""

    density: Density
    made: np.ndarray
    """How many guesses were made by each edge in time, failed ones included."""


@dataclass(frozen=True, eq=False)
class Points:
    times: np.ndarray
    islands: np.ndarray
    guesses: np.ndarray
    """Of the type `GUESS`."""


@dataclass(frozen=True)
class Totals:
    guesses: int
    """Summed from the counts that are plotted, failed guesses included."""
    failed: int
    seconds: float
    singles_since: float
    """Where zooming ends: before this time only counts remain."""


class Stream:
    def __init__(self, folder: Path, shelf: Shelf) -> None:
        self._folder, self._shelf = folder, shelf

    def totals(self) -> Totals:
        with self._reading():
            timeline = Timeline(self._shelf)
            total = timeline.total()
            failed = int(total.table[:, total.bins == FAILED].sum())
            return Totals(total.total, failed, timeline.seconds, Singles(self._shelf).since)

    def error_span(self, share: float = 0.98) -> Span | None:
        """From the best guess up to a constant's error, or further to hold this share of all guesses."""
        with self._reading():
            total = Timeline(self._shelf).total()
            scored = total.bins != FAILED
            if not scored.any():
                return None
            bins, running = self._bins(), total.table[0, scored].cumsum()
            top = total.bins[np.searchsorted(running, share * running[-1])]
            return float(bins.edges[total.bins[0]]), float(bins.edges[max(top, FAILED // 2) + 1])

    def over_time(
        self,
        times: Span | None = None,
        log_errors: Span | None = None,
        *,
        columns: int = 400,
        rows: int = 200,
        origin: Origin | None = None,
        island: int | None = None,
        by: Layer | None = None,
    ) -> Density | Points | None:
        """The guesses in a window, in the finest form that is quick to read. None before the first.

        Counts can be narrowed to one origin or to one island, or have their sources `by` either.
        """
        if sum(each is not None for each in (origin, island, by)) > 1:
            raise NotImplementedError("counts are kept by origin and by island, not by both")
        with self._reading():
            timeline = Timeline(self._shelf)
            if not timeline.seconds or not (log_errors := log_errors or self.error_span()):
                return None
            start, end = np.clip(times or (0, math.inf), 0, timeline.seconds).tolist()
            if start >= end or log_errors[0] >= log_errors[1]:
                return Points(np.zeros(0), np.zeros(0, int), np.zeros(0, GUESS))
            window = _Window(start, end, np.linspace(*log_errors, rows + 1), columns, origin, island, by)
            bins, singles = self._bins(), Singles(self._shelf)
            scan = singles.count(start, end)
            if scan is not None and scan <= _QUICK_SCAN:
                with suppress(Folded):
                    return _from_singles(singles, bins, window)
            density = _from_counts(timeline, bins, window)
            if times is None and (origin, island, by) != (None, None, None):
                return density  # a rare origin would otherwise send every refresh through all the guesses
            parts = min(len(density.x_edges), int(np.ptp(np.searchsorted(bins.edges, log_errors))))
            enough = parts >= min(_SHARP, columns, rows) and density.counts.sum() > MOST_POINTS
            if scan is not None and scan <= _LONGEST_SCAN and not enough:
                with suppress(Folded):
                    return _from_singles(singles, bins, window)
            return density

    def sketch(self, log_errors: Span, columns: int, rows: int) -> Sketch | None:
        """From few enough counts that dozens of runs can be read at once. None before the first round."""
        with self._reading():
            timeline = Timeline(self._shelf)
            if not timeline.seconds:
                return None
            times, counts = timeline.over_time(Layer.ALL, None, 0, timeline.seconds, columns, _SKETCH_COLUMNS)
            made = np.zeros(len(times))
            made[counts.rows + 1] = counts.table.sum(axis=1)
            density = _density(times, counts, self._bins(), np.linspace(*log_errors, rows + 1))
            return Sketch(density, made.cumsum())

    def trends(self, times: Span | None = None) -> Trends | None:
        """None if the span holds no round."""
        with self._reading():
            timeline = Timeline(self._shelf)
            start, end = np.clip(times or (0, math.inf), 0, timeline.seconds).tolist()
            return trends.read(timeline, self._bins(), start, end) if start < end else None

    def guesses_by(self, layer: Layer) -> dict[int, int]:
        """How many guesses each origin or each island has made."""
        with self._reading():
            total = Timeline(self._shelf).total(layer)
            return dict(zip(total.rows.tolist(), total.table.sum(axis=1).tolist(), strict=True))

    def over_complexity(
        self, log_errors: Span | None = None, *, rows: int = 150, origin: Origin | None = None
    ) -> Density | None:
        """The cloud of all guesses. Whole complexities lie in the middle of their columns."""
        with self._reading():
            counts, merged = cloud.read(self._shelf, origin)
            if not counts.table.size or not (log_errors := log_errors or self.error_span()):
                return None
            edges = np.linspace(*log_errors, rows + 1)
            first, last = counts.rows[[0, -1]]
            grid = np.zeros((rows, last - first + 1))
            grid[:, counts.rows - first] = _shared_out(counts, self._bins(), edges, merged).T
            return Density(COMPLEXITY_EDGES[first : last + 2] - 0.5, edges, grid)

    def _bins(self) -> ErrorBins:
        return ErrorBins(**self._shelf.get_json("bins"))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with damage.reported(self._folder), self._shelf.snapshot():
            yield


@dataclass(frozen=True, eq=False)
class _Window:
    start: float
    end: float
    edges: np.ndarray
    columns: int
    origin: Origin | None
    island: int | None
    by: Layer | None


def _from_counts(timeline: Timeline, bins: ErrorBins, window: _Window) -> Density:
    if window.by:
        times, steps = timeline.steps(window.by, window.start, window.end, window.columns)
        grids = np.zeros((len(steps), SOURCES, len(window.edges) - 1))
        for grid, counts in zip(grids, steps, strict=True):
            np.add.at(grid, counts.rows % SOURCES, _shared_out(counts, bins, window.edges))
        return Density.of_sources(times, window.edges, grids.transpose(1, 2, 0))
    layer, only = Layer.ALL, None
    if window.origin is not None:
        layer, only = Layer.ORIGIN, int(window.origin)
    elif window.island is not None:
        layer, only = Layer.ISLAND, window.island
    times, counts = timeline.over_time(layer, only, window.start, window.end, window.columns)
    return _density(times, counts, bins, window.edges)


def _density(times: np.ndarray, counts: Counts, bins: ErrorBins, edges: np.ndarray) -> Density:
    grid = np.zeros((len(edges) - 1, len(times) - 1))
    grid[:, counts.rows] = _shared_out(counts, bins, edges).T
    return Density(times, edges, grid)


def _shared_out(counts: Counts, bins: ErrorBins, edges: np.ndarray, merged: int = 1) -> np.ndarray:
    """Each row's counts between new edges. Giving a whole bin to one side would draw stripes."""
    used = counts.bins[counts.bins != FAILED]
    if not len(used):
        return np.zeros((len(counts.rows), len(edges) - 1))
    lows, highs = bins.edges[used], bins.edges[used + merged]
    places = np.maximum(np.searchsorted(lows, edges, side="right") - 1, 0)
    beyond = np.clip((highs[places] - edges) / (highs - lows)[places], 0, 1)
    below = counts.table.cumsum(axis=1)[:, places] - counts.table[:, places] * beyond
    return np.maximum(np.diff(below, axis=1), 0)


def _from_singles(singles: Singles, bins: ErrorBins, window: _Window) -> Density | Points:
    rows, columns = len(window.edges) - 1, window.columns
    low, high = window.edges[[0, -1]]
    grid = np.zeros((SOURCES if window.by else 1) * rows * columns, np.int64)
    found = [(np.zeros(0), np.zeros(0, int), np.zeros(0, GUESS))]
    total = 0
    for stretch in singles.read(window.start, window.end):
        if window.island not in (None, stretch.island):
            continue
        errors = np.maximum(stretch.guesses["log_error"], np.float32(bins.floor))
        wanted = (errors >= np.float32(low)) & (errors <= np.float32(high))
        if window.origin is not None:
            wanted &= stretch.guesses["origin"] == window.origin
        positions = np.flatnonzero(wanted)
        times, errors = stretch.times(positions), errors[positions]
        cells = _cells(errors, low, high, rows) * columns + _cells(times, window.start, window.end, columns)
        if window.by:
            sources = stretch.guesses["origin"][positions] if window.by == Layer.ORIGIN else stretch.island
            cells += np.asarray(sources, np.intp) % SOURCES * (rows * columns)
        np.add.at(grid, cells, 1)
        total += len(positions)
        if total <= MOST_POINTS:
            guesses = stretch.guesses[positions]
            guesses["log_error"] = errors
            found.append((times, np.full(len(times), stretch.island), guesses))
    if total <= MOST_POINTS:
        return Points(*map(np.concatenate, zip(*found, strict=True)))
    times = np.linspace(window.start, window.end, columns + 1)
    if window.by:
        return Density.of_sources(times, window.edges, grid.reshape(-1, rows, columns))
    return Density(times, window.edges, grid.reshape(rows, columns).astype(float))


def _cells(values: np.ndarray, low: float, high: float, cells: int) -> np.ndarray:
    return np.clip(((values - low) * (cells / (high - low))).astype(np.intp), 0, cells - 1)
