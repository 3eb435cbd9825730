"""Simple fits that a formula should beat, scored on the training rows under the run's loss."""

import math

import numpy as np

from srcore.problem.cutting import MERITS, best_cut
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Penalty, probability
from srcore.problem.objective import Objective

_WORK = 2e8
"""Rows times squared columns. Beyond this the fit takes evenly spaced rows, so that it stays quick."""
_REWEIGHTINGS = 20
_ROWS_FOR_CUT = 20_000


def constant_error(dataset: Dataset, objective: Objective) -> float:
    return _error_of_fit(dataset.x[:0], dataset, objective)


def linear_error(dataset: Dataset, objective: Objective) -> float | None:
    if not allows_linear_fit(dataset):
        return None
    found = _error_of_fit(dataset.x[: len(dataset.formula_inputs)], dataset, objective)
    return found if math.isfinite(found) else None


def allows_linear_fit(dataset: Dataset) -> bool:
    """Not if one would pass through every row merely for having as many parameters."""
    return int(np.count_nonzero(~dataset.held_out)) > len(dataset.inputs) + 1


def _error_of_fit(x: np.ndarray, dataset: Dataset, objective: Objective) -> float:
    train = ~dataset.held_out
    return objective.error(linear_fit(x, dataset, objective)[train], dataset.y[train], dataset.weights[train])


def linear_fit(x: np.ndarray, dataset: Dataset, objective: Objective) -> np.ndarray:
    """Predictions for all rows from the inputs `x`, or log-odds. With no inputs, the best constant."""
    train = np.flatnonzero(~dataset.held_out)
    is_squared = objective.loss.penalty in (Penalty.SQUARED, Penalty.PROPORTIONAL)
    steps = 1 if is_squared and not objective.is_minimax else _REWEIGHTINGS
    most = max(int(_WORK / steps / (len(x) + 10) ** 2), 4 * len(x))
    if objective.classifies:
        return at_best_cut(_logistic(x, dataset, *fair_sample(dataset, most)), dataset, objective)
    rows = train[:: math.ceil(len(train) / most)]
    target = objective.linked(dataset.y)
    y = target[rows]
    weights = dataset.weights[rows] * objective.emphasis(y)
    if objective.loss.penalty == Penalty.PROPORTIONAL:
        weights = weights / objective.emphasis(y) ** 0.5  # or the smallest values would pull it far down
    # Centring and scaling keep columns near 1e12 or 1e-30 from drowning the others.
    columns = np.vstack([x[:, rows], y])
    centres = columns.mean(axis=1)
    scales = np.ptp(columns, axis=1)
    scales[scales == 0] = 1
    columns = (columns - centres[:, None]) / scales[:, None]
    design = np.vstack([np.ones(len(rows)), columns[:-1]]).T
    fit = _solve(design, columns[-1], weights, steps, objective, scales[-1])
    with np.errstate(all="ignore"):
        fitted = _combined(x, fit, centres, scales) * scales[-1] + centres[-1]
        if objective.share_below or objective.is_minimax:
            fitted += _best_offset((target - fitted)[train], dataset.weights[train], objective)
        return objective.unlinked(fitted)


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


def at_best_cut(log_odds: np.ndarray, dataset: Dataset, objective: Objective) -> np.ndarray:
    """Under accuracy and F1, shifted to call the training rows best, as a formula's parameters may be."""
    if objective.loss not in MERITS:
        return log_odds
    rows, weights = fair_sample(dataset, _ROWS_FOR_CUT)
    return log_odds - best_cut(log_odds[rows], dataset.y[rows], weights, objective.loss)


def _combined(x: np.ndarray, fit: np.ndarray, centres: np.ndarray, scales: np.ndarray) -> np.ndarray:
    fitted = np.full(x.shape[1], fit[0])
    for values, slope, centre, scale in zip(x, fit[1:], centres, scales, strict=False):
        fitted += slope * ((values - centre) / scale)
    return fitted


def _solve(
    design: np.ndarray, y: np.ndarray, weights: np.ndarray, steps: int, objective: Objective, unit: float
) -> np.ndarray:
    """Least squares in one step; further steps reweight it towards the loss. `y` counts in `unit`s."""
    shares = emphasis = weights / weights.max()
    for _ in range(steps):
        roots = np.sqrt(emphasis)
        fit = np.linalg.lstsq(design * roots[:, None], y * roots)[0]
        residuals = y - design @ fit
        deviations = np.maximum(np.abs(residuals), 1e-9)
        if objective.is_minimax:  # Lawson's algorithm
            emphasis = emphasis * deviations / (emphasis @ deviations)
        elif objective.eases_off:
            emphasis = shares * objective.trust(residuals * unit)
        else:
            emphasis = shares / deviations * np.where(residuals > 0, *objective.tilts[::-1])
    return fit


def _best_offset(residuals: np.ndarray, weights: np.ndarray, objective: Objective) -> float:
    """These losses hang on a few rows, which a sample can miss, and reweighting nears them slowly."""
    if objective.is_minimax:
        return float(residuals.min() / 2 + residuals.max() / 2)
    return float(np.quantile(residuals, objective.quantile, weights=weights, method="inverted_cdf"))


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
