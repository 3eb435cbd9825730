"""What the run takes the noise to be, and where the residuals say otherwise."""

import math
from statistics import NormalDist

import numpy as np

from srcore.diagnostics.error_bars import chi_squared
from srcore.expressions.tree import evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.rows import predictions, some_rows, spread, subset
from srcore.tables.phrases import listed
from srcore.verdict.case import ROUNDING, Case
from srcore.verdict.outliers import CHANCE, outliers, robust_scale
from srcore.verdict.wording import number, percent, relative

_MOST_NAMED, _WORST_NAMED = 12, 5
_CLEAR_GROWTH = 3.0
_LEAST_ROWS = 15
_MOST_ROWS = 50_000


def noise(case: Case) -> tuple[list[str], list[str]]:
    """What is assumed, and warnings."""
    objective, dataset = case.grounds.objective, case.grounds.dataset
    if case.is_exact or objective.classifies or objective.function or objective.is_minimax:
        return [], []
    rows = subset(dataset, some_rows(len(dataset.y), _MOST_ROWS))
    predicted = predictions(case.model.tree, rows)
    if objective.share_below:
        wanted, below = objective.share_below, np.average(rows.y <= predicted, weights=rows.weights)
        return [f"It is a bound: {percent(wanted)} of rows should lie below it, and {percent(below)} do."], []
    if growth := _growth(case):
        return [], [growth]
    residuals = objective.residuals(predicted, rows.y)
    if not np.isfinite(residuals).all():
        return [], []
    scaled = residuals if rows.sigma is None else (rows.y - predicted) / rows.sigma
    outlying = outliers(scaled, case.numbers)
    # What stands out among the residuals of an all but exact fit is the rounding of large values.
    if np.abs(rows.y - predicted).max() < ROUNDING * np.ptp(rows.y):
        outlying = outlying[:0]
    warnings = [_named(case, rows, scaled, outlying)] if outlying.size else []
    if fit := chi_squared(case.model.tree, dataset):
        is_off = fit.is_too_large or fit.is_too_small
        return ([], [fit.sentence, *warnings]) if is_off else ([fit.sentence], warnings)
    return [_assumed(case, np.delete(residuals, outlying))], warnings


def _assumed(case: Case, residuals: np.ndarray) -> str:
    grounds, objective = case.grounds, case.grounds.objective
    size = spread(residuals, np.ones_like(residuals))
    if objective.is_relative:
        words = relative(size, objective.log_target)
        return f"The noise is taken as proportional: about {words}{' of the value' * words.endswith('%')}."
    if grounds.is_robust:
        return f"The noise is taken as even, about {number(size)}, with outliers that count for less."
    if grounds.is_weighted:
        return "The noise is taken as even, and rows count by their weights."
    return "The noise is taken as even: the same for small and large values."


def _named(case: Case, rows: Dataset, residuals: np.ndarray, outlying: np.ndarray) -> str:
    numbers = rows.row_numbers[outlying]
    worst = listed(map(str, numbers[:_WORST_NAMED]))
    if len(rows.y) < len(case.grounds.dataset.y):
        said = f"Some rows are outliers, far from the formula, such as {worst}."
    elif len(numbers) > _MOST_NAMED:
        said = f"{len(numbers):,} rows are outliers, far from the formula. The worst are rows {worst}."
    elif len(numbers) > 1:
        said = f"Rows {listed(map(str, np.sort(numbers)), _MOST_NAMED)} are outliers, far from the formula."
    else:
        said = f"Row {worst} is an outlier, far from the formula."
    squares = (residuals / residuals[outlying[0]]) ** 2
    sway = not case.grounds.is_robust and 2 * squares[outlying].sum() > squares.sum()
    advice = " That is most of the error: check the data, or search with the robust error (--loss robust)."
    return said + advice * bool(sway)


def _growth(case: Case) -> str | None:
    """Whether the residuals' ranks follow those of the values, and the largest third's are far the larger."""
    sample, y = case.grounds.sample, case.grounds.dataset.y
    if case.grounds.objective.is_relative or sample.sigma is not None or len(sample.y) < _LEAST_ROWS:
        return None
    if case.share_left < ROUNDING or case.is_constant:
        return None
    predicted = evaluate(case.model.tree, sample.x)
    misses = np.abs(sample.y - predicted) * np.sqrt(sample.weights / np.median(sample.weights))
    sizes = misses[np.argsort(np.abs(predicted), kind="stable")]
    ranks = np.argsort(np.argsort(sizes))
    evidence = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1] * math.sqrt(len(ranks) - 1)
    small, _, large = map(robust_scale, np.array_split(sizes, 3))
    if not (evidence > NormalDist().inv_cdf(1 - CHANCE) and large > _CLEAR_GROWTH * small):
        return None
    advice = (
        " If the data are good to a percentage, search with the proportional error (--loss proportional)."
    )
    return (
        f"The noise is taken as even, but the misses grow with the value, from about {number(small)} "
        f"to {number(large)}.{advice * (not y.min() <= 0 <= y.max())}"
    )
