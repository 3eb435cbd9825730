"""Two starting points on a front. A person picks."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from srcore.analysis.poles import has_pole_among_data
from srcore.formulas.tree import Constant, Tree, evaluate, nodes, size
from srcore.search.boosting.stopping import best_sum
from srcore.search.class_scoring import class_error
from srcore.search.rounds import Model
from srcore.search.scoring import effective_rows, error_floor
from srcore.search.settings import Loss, Settings, Strategy
from srcore.tables.dataset import Dataset

BLOW_UP = 3.0
"""How many times worse than on the training rows, and than the best on the front, validation may be."""
ROUGH = 0.1
"""A fit that leaves more of the target's spread is no law. It serves to predict, and nodes cost half."""
READABLE, WORTH_A_NODE = 30, 0.05
"""A closer fit is good enough to be read: each node beyond so many must cut the error by this share."""
ALL_BUT_EXACT = 1e-6
POLE_GAIN = 20
"""How many times smaller a pole among the data must make both errors, to be believed."""


def elbow(front: Sequence[Model], floor: float) -> Model:
    """The model nearest the origin, once complexity and log error each run from 0 to 1 over the front."""
    points = np.array([(model.complexity, math.log(max(model.train_error, floor))) for model in front])
    spans = np.ptp(points, axis=0)
    distances = np.hypot(*((points - points.min(axis=0)) / np.where(spans > 0, spans, 1)).T)
    # Of equals, the more accurate: on a front of two, the first is mostly a constant.
    return front[len(front) - 1 - int(distances[::-1].argmin())]


def recommended(front: Sequence[Model], dataset: Dataset, settings: Settings) -> Model:
    """The shortest description of all rows, among the models that hold up outside the training rows."""
    if settings.strategy == Strategy.BOOSTING:
        return best_sum(front, dataset, settings)
    floor, weights, held_out = error_floor(dataset, settings), dataset.weights, dataset.held_out
    rows = effective_rows(weights[~held_out])
    validation_rows = effective_rows(weights[held_out]) if held_out.any() else 0
    node_cost = math.log(len(settings.operators) + len(dataset.inputs) + 1)
    spread = max(front[0].train_error, floor)

    def length_for_numbers(model: Model) -> float:
        """Under a loss in the target's units, each residual costs `ln(error)` plus a constant."""
        error = max(model.train_error, floor) / spread
        misses = rows * math.log(error) + validation_rows * math.log(
            max(model.validation_error or 0.0, floor)
        )
        return misses + description_length(model.tree, error, rows, node_cost)

    def length_for_classes(model: Model) -> float:
        log_loss = class_error(evaluate(model.tree, dataset.x), dataset.y, weights, Loss.LOG)
        return (rows + validation_rows) * log_loss + description_length(model.tree, 1, rows, node_cost)

    @cache
    def is_free_of_poles(place: int) -> bool:
        return not has_pole_among_data(front[place].tree, dataset)

    def shortest(lengths: Mapping[int, float], allowed: Callable[[int], bool]) -> Model:
        """`lengths` go by the place on the front."""
        return front[next(filter(allowed, sorted(lengths, key=lengths.__getitem__)), 0)]

    if settings.classifies:
        sound = [place for place, model in enumerate(front) if model.validation_error != math.inf]
        return shortest({place: length_for_classes(front[place]) for place in sound}, is_free_of_poles)
    lengths = {place: length_for_numbers(front[place]) for place in _sound(front, floor)}

    def pick(allowed: Callable[[int], bool]) -> Model:
        plain = shortest(lengths, allowed)
        if plain.train_error <= ROUGH * spread:
            return shortest(_priced_for_reading(front, lengths, rows + validation_rows, floor), allowed)
        if plain is front[0]:
            return plain
        return shortest(
            {place: lengths[place] - node_cost * front[place].size / 2 for place in lengths}, allowed
        )

    safe, bold = pick(is_free_of_poles), pick(lambda place: True)
    return bold if _shows_its_pole(bold, safe, floor) else safe


def _shows_its_pole(bold: Model, safe: Model, floor: float) -> bool:
    """A pole that only serves an outlier neither fits exactly nor helps on the validation rows."""
    if bold.train_error <= floor < safe.train_error:
        return True
    return POLE_GAIN * bold.train_error < safe.train_error and POLE_GAIN * (bold.validation_error or 0.0) < (
        safe.validation_error or 0.0
    )


def description_length(tree: Tree, error: float, rows: float, node_cost: float) -> float:
    """Of the form and the constants, in nats. `error` is a share of the simplest model's.

    A fitted constant must be written as precisely as the fit is close, so it gives back what one row gained.
    """
    fitted = math.log(rows) / 2 - math.log(error)
    constants = [abs(2 * node.value) for node in nodes(tree) if isinstance(node, Constant)]
    costs = [
        min(math.log(halves), fitted) if halves.is_integer() and halves else fitted for halves in constants
    ]
    # In a tiny table a row or two can hold all the error, and some long form always fits those by luck.
    luck = 1.5 * size(tree) ** 2 / rows
    return size(tree) * node_cost + luck + sum(costs)


def _priced_for_reading(
    front: Sequence[Model], lengths: Mapping[int, float], rows: float, floor: float
) -> dict[int, float]:
    """Long models pay for their extra nodes.

    Past a readable one that is all but exact, they gain by spikes that mend a row or two, and are left out.
    """
    short = [place for place in lengths if front[place].size <= READABLE]
    settled = any(front[place].train_error < ALL_BUT_EXACT * front[0].train_error for place in short)
    return {
        place: length + rows * WORTH_A_NODE * max(front[place].size - READABLE, 0)
        for place, length in lengths.items()
        if not settled or place in short or front[place].train_error <= floor
    }


def _sound(front: Sequence[Model], floor: float) -> Sequence[int]:
    """The places of the models that do not blow up on the validation rows."""
    best = min(model.validation_error or 0.0 for model in front)
    sound = [
        place
        for place, model in enumerate(front)
        if (model.validation_error or 0.0) < BLOW_UP * max(model.train_error, best, floor)
    ]
    return sound or range(len(front))
