"""Care with rough fits, where a formula can gain on the training rows by what ruins it on any others."""

import numpy as np
from numba import boolean, float64

from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.constraints.aliasing import is_aliased
from srcore.kernels.constraints.poles import has_pole
from srcore.kernels.interpreter.evaluation import forward
from srcore.kernels.layout import WORKING, Data, DataType, IslandType, Record
from srcore.kernels.optimiser.press import press_ratio


@inlined
def _discount(island: Record, data: Data, sheet: np.ndarray) -> float:
    if (not island.rules.spiked and has_pole(island, data, sheet)) or is_aliased(island, sheet):
        return np.inf
    return press_ratio(island, sheet)


@kernel(float64(IslandType, DataType, float64))
def cautious_error(island: Record, data: Data, error: float) -> float:
    """What to rank `island.terms` by, just after it was fitted to this error on the working rows."""
    if not island.rules.close < error < np.inf:
        return error
    if island.rules.precise:
        return error * _discount(island, data, data.double[WORKING])
    return error * _discount(island, data, data.single[WORKING])


@kernel(boolean(IslandType, DataType, float64))
def settled_on_pole(island: Record, data: Data, error: float) -> bool:
    """Settling a model's constants may have moved a pole in among the rows."""
    if error <= island.rules.close or island.rules.spiked:
        return False
    sheet = data.double[WORKING]
    forward(island.terms.forest, sheet, 0, sheet.shape[1])
    return has_pole(island, data, sheet)
