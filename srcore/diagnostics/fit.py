"""How a formula's predictions lie against the data."""

from dataclasses import dataclass

import numpy as np

from srcore.expressions.tree import Tree, columns_used, evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.rows import predictions, some_rows

MOST_ROWS = 1200
_WORST_ROWS = 50
_CURVE_POINTS = 300


@dataclass(frozen=True, eq=False)
class Curve:
    """A formula of one input, across that input's range."""

    input: str
    at_rows: np.ndarray
    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, eq=False)
class Fit:
    """The scores cover all rows. Of a large table, the arrays hold a sample and the worst rows."""

    target: str
    rows: int
    train_r2: float | None
    validation_r2: float | None
    row_numbers: np.ndarray
    observed: np.ndarray
    predicted: np.ndarray
    held_out: np.ndarray
    curve: Curve | None
    bars: np.ndarray | None = None


def fit_of(tree: Tree, dataset: Dataset) -> Fit:
    y, held_out = dataset.y, dataset.held_out
    predicted = predictions(tree, dataset)
    train, validation = (
        r_squared(predicted[rows], y[rows], dataset.weights[rows]) for rows in (~held_out, held_out)
    )
    shown = rows_to_show(np.nan_to_num(np.abs(predicted - y)))
    numbers, curve = dataset.row_numbers[shown], _curve(tree, dataset, shown)
    rows = numbers, y[shown], predicted[shown], held_out[shown]
    bars = None if dataset.sigma is None else dataset.sigma[shown]
    return Fit(dataset.target, len(y), train, validation, *rows, curve, bars)


def r_squared(predicted: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> float | None:
    """None if there is nothing to explain, or a prediction is missing."""
    if not len(observed) or not (scale := np.ptp(observed)):
        return None
    with np.errstate(all="ignore"):
        residuals = np.average(((predicted - observed) / scale) ** 2, weights=weights)
        spread = np.average(
            ((observed - np.average(observed, weights=weights)) / scale) ** 2, weights=weights
        )
        share = 1 - residuals / spread
    return float(share) if np.isfinite(share) else None


def rows_to_show(residuals: np.ndarray) -> np.ndarray:
    if len(residuals) <= MOST_ROWS:
        return np.arange(len(residuals))
    sample = some_rows(len(residuals), MOST_ROWS - _WORST_ROWS)
    return np.union1d(sample, np.argpartition(residuals, -_WORST_ROWS)[-_WORST_ROWS:])


def _curve(tree: Tree, dataset: Dataset, shown: np.ndarray) -> Curve | None:
    used = [0] if len(dataset.inputs) == 1 else columns_used(tree)
    if len(used) != 1 or used[0] == len(dataset.formula_inputs):  # no curve runs from group to group
        return None
    values = dataset.x[used[0]]
    low, high = values.min(), values.max()
    x = np.linspace(low, high, _CURVE_POINTS)
    if low > 0:
        x = np.union1d(x, np.geomspace(low, high, _CURVE_POINTS))
    y = evaluate(tree, np.broadcast_to(x, (len(dataset.inputs), len(x))))
    return Curve(dataset.inputs[used[0]], values[shown], x, y)
