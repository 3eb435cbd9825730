"""Behavioural crowding: how many others in a pool predict nearly the same values."""

import numpy as np

from srcore.kernels.compiler import address, kernel, summing
from srcore.kernels.interpreter.evaluation import forward, line, line_of
from srcore.kernels.layout import BEHAVIOUR_ROWS, SCREEN, Data, DataType, IslandType, PoolType, Record
from srcore.kernels.signatures import void

NEAR = 0.5
"""Another formula is near if it differs from this one by less than this share of this one's error."""


@summing
def _squared_distance(behaviours: np.ndarray, first: int, second: int) -> float:
    a, b = address(behaviours, first * BEHAVIOUR_ROWS), address(behaviours, second * BEHAVIOUR_ROWS)
    total = 0.0
    for row in range(BEHAVIOUR_ROWS):
        total += (a[row] - b[row]) * (a[row] - b[row])
    return total / BEHAVIOUR_ROWS


@kernel(void(IslandType, PoolType, DataType))
def measure_crowding(island: Record, pool: Record, data: Data) -> None:
    sheet, behaviours = data.double[SCREEN], island.behaviours
    for place in range(pool.count):
        member = pool.member[place]
        forward(member, sheet, 0, sheet.shape[1])
        values = line(sheet, line_of(member, member.size - 1))
        for row in range(BEHAVIOUR_ROWS):
            behaviours[place, row] = values[row * sheet.shape[1] // BEHAVIOUR_ROWS] / island.rules.spread
    for place in range(pool.count):
        crowd = 0
        for other in range(pool.count):
            crowd += _squared_distance(behaviours, place, other) < (NEAR * pool.fitness[place]) ** 2
        pool.staleness[place] = pool.member[place].staleness = crowd
