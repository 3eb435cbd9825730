"""How many digits of a formula's constants matter."""

import numpy as np

from srcore.expressions.layout import exact_form
from srcore.expressions.printing import SHORT_DIGITS
from srcore.expressions.tree import Parameter, Tree, evaluate, is_plain_number, rebuilt
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings

ALL_DIGITS = 17
_ROWS_CHECKED = 1000
_TOLERATED_GROWTH = 1.02
_TOLERATED_SHARE_OF_SPREAD = 1e-4


def digits_needed(tree: Tree, dataset: Dataset, settings: Settings) -> int:
    """The fewest significant digits, four or more, at which the formula as shown fits as the real one."""
    training = np.flatnonzero(~dataset.held_out)
    rows = training[:: -(-training.size // _ROWS_CHECKED)]
    x, y, weights = dataset.x[:, rows], dataset.y[rows], dataset.weights[rows]
    spread = settings.objective.error(np.full_like(y, np.median(y)), y, weights)
    exact = settings.objective.error(evaluate(tree, x), y, weights)
    tolerated = _TOLERATED_GROWTH * exact + _TOLERATED_SHARE_OF_SPREAD * spread
    for digits in range(SHORT_DIGITS, ALL_DIGITS):
        if settings.objective.error(evaluate(_rounded(tree, digits), x), y, weights) <= tolerated:
            return digits
    return ALL_DIGITS


def _rounded(tree: Tree, digits: int) -> Tree:
    def shown(_: int, node: Tree) -> Tree:
        if not is_plain_number(node) or exact_form(node):
            return node
        return Parameter(float(f"{node.value:.{digits}g}"))

    return rebuilt(tree, shown)
