"""Weighting rows by how much they add, so that crowded regions of the inputs do not drown sparse ones.

The inputs' space is cut into regions of about equal size, and each region's rows share one unit of weight.
Several such cuts are averaged, which softens their borders. Only training rows shape any of it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from srcore.problem.dataset import Dataset

_CUTS = 5
_MOST_REGIONS = 32
_LEAST_ROWS = 3
"""A region with fewer rows counts as if it had these, so that one row never speaks for a whole region."""
_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 2_000_000
_BLOCK_CELLS = 500_000
_NEIGHBOURS = 12
_FENCE = 3
"""How many times its neighbours' spread a target may lie beyond them, and still gain weight."""


@dataclass(frozen=True, eq=False)
class _Scale:
    """Takes each input's range to 0..1. The few most extreme rows do not stretch it."""

    low: np.ndarray
    span: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray) -> Self:
        skipped = min(max(_LEAST_ROWS - 1, x.shape[1] // 2000), x.shape[1] // 10)
        low, high = np.sort(x, axis=1)[:, [skipped, -1 - skipped]].T / 2  # halves cannot overflow
        return cls(low, np.where(high > low, high - low, np.inf))

    def points(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows by inputs, and a mask of the rows that lie over a whole range away from the rest."""
        with np.errstate(over="ignore"):
            points = (x.T / 2 - self.low) / self.span
        return points.clip(0, 1).astype(np.float32), (np.abs(points - 0.5) > 1.5).any(axis=1)


def balanced(dataset: Dataset) -> Dataset:
    return replace(dataset, weights=dataset.weights * balancing_weights(dataset))


def balancing_weights(dataset: Dataset) -> np.ndarray:
    """One for each row. Those of the training rows average 1."""
    random, train = np.random.default_rng(0), np.flatnonzero(~dataset.held_out)
    most = int(np.clip(_SAMPLE_CELLS // len(dataset.inputs), 1000, _SAMPLE_ROWS))
    sample = train if len(train) <= most else np.sort(random.choice(train, most, replace=False))
    scale = _Scale.of(dataset.x[:, sample])
    points, _ = scale.points(dataset.x[:, sample])
    regions = int(np.clip(len(sample) ** 0.5, 2, _MOST_REGIONS))
    cuts = [_centres(points, regions, random) for _ in range(_CUTS)]
    shares = [1 / np.bincount(_nearest(points, cut), minlength=len(cut)).clip(_LEAST_ROWS) for cut in cuts]
    fences = _fences(points, dataset.y[sample], cuts[0])

    weights, stray = np.empty(len(dataset.y)), np.empty(len(dataset.y), bool)
    step = _BLOCK_CELLS // max(len(dataset.inputs), _MOST_REGIONS)
    for block in (slice(start, start + step) for start in range(0, len(weights), step)):
        placed, far = scale.points(dataset.x[:, block])
        homes = [_nearest(placed, cut) for cut in cuts]
        weights[block] = sum(share[home] for share, home in zip(shares, homes, strict=True))
        low, high = fences[homes[0]].T
        stray[block] = far | (dataset.y[block] < low) | (dataset.y[block] > high)
    return _capped(weights, np.where(stray, 1, max(len(train) ** 0.5 / 2, 1.5)), train)


def _centres(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Each is first the point farthest from the others, which spreads them however crowded the points are."""
    centres = [points[random.integers(len(points))]]
    away = np.full(len(points), np.inf)
    while len(centres) < count:
        away = np.minimum(away, np.square(points - centres[-1]).sum(axis=1))
        centres.append(points[away.argmax()])
    placed = np.array(centres)
    # With many inputs the farthest points are all corners, and the most central would take nearly every row.
    for _ in range(3):
        homes = _nearest(points, placed)
        placed = np.array([points[homes == home].mean(axis=0) for home in np.unique(homes)])
    return placed


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    closeness = points @ centres.T
    closeness -= np.square(centres).sum(axis=1) / 2
    return closeness.argmax(axis=1)


def _fences(points: np.ndarray, y: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each region, the lowest and highest target that is no outlier there. Classes have no outliers."""
    if len(np.unique(y)) <= 2:
        return np.tile([-np.inf, np.inf], (len(centres), 1))
    homes, fences = _nearest(points, centres), []
    for home, centre in enumerate(centres):
        near = homes == home
        near[np.argsort(np.square(points - centre).sum(axis=1))[:_NEIGHBOURS]] = True
        low, high = np.quantile(y[near], [0.15, 0.85], method="nearest").tolist()
        fences.append((low - _FENCE * (high - low), high + _FENCE * (high - low)))
    return np.array(fences)


def _capped(weights: np.ndarray, caps: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Scaled so that, with none above its cap, the training rows average 1."""
    own, own_caps, factor = weights[train], caps[train], 1 / weights[train].mean()
    for _ in range(50):
        full = factor * own >= own_caps
        wanted = (len(own) - own_caps[full].sum()) / own[~full].sum() if not full.all() else factor
        if wanted <= factor * (1 + 1e-12):
            break
        factor = wanted
    return np.minimum(factor * weights, caps)
