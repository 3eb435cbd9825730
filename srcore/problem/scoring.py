"""The error of predictions under a run's loss, in plain NumPy."""

from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tree import Tree, evaluate
from srcore.problem.class_scoring import class_error, probability
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Loss, OwnLossSettings, Settings

_NAMES = {
    Loss.SQUARED: "RMSE",
    Loss.ABSOLUTE: "MAE",
    Loss.RELATIVE: "relative error",
    Loss.HUBER: "Huber error",
    Loss.QUANTILE: "quantile loss",
    Loss.WORST: "worst error",
    Loss.LOG: "log loss",
    Loss.ACCURACY: "1 − accuracy",
    Loss.F1: "1 − F1",
    Loss.AUC: "1 − ROC AUC",
}


def error_name(settings: Settings) -> str:
    """What axes and tables call the error."""
    name = "own loss" if isinstance(settings, OwnLossSettings) else _NAMES[settings.loss]
    return f"{name} of log" if settings.log_target else name


def suited(settings: Settings, dataset: Dataset) -> Settings:
    """The settings with defaults that follow from the target. Refuses one on which the loss is undefined."""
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
    y = dataset.y[~dataset.held_out]
    if settings.classifies and not np.array_equal(np.unique(y), [0, 1]):
        raise UserError(
            f"The error '{settings.loss}' needs two classes among the training rows of {dataset.target!r}."
        )
    if settings.loss != Loss.HUBER or settings.huber_threshold:
        return settings
    y = np.log(y) if settings.log_target else y
    deviations = np.abs(y - np.median(y))
    return replace(settings, huber_threshold=float(np.median(deviations) or deviations.mean() or 1) / 5)


def smoothed(settings: Settings) -> Settings:
    """The settings under which constants are fitted: the same, unless the loss has no useful gradient."""
    loss = Loss.LOG if settings.classifies else Loss.SQUARED if settings.loss == Loss.WORST else settings.loss
    plain = Settings(**settings.to_json()) if isinstance(settings, OwnLossSettings) else settings
    return plain if loss == plain.loss else replace(plain, loss=loss)


def error(predicted: np.ndarray, observed: np.ndarray, weights: np.ndarray, settings: Settings) -> float:
    """Infinite if any prediction is missing. For classes, `predicted` holds log-odds."""
    if not np.isfinite(predicted).all():
        return np.inf
    if isinstance(settings, OwnLossSettings):
        return _own_error(predicted, observed, weights, settings)
    if settings.classifies:
        return class_error(predicted, observed, weights, settings.loss)
    with np.errstate(all="ignore"):
        residuals = np.log(observed / predicted) if settings.log_target else observed - predicted
        misses = np.abs(residuals / observed if settings.loss == Loss.RELATIVE else residuals)
    largest = float(misses.max())
    if not np.isfinite(largest):
        return np.inf
    if largest == 0 or settings.loss == Loss.WORST:
        return largest
    # Dividing by the largest miss keeps squares of very large or small numbers in range.
    misses = misses / largest
    if settings.loss == Loss.QUANTILE:
        misses *= np.where(residuals > 0, settings.quantile, 1 - settings.quantile)
    if settings.loss not in (Loss.SQUARED, Loss.HUBER):
        return largest * float(np.average(misses, weights=weights))
    threshold = settings.huber_threshold if settings.loss == Loss.HUBER else None
    near = np.minimum(misses, (threshold or largest) / largest)
    return largest * float(np.average(near * (2 * misses - near), weights=weights)) ** 0.5


def _own_error(
    predicted: np.ndarray, observed: np.ndarray, weights: np.ndarray, settings: OwnLossSettings
) -> float:
    more = {"sample_weight": weights} if settings.weighted else {}
    with np.errstate(all="ignore"):
        value = float(
            settings.function(observed, probability(predicted) if settings.classifies else predicted, **more)
        )
    if value < 0:
        raise UserError(f"Your loss gave {value:g}. It must never be negative, and less must be better.")
    return value if value < np.inf else np.inf


def tree_error(tree: Tree, dataset: Dataset, rows: np.ndarray, settings: Settings) -> float:
    """The error of a formula on the rows that a mask selects."""
    return error(evaluate(tree, dataset.x)[rows], dataset.y[rows], dataset.weights[rows], settings)


def typical_prediction(y: np.ndarray, weights: np.ndarray, settings: Settings) -> float:
    """A constant that predicts about as well as any can."""
    if settings.classifies:
        return float(np.log(weights @ y / (weights @ (1 - y))))
    if settings.loss == Loss.SQUARED:
        return float(np.average(y, weights=weights))
    if settings.loss == Loss.WORST:
        return float(y.min() / 2 + y.max() / 2)
    return float(np.quantile(y, settings.quantile if settings.loss == Loss.QUANTILE else 0.5))


def error_floor(dataset: Dataset, settings: Settings) -> float:
    """The error below which a fit is exact: what is left is rounding. Plots draw lower errors here."""
    y, weights = dataset.y[~dataset.held_out], dataset.weights[~dataset.held_out]
    if settings.classifies:
        # A score that counts rows has nothing between none wrong and a part of one.
        counts = settings.loss != Loss.LOG and not isinstance(settings, OwnLossSettings)
        return (
            0.1 * float(weights.min() / weights.sum()) ** (1 + (settings.loss == Loss.AUC))
            if counts
            else 1e-12
        )
    spread = error(np.full_like(y, np.median(y)), y, weights, settings)
    if isinstance(settings, OwnLossSettings):
        return 1e-12 * spread if 0 < spread < np.inf else 1e-15
    rounding = error(y * (1 + 2e-15), y, weights, settings)
    if settings.log_target:
        rounding *= 1 + float(np.abs(np.log(y)).max())
    return max(1e-12 * spread, rounding) or 1e-15


def effective_rows(weights: np.ndarray) -> float:
    """How many rows of equal weight would tell as much."""
    shares = weights / weights.max()
    return float(shares.sum() ** 2 / (shares**2).sum())
