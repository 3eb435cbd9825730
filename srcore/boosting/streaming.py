"""Guesses at a term, as the run sees them: each stands for the sum so far with that term added."""

from dataclasses import dataclass

import numpy as np

from srcore.expressions.limits import MAX_COMPLEXITY
from srcore.expressions.tree import height
from srcore.problem.model import Model
from srcore.search.rounds import GUESS

BYTE = 255


@dataclass(frozen=True)
class Change:
    """The sum before a round and after it."""

    before: Model
    after: Model
    explained: float
    """The share of the gradient that the chosen term explained on its island."""


def explained(errors: np.ndarray | float, unit: float) -> np.ndarray:
    return 1 - np.minimum(np.divide(errors, unit), 2) ** 2


def as_sums(
    guesses: np.ndarray, unit: float, change: Change, front: tuple[Model, ...], floor: float
) -> np.ndarray:
    """Errors are estimates: a guess gains in proportion to what it explains, at the chosen one's rate.

    A smaller term that would have gained something is drawn at the complexity of the sum that was kept.
    """
    before, after, sums = change.before, change.after, guesses.copy()
    with np.errstate(over="ignore"):
        shares = explained(10.0 ** guesses["log_error"].astype(float), unit) / max(change.explained, 1e-3)
    errors = before.train_error - max(before.train_error - after.train_error, 0) * shares.clip(-1, 1)
    complexities = np.minimum(guesses["complexity"].astype(int) + before.complexity + 1, MAX_COMPLEXITY)
    early = errors < front_errors(front, complexities)
    complexities[early] = np.maximum(complexities[early], after.complexity)
    sums["log_error"] = np.log10(np.maximum(errors, front_errors(front, complexities).clip(min=floor)))
    sums["complexity"] = complexities
    sums["size"] = np.minimum(guesses["size"].astype(int) + before.size + 1, BYTE)
    sums["height"] = np.maximum(guesses["height"] + 1, min(height(before.tree), BYTE))
    return sums


def front_errors(front: tuple[Model, ...], complexities: np.ndarray | int) -> np.ndarray:
    places = np.searchsorted([model.complexity for model in front], complexities, side="right")
    return np.array([model.train_error for model in front])[np.maximum(places - 1, 0)]


def as_guess(model: Model, floor: float) -> np.ndarray:
    log_error = np.log10(max(model.train_error, floor)) if model.train_error < np.inf else np.nan
    sizes = min(model.size, BYTE), min(height(model.tree), BYTE)
    return np.array((log_error, model.complexity, *sizes, model.origin), GUESS)
