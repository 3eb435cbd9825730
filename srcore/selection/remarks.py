"""What a person who sees no plots should know of the recommended model."""

import numpy as np

from srcore.expressions.printing import short_text
from srcore.expressions.tree import columns_used
from srcore.kernels.constraints import Constraint, violation
from srcore.problem.dataset import Dataset
from srcore.problem.domain import training_domain
from srcore.problem.model import Model
from srcore.problem.rows import predictions, spread
from srcore.problem.settings import Settings
from srcore.selection.noise import is_noise_relative

_ROUNDING = 1e-3
"""A smaller error, as a share of the target's spread, is likely that of values saved to a few digits."""


def remarks(model: Model, dataset: Dataset, settings: Settings) -> list[str]:
    if not columns_used(model.tree):
        is_exact = model.train_error <= settings.objective.floor(dataset)
        return [] if is_exact else ["No formula found so far beats a constant by more than chance would."]
    lines = []
    if pole := violation(model.tree, training_domain(dataset), Constraint.NO_POLE):
        lines.append(f"It has a pole among the rows, where {short_text(pole.part, dataset.inputs)} is zero.")
    if (
        settings.objective.is_least_squares
        and model.train_error > _ROUNDING * spread(dataset.y, np.ones_like(dataset.y))
        and is_noise_relative(predictions(model.tree, dataset), dataset)
    ):
        lines.append(
            "It misses large values by more than small ones. "
            "If your measurements are good to a percentage, search again with --loss relative."
        )
    return lines
