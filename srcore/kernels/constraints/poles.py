"""A pole between two rows lets a formula fit a few outliers, and ruins its predictions near them."""

import numpy as np
from numba import boolean, float64, int64

from srcore.expressions.operators import OPERATORS
from srcore.kernels.algebra.products import is_product
from srcore.kernels.compiler import Pointer, inlined, kernel, summing
from srcore.kernels.interpreter.evaluation import forward, line, line_of
from srcore.kernels.interpreter.programs import left_of
from srcore.kernels.layout import (
    DIV,
    INVERSE,
    PARAMETER,
    POW,
    SHEET_TYPES,
    VARIABLE,
    WORKING,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
)

HALVINGS = 36
with np.errstate(all="ignore"):
    _KEEPS_ZERO = np.array([each.arity == 1 and each.value(np, np.float64(0), 0) == 0 for each in OPERATORS])


@summing
def _count_negative(values: Pointer, rows: int) -> int:
    count = 0
    for row in range(rows):
        count += values[row] < 0
    return count


@kernel(float64(ProgramType, DataType, int64, int64, int64, float64))
def _value_between(forest: Record, data: Data, node: int, below: int, above: int, share: float) -> float:
    """A node's value at a point on the line from one working row to another."""
    probe, rows = data.block, data.double[WORKING]
    for leaf in range(forest.size):
        if forest.code[leaf] >= VARIABLE:
            ends = line(rows, line_of(forest, leaf))
            line(probe, line_of(forest, leaf))[0] = ends[below] + share * (ends[above] - ends[below])
    forward(forest, probe, 0, 1)
    return line(probe, line_of(forest, node))[0]


@kernel(boolean(ProgramType, DataType, int64, int64, int64, int64))
def _blows_up(forest: Record, data: Data, quotient: int, divisor: int, below: int, above: int) -> bool:
    """Home in on the divisor's zero. The quotient grows there, unless it is like sin(x)/x."""
    share, step = 0.5, 0.25
    for _ in range(HALVINGS):
        share += step if _value_between(forest, data, divisor, below, above, share) < 0 else -step
        step /= 2
    far = _value_between(forest, data, quotient, below, above, share + 1e-3)
    return abs(_value_between(forest, data, quotient, below, above, share + 1e-7)) > 30 * abs(far)


@inlined
def _mark_divisors(forest: Record, divides: np.ndarray, quotient: np.ndarray) -> None:
    """Whether a zero of each node would be a division by zero, and in which product."""
    for node in range(forest.size):
        divides[node], quotient[node] = 0, node
    for node in range(forest.size - 1, 0, -1):
        code = forest.code[node]
        if is_product(code) or (code < PARAMETER and _KEEPS_ZERO[code] and divides[node]):
            left = left_of(forest, node)
            inverted = code == INVERSE or (code == POW and forest.value[node - 1] < 0)
            divides[node - 1] = divides[node] ^ (code == DIV)
            divides[left] = divides[node] ^ inverted
            quotient[left] = quotient[node - 1] = quotient[node]


@kernel(*(boolean(IslandType, DataType, sheet) for sheet in SHEET_TYPES))
def has_pole(island: Record, data: Data, sheet: np.ndarray) -> bool:
    """In `island.terms`, judged by the values that fitting has just left on the working sheet."""
    forest, divides, quotient, rows = (
        island.terms.forest,
        island.scratch.height,
        island.scratch.nesting,
        sheet.shape[1],
    )
    _mark_divisors(forest, divides, quotient)
    for node in range(forest.size):
        values = line(sheet, line_of(forest, node))
        if divides[node] and not is_product(forest.code[node]) and 0 < _count_negative(values, rows) < rows:
            below = above = 0
            for row in range(rows):
                below, above = (row, above) if values[row] < 0 else (below, row)
            if _blows_up(forest, data, quotient[node], node, below, above):
                return True
    return False
