"""A wave that turns faster than the rows sample it only looks up their values, and is wrong between them."""

import numpy as np
from numba import boolean

from srcore.expressions.operators import OPERATORS, Family
from srcore.kernels.compiler import kernel
from srcore.kernels.interpreter.evaluation import line, line_of
from srcore.kernels.interpreter.programs import first_of
from srcore.kernels.layout import PARAMETER, SHEET_TYPES, VARIABLE, IslandType, Record

_PERIODIC = np.array([operator.family == Family.PERIODIC for operator in OPERATORS])


@kernel(*(boolean(IslandType, sheet) for sheet in SHEET_TYPES))
def is_aliased(island: Record, sheet: np.ndarray) -> bool:
    """In `island.terms`, judged by the values that fitting has just left on the sheet."""
    forest = island.terms.forest
    for node in range(forest.size):
        if forest.code[node] < PARAMETER and _PERIODIC[forest.code[node]]:
            widest = 0.0
            for leaf in range(first_of(forest, node), node):
                if forest.code[leaf] >= VARIABLE:
                    widest = max(widest, island.rules.widest_angle[forest.code[leaf] - VARIABLE])
            angles = line(sheet, line_of(forest, node - 1))
            low = high = angles[0]
            for row in range(sheet.shape[1]):
                low, high = min(low, angles[row]), max(high, angles[row])
            if high - low > widest:
                return True
    return False
