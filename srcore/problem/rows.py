"""Working on the rows of a table of any size."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from srcore.expressions.tree import Tree, evaluate
from srcore.problem.dataset import Dataset
from srcore.tables.repeats import repeats_in

SAMPLE_ROWS = 10_000
_BLOCK = 16_384
"""Rows evaluated at a time, so that intermediate values stay small, and in the processor's cache."""
_ORIGINALS: WeakKeyDictionary[Dataset, np.ndarray] = WeakKeyDictionary()
_SAMPLES: WeakKeyDictionary[Dataset, Dataset] = WeakKeyDictionary()


def predictions(tree: Tree, dataset: Dataset) -> np.ndarray:
    return in_blocks(partial(evaluate, tree), dataset.x)


def in_blocks(work: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
    starts = range(0, max(x.shape[1], 1), _BLOCK)
    return np.hstack([work(x[:, start : start + _BLOCK]) for start in starts])


def some_rows(count: int, most: int) -> np.ndarray:
    """In order. The seed keeps the same rows on screen from one model to the next."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def subset(dataset: Dataset, rows: np.ndarray) -> Dataset:
    arrays = {name: getattr(dataset, name)[rows] for name in ("y", "weights", "held_out", "row_numbers")}
    sigma = None if dataset.sigma is None else dataset.sigma[rows]
    return replace(dataset, x=np.take(dataset.x, rows, axis=1), sigma=sigma, **arrays)


def training_sample(dataset: Dataset) -> Dataset:
    """All training rows, or of a large table a fixed sample of them."""
    if (sample := _SAMPLES.get(dataset)) is None:
        train = np.flatnonzero(~dataset.held_out)
        sample = _SAMPLES[dataset] = subset(dataset, train[some_rows(len(train), SAMPLE_ROWS)])
    return sample


def spread(values: np.ndarray, weights: np.ndarray) -> float:
    """The weighted standard deviation, also of numbers whose squares would overflow."""
    if not (scale := float(np.ptp(values))):
        return 0.0
    scaled = (values - values[0]) / scale
    return (
        scale * float(np.average((scaled - np.average(scaled, weights=weights)) ** 2, weights=weights)) ** 0.5
    )


def spans_decades(values: np.ndarray) -> bool:
    """Whether on a linear axis, half of the values would crowd into a thirtieth of it."""
    low, middle, high = np.quantile(values, [0, 0.5, 1])
    return bool(low > 0 and high - low > 30 * (middle - low) and high > 100 * low)


def effective_rows(weights: np.ndarray) -> float:
    """How many rows of equal weight would tell as much."""
    shares = weights / weights.max()
    return float(shares.sum() ** 2 / (shares**2).sum())


def telling_rows(dataset: Dataset, rows: np.ndarray) -> float:
    """How many these count for as evidence. With error bars each row is one, however small its weight."""
    weights = dataset.weights[rows]
    return effective_rows(weights) if len(weights) and dataset.sigma is None else len(weights)


def independent_rows(dataset: Dataset, classifies: bool) -> np.ndarray | slice:
    """The rows that are no copy of an earlier one. A copy has the same noise, so it is no new evidence."""
    if classifies:  # separate trials often end in the same class, so there every row counts
        return slice(None)
    if dataset not in _ORIGINALS:
        repeats = repeats_in([dataset.y, *dataset.x])
        rows = np.arange(len(dataset.y))
        _ORIGINALS[dataset] = np.isin(rows, repeats[0]) if repeats else np.ones(len(rows), dtype=bool)
    return _ORIGINALS[dataset]
