"""Simple fits that a formula should beat, scored on the training rows under the run's loss."""

import math

import numpy as np

from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss, probability
from srcore.problem.settings import Settings

_WORK = 2e8
"""Rows times squared columns. Beyond this the fit takes evenly spaced rows, so that it stays quick."""
_REWEIGHTINGS = 20
_ROWS_FOR_CUT = 20_000


def constant_error(dataset: Dataset, settings: Settings) -> float:
    return _error_of_fit(dataset.x[:0], dataset, settings)


def linear_error(dataset: Dataset, settings: Settings) -> float | None:
    """None if a linear fit would pass through every row merely for having as many constants."""
    if np.count_nonzero(~dataset.held_out) <= len(dataset.inputs) + 1:
        return None
    found = _error_of_fit(dataset.x, dataset, settings)
    return found if math.isfinite(found) else None


def _error_of_fit(x: np.ndarray, dataset: Dataset, settings: Settings) -> float:
    train = ~dataset.held_out
    return settings.objective.error(
        linear_fit(x, dataset, settings)[train], dataset.y[train], dataset.weights[train]
    )


def linear_fit(x: np.ndarray, dataset: Dataset, settings: Settings) -> np.ndarray:
    """Predictions for all rows from the inputs `x`, or log-odds. With no inputs, the best constant."""
    train = np.flatnonzero(~dataset.held_out)
    steps = 1 if settings.loss.smooth == Loss.SQUARED and settings.loss != Loss.WORST else _REWEIGHTINGS
    most = max(int(_WORK / steps / (len(x) + 10) ** 2), 4 * len(x))
    if settings.classifies:
        return at_best_cut(_logistic(x, dataset, *fair_sample(dataset, most)), dataset, settings)
    rows = train[:: math.ceil(len(train) / most)]
    target = settings.objective.linked(dataset.y)
    y = target[rows]
    weights = dataset.weights[rows] / settings.objective.scales(y)
    # Centring and scaling keep columns near 1e12 or 1e-30 from drowning the others.
    columns = np.vstack([x[:, rows], y])
    centres = columns.mean(axis=1)
    scales = np.ptp(columns, axis=1)
    scales[scales == 0] = 1
    columns = (columns - centres[:, None]) / scales[:, None]
    design = np.vstack([np.ones(len(rows)), columns[:-1]]).T
    fit = _solve(design, columns[-1], weights, steps, settings, scales[-1])
    with np.errstate(all="ignore"):
        fitted = _combined(x, fit, centres, scales) * scales[-1] + centres[-1]
        if settings.loss in (Loss.QUANTILE, Loss.WORST):
            fitted += _best_offset((target - fitted)[train], dataset.weights[train], settings)
        return settings.objective.unlinked(fitted)


def fair_sample(dataset: Dataset, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced training rows of both classes, however rare one is, and weights that undo the choice."""
    rows, weights = [], []
    for value in (0, 1):
        own = np.flatnonzero(~dataset.held_out & (dataset.y == value))
        rows.append(own[:: math.ceil(2 * len(own) / most) if len(dataset.y) > most else 1])
        weights.append(
            dataset.weights[rows[-1]] * dataset.weights[own].sum() / dataset.weights[rows[-1]].sum()
        )
    return np.concatenate(rows), np.concatenate(weights)


def at_best_cut(log_odds: np.ndarray, dataset: Dataset, settings: Settings) -> np.ndarray:
    """Under accuracy and F1, shifted to call the training rows best, as a formula's constants may be."""
    if settings.loss not in (Loss.ACCURACY, Loss.F1):
        return log_odds
    rows, weights = fair_sample(dataset, _ROWS_FOR_CUT)
    values, y = log_odds[rows], dataset.y[rows]
    cuts = [0, values.min() - 1, *np.quantile(values[y == 1], np.linspace(0.02, 0.98, 25)).tolist()]
    return log_odds - min(cuts, key=lambda cut: settings.objective.error(values - cut, y, weights))


def _combined(x: np.ndarray, fit: np.ndarray, centres: np.ndarray, scales: np.ndarray) -> np.ndarray:
    fitted = np.full(x.shape[1], fit[0])
    for values, slope, centre, scale in zip(x, fit[1:], centres, scales, strict=False):
        fitted += slope * ((values - centre) / scale)
    return fitted


def _solve(
    design: np.ndarray, y: np.ndarray, weights: np.ndarray, steps: int, settings: Settings, unit: float
) -> np.ndarray:
    """Least squares in one step; further steps reweight it towards the loss. `y` counts in `unit`s."""
    shares = emphasis = weights / weights.max()
    corner = (settings.huber_threshold or unit) / unit if settings.loss == Loss.HUBER else 1e-9
    for _ in range(steps):
        roots = np.sqrt(emphasis)
        fit = np.linalg.lstsq(design * roots[:, None], y * roots)[0]
        residuals = y - design @ fit
        deviations = np.maximum(np.abs(residuals), corner)
        if settings.loss == Loss.WORST:  # Lawson's algorithm
            emphasis = emphasis * deviations / (emphasis @ deviations)
        else:
            emphasis = shares / deviations * np.where(residuals > 0, *settings.objective.tilts[::-1])
    return fit


def _best_offset(residuals: np.ndarray, weights: np.ndarray, settings: Settings) -> float:
    """These losses hang on a few rows, which a sample can miss, and reweighting nears them slowly."""
    if settings.loss == Loss.WORST:
        return float(residuals.min() / 2 + residuals.max() / 2)
    return float(np.quantile(residuals, settings.quantile, weights=weights, method="inverted_cdf"))


def _logistic(x: np.ndarray, dataset: Dataset, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Newton's method on standardised inputs, with the usual penalty of 1, since classes may separate."""
    y, weights = dataset.y[rows], weights / dataset.weights[~dataset.held_out].mean()
    centres, scales = x[:, rows].mean(axis=1), np.ptp(x[:, rows], axis=1)
    scales[scales == 0] = 1
    spreads = ((x[:, rows] - centres[:, None]) / scales[:, None]).std(axis=1)
    scales *= np.where(spreads > 0, spreads, 1)
    design = np.vstack([np.ones(len(rows)), (x[:, rows] - centres[:, None]) / scales[:, None]]).T
    penalty, fit = np.r_[1e-12, np.ones(len(x))], np.zeros(len(x) + 1)
    fit[0] = np.log(weights @ y / (weights @ (1 - y)))

    def cost(tried: np.ndarray) -> float:
        return float(weights @ np.logaddexp(0, (design @ tried) * (1 - 2 * y)) + penalty @ tried**2 / 2)

    for _ in range(_REWEIGHTINGS):
        chances = probability(design @ fit)
        curvature = design.T * (weights * chances * (1 - chances)) @ design + np.diag(penalty)
        step = np.linalg.solve(curvature, design.T @ (weights * (y - chances)) - penalty * fit)
        if np.abs(step).max() < 1e-6:
            break
        fit = min((fit + share * step for share in (1, 0.3, 0.03, 0)), key=cost)
    with np.errstate(all="ignore"):
        return _combined(x, fit, centres, scales)
