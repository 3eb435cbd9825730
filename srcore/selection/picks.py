"""Three starting points on a front. A person picks."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from srcore.boosting.stopping import best_sum
from srcore.kernels.constraints import Constraint, violation
from srcore.problem.dataset import Dataset
from srcore.problem.domain import training_domain
from srcore.problem.model import Model
from srcore.problem.settings import Settings, Strategy
from srcore.selection.ranking import Filter, Ranking

POLE_GAIN = 5
"""How many times smaller a pole among the data must make both errors, to be believed."""


class Choice(NamedTuple):
    recommended: Model
    """To read and defend."""
    accurate: Model
    """To predict with."""


def choose(front: Sequence[Model], dataset: Dataset, settings: Settings) -> Choice:
    model = recommended(front, dataset, settings)
    return Choice(model, model)


def elbow(front: Sequence[Model], floor: float) -> Model:
    """The model nearest the origin, once complexity and log error each run from 0 to 1 over the front."""
    points = np.array([(model.complexity, math.log(max(model.train_error, floor))) for model in front])
    spans = np.ptp(points, axis=0)
    distances = np.hypot(*((points - points.min(axis=0)) / np.where(spans > 0, spans, 1)).T)
    # Of equals, the more accurate: on a front of two, the first is mostly a constant.
    return front[len(front) - 1 - int(distances[::-1].argmin())]


def recommended(front: Sequence[Model], dataset: Dataset, settings: Settings) -> Model:
    """The shortest description of all rows, among the models that hold up outside the training rows."""
    if settings.strategy == Strategy.BOOSTING:
        return best_sum(front, dataset, settings.objective)
    ranking = Ranking(front, dataset, settings)

    @cache
    def is_free_of_poles(model: Model) -> bool:
        return not violation(model.tree, training_domain(dataset), Constraint.NO_POLE)

    if settings.classifies:
        return ranking.for_classes(is_free_of_poles)
    allowed: Filter = is_free_of_poles
    chosen, bold = ranking.for_numbers(allowed), ranking.for_numbers(lambda model: True)
    if _shows_its_pole(bold, chosen, ranking.floor):
        chosen, allowed = bold, lambda model: True
    return ranking.for_growing_noise(chosen, allowed) if settings.objective.is_least_squares else chosen


def _shows_its_pole(bold: Model, safe: Model, floor: float) -> bool:
    """A pole that only serves an outlier neither fits exactly nor helps on the validation rows."""
    if bold.train_error <= floor < safe.train_error:
        return True
    return POLE_GAIN * bold.train_error < safe.train_error and POLE_GAIN * (bold.validation_error or 0.0) < (
        safe.validation_error or 0.0
    )
