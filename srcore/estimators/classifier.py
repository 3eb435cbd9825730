"""Formulas for the log-odds of classes."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_expit, softmax
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from srcore.errors import UserError
from srcore.estimators.parameters import as_value_errors
from srcore.estimators.predictor import Choice, Predictor
from srcore.estimators.rows import Rows
from srcore.problem.losses import probability
from srcore.problem.settings import Settings
from srcore.store.run import Run
from srcore.tables.classes import Classes

MOST_CLASSES = 100


class ParetoGPClassifier(ClassifierMixin, Predictor):
    """Finds a formula for the log-odds of the second class or, with more classes, of each against the rest.

    The parameters and attributes are those of `ParetoGPRegressor`, but for these.

    Parameters
    ----------
    seconds, guesses : float and int, optional
        For all classes together.
    loss : str or callable, default="log"
        "log", "accuracy", "f1", "auc", or `function(y_true, probability)`, where `y_true` is 0 or 1.
    model : str or dict, default="recommended"
        With more than two classes, ids go in a dict by class.

    Attributes
    ----------
    classes_ : ndarray
    """

    _classifies = True

    def __init__(
        self,
        *,
        seconds: float | None = None,
        guesses: int | None = None,
        loss: str | Callable[..., float] = "log",
        operators: Sequence[str] | None = None,
        max_size: int = Settings.max_size,
        model: Choice = "recommended",
        validation: float | None = None,
        warm_start: bool = False,
        run_name: str | None = None,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Ctrl-C ends the search early, and keeps the front."""
        with as_value_errors():
            self._check_choice()
            table, y, weights = self._begin(X, y, sample_weight)
            check_classification_targets(y)
            classes = np.unique(y[weights > 0])
            if len(classes) < 2:
                raise UserError(f"There is only one class to learn from, {classes.tolist()[0]!r}.")
            if len(classes) > MOST_CLASSES:
                raise UserError(
                    f"y has {len(classes):,} classes, and the limit is {MOST_CLASSES}. "
                    "If it is a quantity, use a regressor."
                )
            if not self.__sklearn_is_fitted__():
                self.classes_ = classes
                self._positives = [1] if len(classes) == 2 else list(range(len(classes)))
                """For each formula, the position of the class whose log-odds it gives."""
            elif not np.array_equal(classes, self.classes_):
                raise UserError(f"A warm start needs the same classes, {self.classes_.tolist()}.")
            rows = Rows.of(table, np.searchsorted(classes, y).astype(np.float64), weights)
            self._search(rows, [(1.0 * (rows.y == each), self._sides(each)) for each in self._positives])
        return self

    def decision_function(self, X: Any, model: Choice | None = None) -> np.ndarray:
        """Log-odds. NaN, with a warning, where a formula is undefined."""
        values = self._values(X, model, "Those rows have no class, and their probabilities are NaN.")
        if len(self.classes_) > 2:
            return values
        return values[:, 0] if self._positives == [1] else -values[:, 0]

    def predict_proba(self, X: Any, model: Choice | None = None) -> np.ndarray:
        """With more than two classes, each formula's probability is divided by the sum of all."""
        log_odds = self.decision_function(X, model)
        if log_odds.ndim == 1:
            return probability(np.column_stack([-log_odds, log_odds]))
        return softmax(log_expit(log_odds), axis=1)

    def predict(self, X: Any, model: Choice | None = None) -> np.ndarray:
        """Where a formula is undefined there is no class: NaN among numbers, and otherwise None."""
        log_odds = self.decision_function(X, model)
        labels = self.classes_[(log_odds > 0).astype(int) if log_odds.ndim == 1 else log_odds.argmax(axis=1)]
        undefined = np.isnan(log_odds).reshape(len(labels), -1).any(axis=1)
        if not undefined.any():
            return labels
        return np.where(undefined, np.array(np.nan if labels.dtype.kind in "iuf" else None), labels)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. A row that gets no class counts as wrong."""
        labels = self.predict(X)
        known = ~pd.isna(labels)
        if known.all():
            return float(accuracy_score(y, labels, sample_weight=sample_weight))
        return float(np.average(known & (labels == column_or_1d(y)), weights=sample_weight))

    def _sides(self, positive: int) -> Classes:
        others = [
            str(label).removesuffix(".0" * isinstance(label, float)) for label in self.classes_.tolist()
        ]
        label = others.pop(positive)
        return (
            Classes(others[0], label) if len(others) == 1 else Classes(f"not {label}", label, tuple(others))
        )

    def _subjects(self) -> list[str]:
        return [f"log-odds({self.target_} = {self._sides(each).positive})" for each in self._positives]

    def _load(self, runs: Sequence[Run]) -> None:
        sides = [side for run in runs if (side := run.about.classes)]
        texts = [side.positive for side in sides] if len(runs) > 1 else list(sides[0].labels)
        if len(runs) > 1:
            same_inputs = all(run.about.inputs == self.inputs_ for run in runs)
            whole = all(sorted((side.positive, *side.rest)) == sorted(texts) for side in sides)
            if not (same_inputs and whole):
                raise UserError("Give one run for each class against the rest, all with the same inputs.")
        labels = _as_values(texts)
        order = np.argsort(labels)
        self.classes_ = labels[order]
        self._positives = list(range(len(runs))) if len(runs) > 1 else [int(order[1])]
        super()._load([runs[position] for position in order] if len(runs) > 1 else runs)


def _as_values(texts: list[str]) -> np.ndarray:
    """A run keeps labels as text. Numbers and truth values come back as such, as pandas would read them."""
    with suppress(ValueError):
        values = [json.loads(text.lower()) for text in texts]
        if all(isinstance(value, int | float) for value in values) and len(set(values)) == len(texts):
            return np.array(values)
    return np.array(texts, dtype=object)
