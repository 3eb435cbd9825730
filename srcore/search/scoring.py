"""The error of predictions under a run's loss, in plain NumPy."""

import numpy as np

from srcore.errors import UserError
from srcore.formulas.tree import Tree, evaluate
from srcore.search.settings import Loss, Settings
from srcore.tables.dataset import Dataset


def error_name(settings: Settings) -> str:
    """What axes and tables call the error."""
    name = {Loss.SQUARED: "RMSE", Loss.ABSOLUTE: "MAE", Loss.RELATIVE: "relative error"}[settings.loss]
    return f"{name} of log" if settings.log_target else name


def check_target(dataset: Dataset, settings: Settings) -> None:
    """Refuse a target on which the loss is undefined."""
    if settings.log_target and (rows := dataset.row_numbers[dataset.y <= 0]).size:
        raise UserError(
            f"{dataset.target!r} is zero or negative in row {rows[0]}, so it has no logarithm. "
            "Leave such rows out, or search on the target itself."
        )
    if settings.loss == Loss.RELATIVE and (rows := dataset.row_numbers[dataset.y == 0]).size:
        raise UserError(
            f"{dataset.target!r} is zero in row {rows[0]}, so a relative error is undefined. "
            "Leave such rows out, or choose another error."
        )


def error(predicted: np.ndarray, observed: np.ndarray, weights: np.ndarray, settings: Settings) -> float:
    """Infinite if any prediction is missing."""
    with np.errstate(all="ignore"):
        misses = np.abs(np.log(predicted / observed) if settings.log_target else predicted - observed)
        if settings.loss == Loss.RELATIVE:
            misses = misses / np.abs(observed)
    largest = float(misses.max())
    if not np.isfinite(largest):
        return np.inf
    if largest == 0:
        return 0.0
    power = 2 if settings.loss == Loss.SQUARED else 1
    # Dividing by the largest miss keeps squares of very large or small numbers in range.
    return largest * float(np.average((misses / largest) ** power, weights=weights)) ** (1 / power)


def tree_error(tree: Tree, dataset: Dataset, rows: np.ndarray, settings: Settings) -> float:
    """The error of a formula on the rows that a mask selects."""
    return error(evaluate(tree, dataset.x)[rows], dataset.y[rows], dataset.weights[rows], settings)


def error_floor(dataset: Dataset, settings: Settings) -> float:
    """The error below which a fit is exact: what is left is rounding. Plots draw lower errors here."""
    y, weights = dataset.y[~dataset.held_out], dataset.weights[~dataset.held_out]
    rounding = error(y * (1 + 2e-15), y, weights, settings)
    if settings.log_target:
        rounding *= 1 + float(np.abs(np.log(y)).max())
    spread = error(np.full_like(y, np.median(y)), y, weights, settings)
    return max(1e-12 * spread, rounding) or 1e-15


def effective_rows(weights: np.ndarray) -> float:
    """How many rows of equal weight would tell as much."""
    shares = weights / weights.max()
    return float(shares.sum() ** 2 / (shares**2).sum())
