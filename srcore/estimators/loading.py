"""A stored run as the estimator that suits it."""

from typing import Any

from srcore.estimators.boosted import BoostedGPClassifier, BoostedGPRegressor
from srcore.estimators.classifier import ParetoGPClassifier
from srcore.estimators.parameters import as_value_errors
from srcore.estimators.predictor import Predictor
from srcore.estimators.regressor import ParetoGPRegressor
from srcore.estimators.storing import find_runs
from srcore.problem.settings import Strategy


def load_run(run: str, *more: str, **parameters: Any) -> Predictor:
    """A fitted estimator from a run's id or name. Several runs are one class each against the rest."""
    with as_value_errors():
        settings = find_runs(run)[0].about.settings
    kind: type[Predictor]
    if settings.strategy == Strategy.BOOSTING:
        kind = BoostedGPClassifier if settings.classifies else BoostedGPRegressor
    else:
        kind = ParetoGPClassifier if settings.classifies else ParetoGPRegressor
    return kind.from_run(run, *more, **parameters)
