"""PRESS (Allen, 1974): how much worse a fit would do on unseen rows, judged from the training rows alone.

A row's leverage is the share of its own value that the fit follows. Without that row, the fit would miss it
by its residual over one less the leverage. A spike that serves one row gains nothing by this measure.
"""

import numpy as np

from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.interpreter.evaluation import line
from srcore.kernels.interpreter.vector_maths import like
from srcore.kernels.layout import DESIGN, FIT_WEIGHT, RESIDUAL, SHEET_TYPES, IslandType, Record
from srcore.kernels.optimiser.fitting import linearise, pass_cost, solve_weights, subtract_multiple
from srcore.kernels.optimiser.least_squares import AIM, factorise, tolerance
from srcore.kernels.optimiser.losses import loss
from srcore.kernels.signatures import float64

LEAST_FREEDOM = 0.02
"""A row that the fit follows wholly counts as if it missed by about seven standard errors."""


@inlined
def _write_leverages(system: Record, sheet: np.ndarray) -> None:
    """To the aim's line. Each column is made orthogonal to the earlier ones, in place."""
    rows, leverage, weight = sheet.shape[1], line(sheet, DESIGN + AIM), line(sheet, FIT_WEIGHT)
    offset = like(weight[0], 1.0 * system.centred)
    for row in range(rows):
        leverage[row] = offset * weight[row] * weight[row]
    for column in range(system.count):
        values, scale = line(sheet, DESIGN + column), like(offset, system.lower[column, column])
        for earlier in range(column):
            subtract_multiple(values, line(sheet, DESIGN + earlier), rows, system.lower[column, earlier])
        for row in range(rows):
            values[row] *= scale
            leverage[row] += values[row] * values[row]


@kernel(*(float64(IslandType, sheet, float64) for sheet in SHEET_TYPES))
def ratio_of_linearised(island: Record, sheet: np.ndarray, error: float) -> float:
    system, rows, double = island.fitter.full, sheet.shape[1], sheet.itemsize == 8
    factorise(system, 0, 2 * tolerance(double), tolerance(double))
    _write_leverages(system, sheet)
    island.work += pass_cost(system.count * (system.count + 4) // 4, sheet)
    leverage, residual = line(sheet, DESIGN + AIM), line(sheet, RESIDUAL)
    spikes, highest, one = 0.0, 0.0, like(residual[0], 1.0)
    for row in range(rows):
        freedom = max(one - leverage[row], like(one, LEAST_FREEDOM))
        residual[row] /= freedom
        spikes += leverage[row] * leverage[row] / freedom
        highest = max(highest, leverage[row])
    ratio = loss(sheet, rows, island.rules) / error
    # However many rows there are, one that the fit follows wholly doubles the error.
    doubt = np.sqrt(1 + spikes / rows) * (1 + min(highest, 1.0) ** 16)
    return max(ratio, 1.0) * doubt if ratio < np.inf else 1.0


@kernel(*(float64(IslandType, sheet) for sheet in SHEET_TYPES))
def press_ratio(island: Record, sheet: np.ndarray) -> float:
    """The leave-one-out error of `island.terms`, as a multiple of its error."""
    error = solve_weights(island, island.terms, sheet)
    linearise(island, island.terms, sheet)
    return ratio_of_linearised(island, sheet, error)


@inlined
def optimism_of_own(island: Record, guess: Record, sample: int) -> float:
    """How many times larger the noise is than the error, for the rows that own parameters use up.

    Its square stands in for their leverages, as in generalised cross-validation.
    """
    share = guess.owns * island.blocks.groups[sample] / island.blocks.rows[sample]
    return 1 / np.sqrt(max(1 - share, LEAST_FREEDOM))
