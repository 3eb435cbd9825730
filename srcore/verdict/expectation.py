"""What a formula and the baselines would predict for rows that they had not seen."""

from dataclasses import dataclass, replace

import numpy as np

from srcore.diagnostics.baselines import allows_linear_fit, fair_sample, linear_fit
from srcore.expressions.tree import Literal, Parameter, Tree, evaluate, further_values, rebuilt
from srcore.fitting.blocks import Blocks
from srcore.fitting.jacobian import Directions, values_and_jacobian
from srcore.fitting.leverage import FLAT, leverages
from srcore.fitting.template import Template
from srcore.problem.dataset import Dataset
from srcore.problem.losses import probability
from srcore.problem.objective import Objective
from srcore.problem.rows import some_rows, subset

_TRAINING_ROWS = 3000
_VALIDATION_ROWS = 20_000
_MOST_LEVERAGE = 0.999


@dataclass(frozen=True, eq=False)
class Expectation:
    """On the validation rows if there are any, and otherwise on each row as if it had been left out."""

    dataset: Dataset
    objective: Objective

    @classmethod
    def of(cls, dataset: Dataset, objective: Objective) -> "Expectation":
        """Of a large table, on a fixed sample."""
        train, unseen = np.flatnonzero(~dataset.held_out), np.flatnonzero(dataset.held_out)
        unseen = unseen[some_rows(len(unseen), _VALIDATION_ROWS)]
        if objective.classifies:
            train, weights = fair_sample(dataset, _TRAINING_ROWS)
        else:
            train = train[some_rows(len(train), _TRAINING_ROWS)]
            weights = dataset.weights[train]
        sample = subset(dataset, np.r_[train, unseen])
        return cls(replace(sample, weights=np.r_[weights, dataset.weights[unseen]]), objective)

    @property
    def is_validated(self) -> bool:
        return bool(self.dataset.held_out.any())

    @property
    def rows(self) -> np.ndarray:
        """True for those that the predictions are for."""
        return self.dataset.held_out == self.is_validated

    def of_formula(self, tree: Tree) -> np.ndarray:
        """Its form has seen each row too, and is taken to have followed it as much as its numbers have."""
        predicted = evaluate(tree, self.dataset.x[:, self.rows])
        if self.is_validated:
            return predicted
        jacobian, blocks = (
            jacobian_of(tree, self.dataset.x),
            Blocks.of(_opened(tree, self.dataset.x), self.dataset.x),
        )
        # No form was chosen for one group's values.
        times = 1 + len(jacobian) / (len(jacobian) + further_values(tree) or 1)
        return self._left_out(predicted, jacobian, times, blocks)

    def of_constant(self) -> np.ndarray:
        predicted = linear_fit(self.dataset.x[:0], self.dataset, self.objective)[self.rows]
        # Left out, each row would score below all of the other class, which AUC takes for a ranking.
        if self.is_validated or self.objective.classifies:
            return predicted
        return self._left_out(predicted, np.ones((1, len(predicted))))

    def of_linear_fit(self) -> np.ndarray | None:
        if not allows_linear_fit(self.dataset):
            return None
        x = self.dataset.x[: len(self.dataset.formula_inputs)]
        predicted = linear_fit(x, self.dataset, self.objective)[self.rows]
        if self.is_validated:
            return predicted
        design = np.vstack([np.ones(x.shape[1]), x - x.mean(axis=1, keepdims=True)])
        return self._left_out(predicted, design * predicted if self.objective.log_target else design)

    def _left_out(
        self, predicted: np.ndarray, jacobian: np.ndarray, times: float = 1, blocks: Blocks | None = None
    ) -> np.ndarray:
        """Allen's PRESS: a row with leverage h has drawn the fit towards it by h/(1 - h) of its residual."""
        objective, y, weights = self.objective, self.dataset.y, self.dataset.weights
        roots = np.sqrt(weights / weights.max())
        if objective.classifies:
            # Pregibon's one step. Its cap is for rows on the wrong side of a steep boundary.
            chances = probability(predicted)
            pull = times * (2 * y - 1) / np.maximum(np.where(y, chances, 1 - chances), 1e-3)
            return predicted - _odds_of_leverage(jacobian * roots * np.sqrt(chances * (1 - chances))) * pull
        scales = predicted if objective.log_target else objective.scales(y)
        pull = objective.linked(y) - objective.linked(predicted)
        pull *= times * objective.trust(pull)
        return objective.unlinked(
            objective.linked(predicted) - _odds_of_leverage(jacobian * roots / scales, blocks) * pull
        )


def _opened(tree: Tree, x: np.ndarray) -> Template:
    opened = rebuilt(tree, lambda _, node: Parameter(node.value) if isinstance(node, Literal) else node)
    return Template.of(opened, len(x))


def jacobian_of(tree: Tree, x: np.ndarray) -> np.ndarray:
    """By all of its numbers, since even a literal was mostly chosen to fit."""
    template = _opened(tree, x)
    return values_and_jacobian(template, x, template.values)[1]


def free_numbers(tree: Tree, x: np.ndarray) -> int:
    """How many of its numbers the rows must settle. `a*(b*x)` has one."""
    jacobian = jacobian_of(tree, x)
    return len(Directions.of(jacobian, FLAT).strengths) + further_values(tree) if len(jacobian) else 0


def _odds_of_leverage(jacobian: np.ndarray, blocks: Blocks | None = None) -> np.ndarray:
    shares = np.minimum(leverages(jacobian, blocks), _MOST_LEVERAGE)
    return shares / (1 - shares)
