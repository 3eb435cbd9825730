"""What was measured over time, and a shorter stand-in for a long record."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

FEWEST_POINTS = 5
_CHANGE_A_STEP = 0.15
"""A record is thinned no further than until its states change by this share of their spread in a step."""
_WINDOWS = 4


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows by series, and within each by time."""

    time: np.ndarray
    values: np.ndarray
    """Measured columns by rows. NaN where one is missing."""
    driving: np.ndarray
    """Known inputs by rows. All finite."""
    series: np.ndarray
    """Counting from 0."""
    held_out: np.ndarray
    row_numbers: np.ndarray
    pieces: np.ndarray
    """Equal for rows that follow each other without a break."""

    def rows(self, which: np.ndarray | slice) -> Self:
        return replace(self, **{name: array[..., which] for name, array in vars(self).items()})

    @property
    def training(self) -> Self:
        return self.rows(~self.held_out)

    def condensed(self, most: int) -> Self:
        """About `most` rows at most: averages of neighbours as far as the motion allows, then windows."""
        if len(self.time) <= most:
            return self
        stride = self.stride(most)
        return self._averaged(stride)._windows(most) if stride > 1 else self._windows(most)

    def stride(self, most: int) -> int:
        """How many rows may be averaged, to get towards `most`. The variogram at one step counts as noise."""
        wanted = -(-len(self.time) // most)

        def variogram(lag: int) -> np.ndarray:
            changes = (self.values[:, lag:] - self.values[:, :-lag])[
                :, self.pieces[lag:] == self.pieces[:-lag]
            ]
            return np.nansum(changes**2, axis=1) / np.isfinite(changes).sum(axis=1).clip(min=1)

        shortest = min(len(self.time[each]) for each in runs_of(self.pieces))
        stride, limit = 1, variogram(1) + _CHANGE_A_STEP**2 * np.nanvar(self.values, axis=1)
        for lag in np.unique(
            np.geomspace(1, min(wanted, max(shortest // (2 * FEWEST_POINTS), 1)), 12).round()
        ):
            if (variogram(int(lag)) > limit).any():
                break
            stride = int(lag)
        return stride

    def _averaged(self, stride: int) -> Self:
        """A parabola through each block of rows, so that no peak is flattened. A series keeps its start."""
        blocks = np.vstack(
            [
                np.arange(each.start, each.stop - stride + 1, stride)[:, None] + np.arange(stride)
                for each in runs_of(self.pieces)
            ]
        )
        is_first = np.diff(self.pieces[blocks[:, 0]], prepend=-1) != 0
        middles = self.rows(np.where(is_first, blocks[:, 0], blocks[:, stride // 2]))
        offsets = self.time[blocks] - middles.time[:, None]
        powers = (offsets / np.ptp(offsets, axis=1, keepdims=True))[..., None] ** np.arange(3)
        values = middles.values.copy()
        for column, out in zip(self.values, values, strict=True):
            known = np.isfinite(column[blocks])
            full = (known.sum(axis=1) > 3) & known[:, : stride // 2].any(1) & known[:, stride // 2 :].any(1)
            design = (powers * known[..., None])[full]
            sums = design.mT @ np.nan_to_num(column[blocks[full]])[..., None]
            out[full] = np.linalg.solve(design.mT @ design, sums)[:, 0, 0]
        return replace(middles, values=values)

    def _windows(self, most: int) -> Self:
        """Spread evenly over the record, from its first row on."""
        if len(self.time) <= most:
            return self
        windows = [
            window
            for each in runs_of(self.pieces)
            for window in np.array_split(
                np.arange(each.start, each.stop), -(-(each.stop - each.start) * _WINDOWS // most)
            )
        ]
        count = max(round(len(windows) * most / len(self.time)), 1)
        rows = np.hstack([windows[at] for at in np.linspace(0, len(windows) - 1, count).round().astype(int)])
        breaks = (np.diff(rows) > 1) | (np.diff(self.pieces[rows]) != 0)
        return replace(self.rows(rows), pieces=np.r_[0, breaks.cumsum()])


def runs_of(codes: np.ndarray) -> list[slice]:
    """Each stretch of equal codes."""
    edges = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
    return [slice(*pair) for pair in pairwise(edges)]


def spanned(known: np.ndarray) -> np.ndarray:
    """True from the first that is known to the last."""
    return np.maximum.accumulate(known) & np.maximum.accumulate(known[::-1])[::-1]
