"""What a formula leaves unexplained, measured as the run's loss measures it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from srcore.diagnostics.fit import rows_to_show
from srcore.expressions.tree import Tree, evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.losses import probability
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.rows import predictions
from srcore.problem.settings import Settings

WORST_ROWS = 20
_TREND_BINS = 16
_LEAST_ROWS_IN_BIN = 12
_RANKS = 240
_RANKING_WORK = 500_000
"""Rows times models. Of a large table, fewer models rank the rows."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """The arrays of values cover all rows."""

    name: str
    predicted: np.ndarray
    """For classes, probabilities."""
    values: np.ndarray
    """NaN where the formula has no value."""
    shown: np.ndarray
    """The rows to plot: of a large table, a sample and the worst."""
    worst: np.ndarray
    """The rows that add most to the error, so that weights count. Rows without a value come first."""
    quantile: float | None = None
    """The share of values that should lie below 0, if that is what the loss asks for."""
    bars: np.ndarray | None = None
    """The error bars, on the scale of the values."""


@dataclass(frozen=True, eq=False)
class RowErrors:
    """Each model's absolute residual on each row. Rows rank by their least in the front's better half.

    Ranks grow geometrically: the worst rows are all there, and later ones stand for their neighbours.
    """

    name: str
    models: tuple[Model, ...]
    rank_edges: np.ndarray
    row_numbers: np.ndarray
    sizes: np.ndarray
    """Models by rows."""


def _values(predicted: np.ndarray, observed: np.ndarray, objective: Objective) -> np.ndarray:
    values = objective.residuals(predicted, observed)
    return np.where(np.isfinite(values), values, np.nan)


def residuals_of(tree: Tree, dataset: Dataset, settings: Settings) -> Residuals:
    objective, predicted = settings.objective, predictions(tree, dataset)
    values = _values(predicted, dataset.y, objective)
    harm = _harm(predicted, dataset, objective)
    count = min(WORST_ROWS, len(harm))
    worst = np.sort(np.argpartition(harm, -count)[-count:])
    worst = worst[np.argsort(-harm[worst], kind="stable")]
    shown = rows_to_show(np.where(np.isnan(values), 0, harm))
    predicted = probability(predicted) if objective.classifies else predicted
    shown = shown[~np.isnan(values[shown])]
    bars = None if dataset.sigma is None else dataset.sigma / (dataset.y if objective.log_target else 1)
    return Residuals(objective.residual_name, predicted, values, shown, worst, objective.share_below, bars)


def trend(
    along: np.ndarray, values: np.ndarray, weights: np.ndarray, quantile: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted means, or a quantile of the values, in bins of about equal counts. Empty for too few rows."""
    known = ~np.isnan(values)
    along, values, weights = along[known], values[known], weights[known]
    count = min(_TREND_BINS, len(values) // _LEAST_ROWS_IN_BIN)
    if count < 3:
        return along[:0], values[:0]
    edges = np.quantile(along[:: len(along) // 20_000 + 1], np.linspace(0, 1, count + 1)[1:-1])
    bins = np.searchsorted(edges, along)
    totals = np.bincount(bins, weights)
    x, y = (np.bincount(bins, weights * each)[totals > 0] / totals[totals > 0] for each in (along, values))
    if quantile is not None:
        for place, rows in enumerate(bins == each for each in np.flatnonzero(totals)):
            y[place] = np.quantile(values[rows], quantile, weights=weights[rows], method="inverted_cdf")
    return x, y


def row_errors(models: Sequence[Model], dataset: Dataset, settings: Settings) -> RowErrors:
    accurate = sorted(models, key=lambda model: model.train_error)[: (len(models) + 1) // 2]
    objective, harm = settings.objective, np.full(len(dataset.y), np.inf)
    for model in accurate[:: -(-len(accurate) // max(_RANKING_WORK // len(harm), 2))]:
        harm = np.minimum(harm, _harm(predictions(model.tree, dataset), dataset, objective))
    count = len(harm)
    ranks = np.arange(count) if count <= _RANKS else np.unique(np.geomspace(1, count, _RANKS).astype(int)) - 1
    rows = np.argsort(-harm)[ranks]
    x, y = dataset.x[:, rows], dataset.y[rows]
    sizes = np.abs([_values(evaluate(model.tree, x), y, objective) for model in models])
    edges = np.append(ranks, count) + 1
    return RowErrors(objective.residual_name, tuple(models), edges, dataset.row_numbers[rows], sizes)


def _harm(predicted: np.ndarray, dataset: Dataset, objective: Objective) -> np.ndarray:
    """It rises with what each row adds to the error; for classes, to the log loss."""
    weights = dataset.weights / dataset.weights.max()
    with np.errstate(all="ignore"):
        harm = objective.sizes(predicted, dataset.y) * weights**objective.weight_power
    return np.where(np.isfinite(harm), harm, np.inf)
