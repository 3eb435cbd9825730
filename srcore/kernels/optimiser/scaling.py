"""Linear scaling alone, for searches that fit no other constants."""

import numpy as np
from numba import float64

from srcore.kernels.compiler import Pointer, address, kernel, summing
from srcore.kernels.interpreter.evaluation import line, predict
from srcore.kernels.interpreter.vector_maths import like
from srcore.kernels.layout import (
    CENTRED_TARGET,
    DESIGN,
    RESIDUAL,
    SHARE,
    SHEET_TYPES,
    SQUARED,
    TARGET,
    IslandType,
    ProgramType,
    Record,
)
from srcore.kernels.optimiser.fitting import SINGLE_FLOOR, pass_cost
from srcore.kernels.optimiser.losses import loss


@summing
def _moments(values: Pointer, sheet: np.ndarray) -> tuple[float, float, float]:
    """The mean, the variance and the covariance with the target."""
    share, target = line(sheet, SHARE), line(sheet, CENTRED_TARGET)
    origin = values[sheet.shape[1] // 2]  # sums about one of the values lose no digits to a large mean
    mean = square = cross = like(origin, 0.0)
    for row in range(sheet.shape[1]):
        value = values[row] - origin
        mean += share[row] * value
        square += share[row] * value * value
        cross += target[row] * value
    centre = np.float64(mean)
    return centre + origin, square - centre * centre, np.float64(cross)


@kernel(*(float64(IslandType, ProgramType, sheet) for sheet in SHEET_TYPES))
def linear_scaling(island: Record, program: Record, sheet: np.ndarray) -> float:
    """Solve the scale and offset of a program that ends in `scale * offset +`, and return its error."""
    rules, rows, values = island.rules, sheet.shape[1], line(sheet, DESIGN)
    island.work += pass_cost(program.size, sheet) // 4
    predict(program, program.size - 5, sheet, DESIGN, address(island.marks, 0))
    mean, variance, covariance = _moments(values, sheet)
    if not variance < np.inf:
        return np.inf
    scale = covariance / variance if variance > 0 else 0.0
    offset = rules.target_mean - scale * mean
    program.value[program.size - 4], program.value[program.size - 2] = scale, offset
    # Unless the fit is close, the moments give a squared error well enough to spare a pass over the rows.
    unexplained = rules.target_variance - (scale / rules.unit) * (covariance / rules.unit)
    if unexplained > 0.01 and rules.loss == SQUARED:
        return np.sqrt(unexplained)
    residual, target = line(sheet, RESIDUAL), line(sheet, TARGET)
    factor, shift = like(values[0], scale), like(values[0], offset)
    for row in range(rows):
        residual[row] = target[row] - shift - factor * values[row]
    return max(loss(sheet, rows, rules), rules.floor if sheet.itemsize == 8 else SINGLE_FLOOR)
