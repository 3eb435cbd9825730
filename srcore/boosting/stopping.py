"""Early stopping: when to add no more terms, and which sum to recommend."""

import math
from collections.abc import Sequence

import numpy as np

from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.rows import independent_rows, telling_rows

PATIENCE = 20
"""Rounds to go on without a lower error to expect on new rows."""
FREEDOM_A_NODE = 0.3
"""How many rows a node of a sum can fit by luck. It is little, since the weights are held back."""


def best_sum(front: Sequence[Model], dataset: Dataset, objective: Objective) -> Model:
    """The lowest error on the validation rows or, with none held out, the lowest to expect on new rows."""
    if dataset.held_out.any():
        return min(front, key=lambda model: model.validation_error or 0.0)
    rows = counted_rows(dataset, objective)
    return min(front, key=lambda model: expected_error(model.train_error, model.size, rows))


def counted_rows(dataset: Dataset, objective: Objective) -> float:
    return telling_rows(dataset, np.arange(len(dataset.y))[independent_rows(dataset, objective.classifies)])


def expected_error(train_error: float, size: int, rows: float) -> float:
    """Akaike's (1974) criterion, as a factor on the error."""
    return train_error * math.exp(min(FREEDOM_A_NODE * size / rows, 700))
