"""Whether a point is far from every training row, as it can be with each of its inputs in range.

A point is far if its nearest row is clearly farther away than rows are from their own nearest neighbours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from srcore.problem.rows import some_rows

_ALWAYS_NEAR = 0.125
"""A step in every input, about a tenth of its range. However dense the rows are, no gap this small counts."""
_MEASURED_ROWS = 1000
_FEWEST_SEARCHED, _GROWTH = 128, 8
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class _Axis:
    """One input, laid out so that distances along it compare with those along any other.

    A step between values is its share of the range or of the steps, whichever is more. So neither an outlier
    nor a logarithmic spread crowds the rest together, and a sparse tail stays long.
    """

    values: np.ndarray
    """Distinct and rising. They are halved, so that no difference overflows."""
    positions: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> Self:
        values = np.unique(rows / 2)
        steps = np.maximum(np.diff(values) / (np.ptp(values) or 1), 1 / max(len(values) - 1, 1))
        return cls(values, np.r_[0, np.cumsum(steps)])

    def placed(self, x: np.ndarray) -> np.ndarray:
        """A value in an ordinary gap, as between a design's levels, stands where the nearest one does."""
        values, x = self.values, x / 2
        nearest = np.searchsorted(values[:-1] / 2 + values[1:] / 2, x)
        with np.errstate(over="ignore"):
            off = (x - values[nearest]) / (np.ptp(values) or abs(values[0]) or 1)
        ordinary = np.where((values[0] < x) & (x < values[-1]), 2 / len(values), 0)
        return self.positions[nearest] + (off - off.clip(-ordinary, ordinary)).clip(-1e6, 1e6)


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The places that are near some row, in the inputs that a formula uses."""

    axes: dict[int, _Axis]
    trees: tuple[KDTree, ...]
    """Of ever more of the rows. Most points are near one of the first few, which saves the long search."""
    reach: float

    @classmethod
    def of(cls, x: np.ndarray, columns: Sequence[int]) -> Self:
        """`x` is the training rows, inputs by rows."""
        axes = {column: _Axis.of(x[column]) for column in columns}
        if not axes:
            return cls({}, (), np.inf)
        rows = _placed(axes, x)
        distinct, repeats = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), return_counts=True)
        rows = distinct.view(float).reshape(-1, len(axes))
        trees, count = [], _FEWEST_SEARCHED
        while 2 * count < len(rows):
            trees.append(KDTree(rows[some_rows(len(rows), count)]))
            count *= _GROWTH
        trees.append(KDTree(rows, balanced_tree=False))
        measured = some_rows(len(rows), _MEASURED_ROWS)
        apart = np.nan_to_num(trees[-1].query(rows[measured], k=2)[0][:, 1], posinf=0)
        # A repeat says nothing of how far apart rows lie, unless switches leave nothing in between.
        if all(len(axis.values) <= 2 for axis in axes.values()):
            apart[repeats[measured] > 1] = 0
        return cls(axes, tuple(trees), _reach(apart, len(axes)))

    def is_far(self, x: np.ndarray) -> np.ndarray:
        """For each point of `x`, inputs by points. One that lacks an input is nowhere, and so not far."""
        far, step = np.zeros(x.shape[1], bool), _BLOCK_CELLS // max(len(self.axes), 1)
        for start in range(0, len(far) if self.axes else 0, step):
            points = _placed(self.axes, x[:, start : start + step])
            left = np.flatnonzero(~np.isnan(points).any(axis=1))
            for tree in self.trees:
                left = left[np.isinf(tree.query(points[left], distance_upper_bound=self.reach)[0])]
            far[start + left] = True
        return far


def _placed(axes: dict[int, _Axis], x: np.ndarray) -> np.ndarray:
    return np.column_stack([axis.placed(x[column]) for column, axis in axes.items()])


def _reach(apart: np.ndarray, inputs: int) -> float:
    """The loneliest rows' distance to a neighbour, and as much again as that exceeds a typical row's."""
    typical, lonely = np.quantile(apart, [0.5, 0.99])
    # Few rows span less than their source does, by this factor if they are spread evenly.
    widening = (len(apart) + 1) / max(len(apart) - 1, 1)
    return float(max((2 * lonely - typical) * widening, _ALWAYS_NEAR * inputs**0.5))
