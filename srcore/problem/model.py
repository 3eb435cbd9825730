"""A formula that was kept, with its scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from srcore.expressions.origins import Origin
from srcore.expressions.tree import Tree, size
from srcore.problem.complexity import complexity
from srcore.problem.settings import Settings


@dataclass(frozen=True)
class Scores:
    """An error that is only rounding noise is 0."""

    size: int
    complexity: int
    train_error: float
    validation_error: float | None
    """None when no rows are held out; infinite when the formula fails on one of them."""


@dataclass(frozen=True)
class Model:
    id: str
    tree: Tree
    scores: Scores
    origin: Origin
    progress: float
    """How far through its round it was found, from 0 to 1."""

    def rewritten(self, tree: Tree, names: Sequence[str], settings: Settings) -> Self:
        """As another formula that predicts the same, such as one with derived columns written out."""
        scores = replace(self.scores, size=size(tree), complexity=complexity(tree, names, settings))
        return replace(self, tree=tree, scores=scores)

    @property
    def size(self) -> int:
        return self.scores.size

    @property
    def complexity(self) -> int:
        return self.scores.complexity

    @property
    def train_error(self) -> float:
        return self.scores.train_error

    @property
    def validation_error(self) -> float | None:
        return self.scores.validation_error

    @property
    def finite_errors(self) -> dict[str, float | None]:
        """By name, for JSON and CSV, which have no infinity."""
        errors = {"train_error": self.train_error, "validation_error": self.validation_error}
        return {
            name: each if each is not None and math.isfinite(each) else None for name, each in errors.items()
        }
