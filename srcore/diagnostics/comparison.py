"""What a formula is up against: a constant, a linear fit and boosted trees, on the run's own split."""

from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np
from threadpoolctl import threadpool_limits

from srcore.diagnostics.baselines import allows_linear_fit, at_best_cut, fair_sample, linear_fit
from srcore.diagnostics.classes import outcomes_of
from srcore.diagnostics.fit import r_squared
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss
from srcore.problem.objective import Objective
from srcore.problem.rows import some_rows
from srcore.problem.settings import Settings

_MOST_CELLS = 2_000_000
_LEAST_ROWS_FOR_TREES = 10
_TREE_LOSSES = {Loss.AUTO: "squared_error", Loss.SQUARED: "squared_error", Loss.QUANTILE: "quantile"}


@dataclass(frozen=True)
class Standing:
    train_error: float
    validation_error: float | None
    r2: float | None
    """On the validation rows, if there are any. None for classes."""
    auc: float | None = None
    """Likewise, for classes."""


def rival_names(settings: Settings) -> tuple[str, str, str]:
    constant = "Mean" if settings.objective.is_least_squares else "Best constant"
    linear = "Linear fit" + " of the logarithm" * settings.log_target
    return constant, "Logistic regression" if settings.classifies else linear, "Gradient-boosted trees"


def scores_of(predicted: np.ndarray, dataset: Dataset, settings: Settings) -> Standing:
    train, held_out = (
        (predicted[rows], dataset.y[rows], dataset.weights[rows])
        for rows in (~dataset.held_out, dataset.held_out)
    )
    judged, validation = (
        (held_out, settings.objective.error(*held_out)) if dataset.held_out.any() else (train, None)
    )
    if settings.classifies:
        return Standing(settings.objective.error(*train), validation, None, outcomes_of(*judged).auc)
    return Standing(settings.objective.error(*train), validation, r_squared(*judged))


def constant_scores(dataset: Dataset, settings: Settings) -> Standing:
    return scores_of(linear_fit(dataset.x[:0], dataset, settings.objective), dataset, settings)


def linear_scores(dataset: Dataset, settings: Settings) -> Standing | None:
    """None if there are too few rows for the fit to mean anything."""
    if not allows_linear_fit(dataset):
        return None
    x = dataset.x[: len(dataset.formula_inputs)]
    return scores_of(linear_fit(x, dataset, settings.objective), dataset, settings)


def rows_for_trees(train_rows: int, inputs: int) -> int:
    return min(train_rows, _MOST_CELLS // max(inputs, 20))


def boosted_scores(dataset: Dataset, settings: Settings) -> Standing | None:
    """Takes seconds. None if there are too few rows."""
    if np.count_nonzero(~dataset.held_out) < _LEAST_ROWS_FOR_TREES:
        return None
    # Importing scikit-learn takes a second, which no page or command should wait for.
    from sklearn import ensemble

    with threadpool_limits(1, "openmp"):  # the search may be using every core
        predicted = (_log_odds_of if settings.classifies else _values_of)(
            ensemble, dataset, settings.objective
        )
    return scores_of(predicted, dataset, settings)


def _values_of(ensemble: ModuleType, dataset: Dataset, objective: Objective) -> np.ndarray:
    if objective.loss == Loss.PROPORTIONAL:
        # Such noise is even on this scale. Weights instead would leave all but the smallest values unfitted.
        unit = float(np.min(objective.scales(dataset.y)))
        evened = replace(dataset, y=np.arcsinh(dataset.y / unit))
        return unit * np.sinh(_values_of(ensemble, evened, Objective(loss=Loss.SQUARED)))
    train = np.flatnonzero(~dataset.held_out)
    rows = train[some_rows(len(train), rows_for_trees(len(train), len(dataset.inputs)))]
    y = objective.linked(dataset.y[rows])
    weights = dataset.weights[rows] * objective.emphasis(y)
    # The trees keep their gradients in float32, which holds neither 1e-30 squared nor a slope on top of 1e9.
    centre, scale = np.median(y), np.ptp(y) or 1.0
    trees = ensemble.HistGradientBoostingRegressor(
        loss=_TREE_LOSSES.get(objective.loss.smooth, "absolute_error"),
        quantile=objective.quantile,
        max_iter=200,
        min_samples_leaf=int(np.clip(len(rows) // 50, 1, 20)),
        random_state=0,
    )
    trees.fit(dataset.x[:, rows].T, (y - centre) / scale, sample_weight=_if_uneven(weights))
    fitted = trees.predict(dataset.x.T) * scale + centre
    return objective.unlinked(fitted)


def _log_odds_of(ensemble: ModuleType, dataset: Dataset, objective: Objective) -> np.ndarray:
    """The penalty keeps the trees from growing certain of every training row, which log loss punishes."""
    rows, weights = fair_sample(dataset, rows_for_trees(len(dataset.y), len(dataset.inputs)))
    trees = ensemble.HistGradientBoostingClassifier(
        min_samples_leaf=int(np.clip(len(rows) // 50, 1, 20)),
        max_depth=4,
        l2_regularization=5,
        early_stopping=False,
        random_state=0,
    )
    trees.fit(dataset.x[:, rows].T, dataset.y[rows], sample_weight=_if_uneven(weights))
    return at_best_cut(trees.decision_function(dataset.x.T), dataset, objective)


def _if_uneven(weights: np.ndarray) -> np.ndarray | None:
    return weights / weights.mean() if np.ptp(weights) else None
