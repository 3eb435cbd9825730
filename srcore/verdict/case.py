"""A model under judgement, with what several parts of its verdict need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from srcore.diagnostics.factors import Factor, factors_of
from srcore.expressions.outputs import probability
from srcore.expressions.tree import Tree, columns_used, evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.domain import Domain
from srcore.problem.losses import Loss, Penalty
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.rows import telling_rows
from srcore.tables.features import Feature
from srcore.verdict.expectation import Expectation, free_numbers
from srcore.verdict.outliers import outliers

ROUNDING = 1e-3
"""A smaller miss, as a share of the target's spread, is likely that of values saved to a few digits."""
_LEVELS = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True, eq=False)
class Grounds:
    """All that the verdicts on one run's models share."""

    dataset: Dataset
    objective: Objective
    features: Sequence[Feature] = ()
    domain: Domain | None = None
    """With the user's rules."""

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return factors_of(self.dataset, self.features)

    @cached_property
    def expectation(self) -> Expectation:
        """A user's own loss may refuse what a baseline predicts, so those are fitted without it."""
        return Expectation.of(
            self.dataset, self.objective.smooth if self.objective.function else self.objective
        )

    @property
    def sample(self) -> Dataset:
        return self.expectation.dataset

    @cached_property
    def rows(self) -> float:
        """How many the models were fitted to."""
        return telling_rows(self.dataset, ~self.dataset.held_out)

    @cached_property
    def floor(self) -> float:
        return self.objective.floor(self.dataset)

    @cached_property
    def measure(self) -> Objective:
        """The run's own, but for one that eases off, which means little to a reader."""
        return replace(self.objective, loss=Loss.SQUARED) if self.objective.eases_off else self.objective

    @property
    def is_robust(self) -> bool:
        """Whether the loss is one that lets outliers go."""
        objective = self.objective
        is_gentle = objective.loss.penalty == Penalty.ABSOLUTE or objective.eases_off
        return is_gentle and not (objective.share_below or objective.function)

    @property
    def is_weighted(self) -> bool:
        return bool(np.ptp(self.dataset.weights))

    @cached_property
    def constant(self) -> np.ndarray:
        return self.expectation.of_constant()

    @cached_property
    def linear(self) -> np.ndarray | None:
        return None if self.objective.function else self.expectation.of_linear_fit()

    def outcome(self, tree: Tree) -> Tree:
        """What a formula predicts: for classes, the probability."""
        return probability(tree) if self.objective.classifies else tree


@dataclass(frozen=True, eq=False)
class Case:
    model: Model
    grounds: Grounds

    @property
    def is_constant(self) -> bool:
        return not columns_used(self.model.tree)

    @property
    def is_exact(self) -> bool:
        worst = max(self.model.train_error, self.model.validation_error or 0.0)
        return worst <= self.grounds.floor and not self.grounds.objective.classifies

    @cached_property
    def numbers(self) -> int:
        sample = self.grounds.sample
        return free_numbers(self.model.tree, sample.x[:, ~sample.held_out])

    @cached_property
    def unseen(self) -> np.ndarray:
        """Its predictions for the rows of the expectation."""
        return self.grounds.expectation.of_formula(self.model.tree)

    @cached_property
    def usual(self) -> np.ndarray:
        """Which of those rows count. Under a robust loss the outliers do not, as they drown the rest."""
        grounds, sample = self.grounds, self.grounds.sample
        usual = np.ones(len(sample.y), dtype=bool)
        if grounds.is_robust:
            predicted = evaluate(self.model.tree, sample.x)
            usual[outliers(grounds.objective.residuals(predicted, sample.y), self.numbers)] = False
            # Where the formula leaves the range of all rows, the fault is its own.
            usual |= (predicted < sample.y.min() - self.model.train_error) | (
                predicted > sample.y.max() + self.model.train_error
            )
        usual = usual[grounds.expectation.rows]
        return usual if usual.any() else ~usual

    def error_of(self, predicted: np.ndarray | None, measure: Objective | None = None) -> float:
        """Of any predictions for the rows of the expectation. By default it is in the grounds' measure."""
        if predicted is None:
            return np.inf
        sample, rows = self.grounds.sample, self.grounds.expectation.rows
        values = predicted, sample.y[rows], sample.weights[rows]
        return (measure or self.grounds.measure).error(*(each[self.usual] for each in values))

    @cached_property
    def error(self) -> float:
        """On new rows. A user's own loss is only asked about predictions that the formula really makes."""
        model = self.model
        if self.grounds.objective.function or model.validation_error == np.inf:
            return model.train_error if model.validation_error is None else model.validation_error
        return self.error_of(self.unseen)

    @cached_property
    def constant_error(self) -> float:
        """Only trying tells which constant a user's own loss favours."""
        grounds, tried = self.grounds, [self.grounds.constant]
        if grounds.objective.function and not grounds.objective.classifies:
            levels = np.quantile(grounds.sample.y[~grounds.sample.held_out], _LEVELS)
            tried = [np.full_like(grounds.constant, level) for level in levels]
        return min(map(self.error_of, tried))

    @property
    def share_left(self) -> float:
        """Its error against a constant's."""
        if self.is_exact:
            return 0.0
        return self.error / self.constant_error if self.constant_error else 1.0
