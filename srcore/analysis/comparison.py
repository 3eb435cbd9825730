"""What a formula is up against: a constant, a linear fit and boosted trees, on the run's own split."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from srcore.analysis.baselines import linear_fit
from srcore.analysis.fit import r_squared
from srcore.analysis.rows import some_rows
from srcore.search.scoring import error
from srcore.search.settings import Loss, Settings
from srcore.tables.dataset import Dataset

_MOST_CELLS = 2_000_000
_LEAST_ROWS_FOR_TREES = 10


@dataclass(frozen=True)
class Scores:
    train_error: float
    validation_error: float | None
    r2: float | None
    """On the validation rows, if there are any."""


def scores_of(predicted: np.ndarray, dataset: Dataset, settings: Settings) -> Scores:
    train, held_out = (
        (predicted[rows], dataset.y[rows], dataset.weights[rows])
        for rows in (~dataset.held_out, dataset.held_out)
    )
    if not dataset.held_out.any():
        return Scores(error(*train, settings), None, r_squared(*train))
    return Scores(error(*train, settings), error(*held_out, settings), r_squared(*held_out))


def constant_scores(dataset: Dataset, settings: Settings) -> Scores:
    return scores_of(linear_fit(dataset.x[:0], dataset, settings), dataset, settings)


def linear_scores(dataset: Dataset, settings: Settings) -> Scores | None:
    """None if there are too few rows for the fit to mean anything."""
    if np.count_nonzero(~dataset.held_out) <= len(dataset.inputs) + 1:
        return None
    return scores_of(linear_fit(dataset.x, dataset, settings), dataset, settings)


def rows_for_trees(train_rows: int, inputs: int) -> int:
    return min(train_rows, _MOST_CELLS // max(inputs, 20))


def boosted_scores(dataset: Dataset, settings: Settings) -> Scores | None:
    """Takes seconds. None if there are too few rows."""
    # Importing scikit-learn takes a second, which no page or command should wait for.
    from sklearn.ensemble import HistGradientBoostingRegressor

    train = np.flatnonzero(~dataset.held_out)
    if len(train) < _LEAST_ROWS_FOR_TREES:
        return None
    rows = train[some_rows(len(train), rows_for_trees(len(train), len(dataset.inputs)))]
    y = np.log(dataset.y[rows]) if settings.log_target else dataset.y[rows]
    weights = dataset.weights[rows] / (np.abs(dataset.y[rows]) if settings.loss == Loss.RELATIVE else 1)
    # The trees keep their gradients in float32, which holds neither 1e-30 squared nor a slope on top of 1e9.
    centre, scale = np.median(y), np.ptp(y) or 1.0
    trees = HistGradientBoostingRegressor(
        loss="squared_error" if settings.loss == Loss.SQUARED else "absolute_error",
        max_iter=200,
        min_samples_leaf=int(np.clip(len(rows) // 50, 1, 20)),
        random_state=0,
    )
    with threadpool_limits(1, "openmp"):  # the search may be using every core
        uneven = weights / weights.mean() if np.ptp(weights) else None
        trees.fit(dataset.x[:, rows].T, (y - centre) / scale, sample_weight=uneven)
        fitted = trees.predict(dataset.x.T) * scale + centre
    return scores_of(np.exp(fitted) if settings.log_target else fitted, dataset, settings)
