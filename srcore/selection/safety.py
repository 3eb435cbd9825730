"""Leaving out the models that are not safe between the rows and beyond them, unless the data insist."""

import math
from collections.abc import Sequence

from srcore.expressions.tree import Tree
from srcore.kernels.constraints import AROUND_ROWS, HANDICAP_AMONG, HANDICAP_AROUND, Constraint, violation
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


def _handicap(tree: Tree, dataset: Dataset, classifies: bool) -> float:
    if violation(tree, training_domain(dataset), Constraint.NO_POLE):
        return HANDICAP_AMONG
    return HANDICAP_AROUND if violation(tree, surroundings(dataset, classifies), AROUND_ROWS) else 1.0
