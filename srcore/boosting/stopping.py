"""Early stopping: when to add no more terms, and which sum to recommend."""

import math
from collections.abc import Sequence

from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.rows import effective_rows, independent_rows

PATIENCE = 20
"""Rounds to go on without a lower error on the validation rows."""


def best_sum(front: Sequence[Model], dataset: Dataset, objective: Objective) -> Model:
    """The lowest validation error. With no rows held out, nodes must pay their way on the training rows."""
    if dataset.held_out.any():
        return min(front, key=lambda model: model.validation_error or 0.0)
    rows = effective_rows(dataset.weights[independent_rows(dataset, objective.classifies)])
    floor = objective.floor(dataset)
    return min(front, key=lambda model: rows * math.log(max(model.train_error, floor)) + model.size / 2)
