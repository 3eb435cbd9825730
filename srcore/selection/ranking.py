"""The models of a front, ranked by the length of the description that each gives of the data."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from srcore.expressions.literals import code_length
from srcore.expressions.tree import Literal, Tree, constants_of, evaluate, size
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.rows import effective_rows, independent_rows
from srcore.problem.settings import Settings
from srcore.selection.noise import growing_noise, length_of_residuals, residuals_once_refitted, sample_of

BLOW_UP = 3.0
"""How many times worse than on the training rows, and than the best on the front, validation may be."""
ROUGH = 0.1
"""A fit that leaves more of the target's spread is no law. It serves to predict, and nodes cost half."""
READABLE, WORTH_A_NODE = 30, 0.05
"""A closer fit is good enough to be read: each node beyond so many must cut the error by this share."""
ALL_BUT_EXACT = 1e-6
MOST_NOISE = 0.25
"""A fit that leaves more of the target's spread leaves more than noise in its residuals."""
BORNE_OUT = 1.5
"""A model whose validation error is so many times lower than another's does not owe that to noise."""

Filter = Callable[[Model], bool]


def description_length(tree: Tree, error: float, rows: float, node_cost: float) -> float:
    """Of the form and the constants, in nats. `error` is a share of the simplest model's.

    A parameter must be written as precisely as the fit is close, so it gives back what one row gained.
    """
    fitted = math.log(rows) / 2 - math.log(error)
    costs = [
        min(code_length(each.value), fitted) if isinstance(each, Literal) else fitted
        for each in constants_of(tree).values()
    ]
    # In a tiny table a row or two can hold all the error, and some long form always fits those by luck.
    size_penalty = 1.5 * size(tree) ** 2 / rows
    return size(tree) * node_cost + size_penalty + sum(costs)


class Ranking:
    """Each method gives the best model that a filter allows, or the simplest if it allows none."""

    def __init__(self, front: Sequence[Model], dataset: Dataset, settings: Settings) -> None:
        self._front, self._dataset = front, dataset
        counted = independent_rows(dataset, settings.classifies)
        weights, held_out = dataset.weights[counted], dataset.held_out[counted]
        self._rows = effective_rows(weights[~held_out])
        self._validation_rows = effective_rows(weights[held_out]) if held_out.any() else 0
        self._node_cost = math.log(len(settings.operators) + len(dataset.inputs) + 1)
        self.floor = settings.objective.floor(dataset)
        self._spread = max(front[0].train_error, self.floor)

    def for_classes(self, allowed: Filter) -> Model:
        dataset, rows = self._dataset, self._rows + self._validation_rows

        def length(model: Model) -> float:
            log_loss = Objective(loss=Loss.LOG).error(
                evaluate(model.tree, dataset.x), dataset.y, dataset.weights
            )
            return rows * log_loss + description_length(model.tree, 1, self._rows, self._node_cost)

        sound = [model for model in self._front if model.validation_error != math.inf]
        return self._shortest(sound, length, allowed)

    def for_numbers(self, allowed: Filter) -> Model:
        """A first ranking tells how close the fit is, and that sets the price of nodes in a second."""
        sound, lengths = self._sound, self._lengths
        plain = self._shortest(sound, lambda model: lengths[model.id], allowed)
        if plain.train_error <= ROUGH * self._spread:
            return self._shortest(
                self._worth_reading(sound),
                lambda model: lengths[model.id] + self._size_penalty(model),
                allowed,
            )
        if plain is self._front[0]:
            return plain
        return self._shortest(
            sound, lambda model: lengths[model.id] - self._node_cost * model.size / 2, allowed
        )

    def for_growing_noise(self, chosen: Model, allowed: Filter) -> Model:
        """A simpler model, if the chosen one owes its lower squared error to the few rows with most noise."""
        if not self.floor < chosen.train_error <= MOST_NOISE * self._spread:
            return chosen
        sample = sample_of(self._dataset)
        if (scale := growing_noise(evaluate(chosen.tree, sample.x), sample)) is None:
            return chosen

        def length(model: Model) -> float:
            return length_of_residuals(
                residuals_once_refitted(model.tree, sample, scale)
            ) + self._form_length(model)

        worst = BORNE_OUT * (chosen.validation_error or 0.0)
        simpler = [
            model
            for model in self._sound
            if model.complexity <= chosen.complexity and (model.validation_error or 0.0) <= worst
        ]
        return self._shortest(simpler, length, allowed)

    def _shortest(self, models: Iterable[Model], length: Callable[[Model], float], allowed: Filter) -> Model:
        return next(filter(allowed, sorted(models, key=length)), self._front[0])

    @cached_property
    def _lengths(self) -> dict[str, float]:
        return {model.id: self._length(model) for model in self._sound}

    def _length(self, model: Model) -> float:
        """Under a loss in the target's units, each residual costs `ln(error)` plus a constant."""
        training = self._rows * math.log(self._share(model))
        validation = self._validation_rows * math.log(max(model.validation_error or 0.0, self.floor))
        return training + validation + self._form_length(model)

    def _form_length(self, model: Model) -> float:
        return description_length(model.tree, self._share(model), self._rows, self._node_cost)

    def _share(self, model: Model) -> float:
        return max(model.train_error, self.floor) / self._spread

    def _size_penalty(self, model: Model) -> float:
        """What the nodes beyond a readable size cost."""
        return (self._rows + self._validation_rows) * WORTH_A_NODE * max(model.size - READABLE, 0)

    def _worth_reading(self, models: Sequence[Model]) -> Sequence[Model]:
        """Past a readable model that is all but exact, long ones gain by spikes that mend a row or two."""
        near = ALL_BUT_EXACT * self._front[0].train_error
        if not any(model.size <= READABLE and model.train_error < near for model in models):
            return models
        return [model for model in models if model.size <= READABLE or model.train_error <= self.floor]

    @cached_property
    def _sound(self) -> Sequence[Model]:
        """The models that do not blow up on the validation rows."""
        best = min(model.validation_error or 0.0 for model in self._front)
        sound = [
            model
            for model in self._front
            if (model.validation_error or 0.0) < BLOW_UP * max(model.train_error, best, self.floor)
        ]
        return sound or self._front
