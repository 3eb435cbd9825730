"""The one way from a formula to its scores."""

from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tree import Tree, size
from srcore.problem.complexity import complexity
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss
from srcore.problem.model import Model, Scores
from srcore.problem.rows import predictions, subset
from srcore.problem.settings import Settings

M = TypeVar("M", bound=Model)


class Scorer:
    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self._dataset, self._settings = dataset, settings
        self.floor = settings.objective.floor(dataset)

    def scores(
        self, tree: Tree, predicted: np.ndarray | None = None, train_error: float | None = None
    ) -> Scores:
        """A caller that has the predictions for all rows, or the training error, saves working them out."""
        dataset, validation = self._dataset, self._validation
        if train_error is None:
            predicted = predictions(tree, dataset) if predicted is None else predicted
            train = ~dataset.held_out
            train_error = self._error(predicted[train], dataset.y[train], dataset.weights[train])
        validation_error = None
        if validation:
            unseen = predictions(tree, validation) if predicted is None else predicted[dataset.held_out]
            validation_error = self._error(unseen, validation.y, validation.weights)
        return Scores(
            size(tree), complexity(tree, dataset.inputs, self._settings), train_error, validation_error
        )

    def rescored(self, model: M) -> M:
        return replace(model, scores=self.scores(model.tree))

    @cached_property
    def _validation(self) -> Dataset | None:
        rows = np.flatnonzero(self._dataset.held_out)
        return subset(self._dataset, rows) if rows.size else None

    def _error(self, predicted: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> float:
        error = self._settings.objective.error(predicted, observed, weights)
        return error if error > self.floor else 0.0


def suited(settings: Settings, dataset: Dataset) -> Settings:
    """The settings with defaults that follow from the target. Refuses one on which the loss is undefined."""
    if settings.log_target and (rows := dataset.row_numbers[dataset.y <= 0]).size:
        raise UserError(
            f"{dataset.target!r} is zero or negative in row {rows[0]}, so it has no logarithm. "
            "Leave such rows out, or search on the target itself."
        )
    if settings.loss == Loss.PROPORTIONAL and settings.noise_floor is None:
        reaches_zero = dataset.y.min() <= 0 <= dataset.y.max()
        floor = float(np.abs(dataset.y).mean() / 10 or 1) if reaches_zero else 0.0
        settings = replace(settings, noise_floor=floor)
    if (rows := dataset.row_numbers[settings.objective.scales(dataset.y) == 0]).size:
        raise UserError(
            f"{dataset.target!r} is zero in row {rows[0]}, so a relative error is undefined. "
            "Leave such rows out, or choose another error."
        )
    y = dataset.y[~dataset.held_out]
    if settings.classifies and not np.array_equal(np.unique(y), [0, 1]):
        raise UserError(
            f"The error '{settings.loss}' needs two classes among the training rows of {dataset.target!r}."
        )
    if not settings.objective.eases_off or settings.objective.threshold < np.inf:
        return settings
    y = settings.objective.linked(y)
    deviations = np.abs(y - np.median(y))
    threshold = float(np.median(deviations) or deviations.mean() or 1) / 5
    if settings.loss == Loss.HUBER:
        return replace(settings, huber_threshold=threshold)
    return replace(settings, outlier_scale=threshold)
