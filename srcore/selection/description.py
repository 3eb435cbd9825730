"""How long a description each model gives of the data, in nats (Rissanen, 1978). The shortest is picked."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from srcore.expressions.prices import price
from srcore.expressions.tree import GroupParameter, Tree, columns_used, evaluate, group_parameters, nodes
from srcore.fitting.leverage import leverages
from srcore.fitting.residuals import FitProblem
from srcore.fitting.template import Template
from srcore.kernels.constraints import HANDICAP_AMONG, Constraint
from srcore.problem.dataset import Dataset
from srcore.problem.domain import training_domain
from srcore.problem.lengths import form_length, reading_price
from srcore.problem.losses import Loss
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.rows import independent_rows, some_rows, spread, subset, telling_rows, training_sample
from srcore.problem.settings import Complexity, Settings
from srcore.selection.safety import fault
from srcore.selection.turns import turns_back

BREAKS_DOWN, RUNS_WILD, TURNS_BACK = 40.0, 15.0, 4.0
"""In nats: the evidence needed if, beyond the rows, a model has a pole or no value, soars, or reverses."""
IGNORED = 5.0
"""In nats: a model that lacks an input in which it was told to rise, fall or curve obeys only in letter."""
BLOW_UP = 3.0
"""How many times worse than on the training rows, and than the best on the front, validation may be."""
_STUDENT = 1.5
"""The robust loss times this is the log-likelihood under Student's noise with two degrees of freedom."""
_LEVERAGE_ROWS = 1000
_LEAST_FREEDOM = 1e-6


class Descriptions:
    """Of the models of a front that do not blow up on the validation rows."""

    def __init__(self, front: Sequence[Model], dataset: Dataset, settings: Settings) -> None:
        self._dataset, self._objective = dataset, settings.objective
        counted = np.zeros(len(dataset.y), dtype=bool)
        counted[independent_rows(dataset, settings.classifies)] = True
        unseen = telling_rows(dataset, counted & dataset.held_out)
        self.rows = telling_rows(dataset, counted & ~dataset.held_out) + unseen
        self._unseen_share, self._floor = unseen / self.rows, settings.objective.floor(dataset)
        self.models = self._sound(front)
        is_priced = settings.complexity == Complexity.PRICE
        prices = [(each.tree, each.complexity if is_priced else price(each.tree)) for each in self.models]
        units = settings.units_of(dataset)
        self.prices = np.array([reading_price(tree, each, units) for tree, each in prices])
        self.errors = np.array(
            [self._error(model) * self._for_own_values(model.tree) for model in self.models]
        )
        """On all rows. Its logarithm is what a row costs in nats, so for classes it is e to the log loss."""
        self.are_plain = not settings.classifies and settings.loss != Loss.ROBUST
        """Whether those errors are in the units of the front's."""
        told = {dataset.inputs.index(rule.inputs[0]) for rule in settings.rules if rule.claim.order}
        self._forms = np.array(
            [
                form_length(model.tree, each, len(dataset.formula_inputs), units)
                + IGNORED * len(told.difference(columns_used(model.tree)))
                for model, each in zip(self.models, self.prices.tolist(), strict=True)
            ]
        )
        self._doubts = cache(self._doubts_of)

    def shortest(self, rows: float, reading: float = 0.0, blur: float = 0.0) -> int:
        """The place of the best model, if so many rows count and errors hold a `blur`.

        The square of a price costs `reading` nats. Doubts only add to a length, and take time to find,
        so they are sought in the leaders alone.
        """

        def length(place: int, factor: float = 1.0, nats: float = 0.0) -> float:
            return rows * math.log(math.hypot(self.errors[place] * factor, blur)) + forms[place] + nats

        # Among a million guesses, some long form always fits a few rows by luck.
        forms = self._forms + max(reading, 0.5 / self.rows) * self.prices**2
        best, least = 0, math.inf
        for place in sorted(range(len(self.models)), key=length):
            if length(place) < least and (doubted := length(place, *self._doubts(place))) < least:
                best, least = place, doubted
        return best

    def _sound(self, front: Sequence[Model]) -> list[Model]:
        best = min(model.validation_error or 0.0 for model in front)
        slack = math.inf if self._objective.classifies else BLOW_UP
        return [
            model
            for model in front
            if (model.validation_error or 0.0) < slack * max(model.train_error, best, self._floor)
        ] or list(front[:1])

    def _error(self, model: Model) -> float:
        if self._objective.classifies:
            rows = self._dataset
            loss = Objective(loss=Loss.LOG).error(evaluate(model.tree, rows.x), rows.y, rows.weights)
            return math.exp(min(loss, 100))
        seen, unseen = (max(each or 0.0, self._floor) for each in (model.train_error, model.validation_error))
        error = seen * (unseen / seen) ** self._unseen_share
        # Outliers add the same to each model's square, and so hide its gain from the logarithm alone.
        if self._objective.loss == Loss.ROBUST:
            return error * math.exp(min(_STUDENT * (error / self._objective.threshold) ** 2, 100))
        return error

    def _for_own_values(self, tree: Tree) -> float:
        """What its error counts times. Each group's value costs half the logarithm of its rows (Schwarz)."""
        groups = len(self._dataset.groups)
        share = len(group_parameters(tree)) * groups / self.rows
        if not share:
            return 1.0
        return math.exp(share * math.log(self.rows / groups) / 2) / math.sqrt(max(1 - share, _LEAST_FREEDOM))

    def _doubts_of(self, place: int) -> tuple[float, float]:
        """What its error counts times, and nats to add. An exact fit is believed."""
        model, dataset, classifies = self.models[place], self._dataset, self._objective.classifies
        if max(model.train_error, model.validation_error or 0.0) <= self._floor and not classifies:
            return 1.0, 0.0
        factor = 1.0 if classifies else self._spikiness(model.tree)
        broken, is_among_rows = fault(model.tree, dataset, classifies)
        if is_among_rows:
            return factor * HANDICAP_AMONG, BREAKS_DOWN
        if broken:
            return factor, RUNS_WILD if broken.constraint == Constraint.TAME else BREAKS_DOWN
        if classifies:
            return factor, 0.0
        sample = training_sample(dataset)
        miss = spread(sample.y - evaluate(model.tree, sample.x), sample.weights)
        return factor, TURNS_BACK * turns_back(model.tree, training_domain(dataset), miss)

    def _spikiness(self, tree: Tree) -> float:
        """How much larger an error to expect on rows left out. A spike would miss its own row by far."""
        sample = training_sample(self._dataset)
        sample = subset(sample, some_rows(len(sample.y), _LEVERAGE_ROWS))
        own = [place for place, node in enumerate(nodes(tree)) if isinstance(node, GroupParameter)]
        template = Template.of(tree, len(sample.inputs), held=own)
        jacobian = FitProblem.of(template, sample, self._objective).residuals(template.values)[1]
        freedoms = np.maximum(1 - leverages(jacobian), _LEAST_FREEDOM)
        return float(np.mean(1 / freedoms) ** 0.5)
