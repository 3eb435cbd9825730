"""Three starting points on a front. A person picks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from srcore.boosting.stopping import best_sum
from srcore.problem.dataset import Dataset
from srcore.problem.lengths import is_closed
from srcore.problem.model import Model
from srcore.problem.settings import Settings, Strategy
from srcore.selection.description import Descriptions

PERSUASIVE_ROWS = 300
"""No table persuades a reader more than so many rows would: with enough, any wrinkle is significant."""
PERSUASIVE_WITH_UNITS = 1000
"""Where the units leave room for a law, a small gain is more likely to be a part of it."""
READING = 0.02
"""The effort of reading grows with the square of the price. In nats."""
BLUR, MOST_BLUR = 60, 0.2
"""Where longer formulas keep gaining, none is the law, and a reader cares for the spread explained and not
for the last digits. Errors are then blurred by so many times that gain, up to this share of a constant's."""


class Choice(NamedTuple):
    recommended: Model
    """To read and defend."""
    accurate: Model
    """To predict with."""


def choose(front: Sequence[Model], dataset: Dataset, settings: Settings) -> Choice:
    """The shortest description of the rows: as they are, and for a reader."""
    if settings.strategy == Strategy.BOOSTING:
        return Choice(*[best_sum(front, dataset, settings.objective)] * 2)
    lengths = Descriptions(front, dataset, settings)
    accurate, errors = lengths.shortest(lengths.rows), lengths.errors
    persuasive = PERSUASIVE_WITH_UNITS if is_closed(settings.units_of(dataset)) else PERSUASIVE_ROWS
    rows = lengths.rows / math.hypot(1, lengths.rows / persuasive)
    # Only a gain that the rows beyond those prove says so.
    gain = (errors[lengths.shortest(rows, READING)] - errors[accurate]) * (1 - rows / lengths.rows)
    blur = min(BLUR * max(gain, 0), MOST_BLUR * front[0].train_error) if lengths.are_plain else 0.0
    return Choice(lengths.models[lengths.shortest(rows, READING, blur)], lengths.models[accurate])


def elbow(front: Sequence[Model], floor: float) -> Model:
    """The model nearest the origin, once complexity and log error each run from 0 to 1 over the front."""
    points = np.array([(model.complexity, math.log(max(model.train_error, floor))) for model in front])
    spans = np.ptp(points, axis=0)
    distances = np.hypot(*((points - points.min(axis=0)) / np.where(spans > 0, spans, 1)).T)
    # Of equals, the more accurate: on a front of two, the first is mostly a constant.
    return front[len(front) - 1 - int(distances[::-1].argmin())]
