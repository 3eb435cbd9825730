"""Leaving out the models that are not safe between the rows and beyond them, unless the data insist."""

import math
from collections.abc import Sequence

from srcore.expressions.tree import Tree
from srcore.kernels.constraints import (
    AROUND_ROWS,
    HANDICAP_AMONG,
    HANDICAP_AROUND,
    Constraint,
    Violation,
    violation,
)
from srcore.problem.dataset import Dataset
from srcore.problem.domain import surroundings, training_domain


def believable(
    trees: Sequence[Tree], errors: Sequence[float], dataset: Dataset, classifies: bool
) -> list[int]:
    """The positions of the safe formulas, and of those that beat them all under the search's handicap."""
    handicaps = [_handicap(tree, dataset, classifies) for tree in trees]
    pairs = list(zip(errors, handicaps, strict=True))
    to_beat = min((error for error, handicap in pairs if handicap == 1), default=math.inf)
    return [at for at, (error, handicap) in enumerate(pairs) if handicap == 1 or error * handicap < to_beat]


def fault(tree: Tree, dataset: Dataset, classifies: bool) -> tuple[Violation | None, bool]:
    """The gravest, and whether it is a pole among the rows rather than trouble around them."""
    if pole := violation(tree, training_domain(dataset), Constraint.NO_POLE):
        return pole, True
    return violation(tree, surroundings(dataset, classifies), AROUND_ROWS), False


def _handicap(tree: Tree, dataset: Dataset, classifies: bool) -> float:
    broken, is_among_rows = fault(tree, dataset, classifies)
    if not broken:
        return 1.0
    return HANDICAP_AMONG if is_among_rows else HANDICAP_AROUND
