"""A pole between two rows lets a formula fit a few outliers, and ruins its predictions near them."""

import numpy as np
from numba import boolean, int64

from srcore.kernels.compiler import Pointer, inlined, kernel, summing
from srcore.kernels.evaluation import forward, line, line_of
from srcore.kernels.layout import (
    CONSTANT,
    DIV,
    INPUTS,
    INVERSE,
    POW,
    SHEET_TYPES,
    VARIABLE,
    WORKING,
    Data,
    DataType,
    IslandType,
    Record,
    TermsType,
)
from srcore.kernels.products import is_product
from srcore.kernels.programs import left_of

HALVINGS = 24
BLOW_UP = 1000
"""How many times the target's spread a term must reach, close to a zero of its divisor."""


@summing
def _count_negative(values: Pointer, rows: int) -> int:
    count = 0
    for row in range(rows):
        count += values[row] < 0
    return count


@kernel(boolean(IslandType, TermsType, DataType, int64, int64, int64, int64))
def _blows_up(
    island: Record, terms: Record, data: Data, term: int, divisor: int, below: int, above: int
) -> bool:
    """Home in on the divisor's zero, along the line between two rows on which its signs differ."""
    forest, probe, rows = terms.forest, data.block, data.double[WORKING]
    share, step = 0.5, 0.25
    for _ in range(HALVINGS):
        for node in range(forest.size):
            if forest.code[node] >= VARIABLE:
                ends = line(rows, INPUTS + forest.code[node] - VARIABLE)
                line(probe, line_of(forest, node))[0] = ends[below] + share * (ends[above] - ends[below])
        forward(forest, probe, 0, 1)
        share += step if line(probe, line_of(forest, divisor))[0] < 0 else -step
        step /= 2
        value = forest.value[forest.size + term] * line(probe, line_of(forest, terms.root[term]))[0]
    return abs(value) > BLOW_UP * island.rules.spread


@inlined
def _mark_divisors(forest: Record, divides: np.ndarray) -> None:
    """Whether a zero of each node would be a division by zero."""
    divides[:] = 0
    for node in range(forest.size - 1, 0, -1):
        code = forest.code[node]
        if is_product(code):
            inverted = code == INVERSE or (code == POW and forest.value[node - 1] < 0)
            divides[node - 1] = divides[node] ^ (code == DIV)
            divides[left_of(forest, node)] = divides[node] ^ inverted


@kernel(*(boolean(IslandType, TermsType, DataType, sheet) for sheet in SHEET_TYPES))
def has_pole(island: Record, terms: Record, data: Data, sheet: np.ndarray) -> bool:
    """Judged by the values that fitting has just left on the working sheet."""
    forest, divides, rows, term = terms.forest, island.marks[0], sheet.shape[1], 0
    _mark_divisors(forest, divides)
    for node in range(forest.size):
        term += node > terms.root[term]
        code, values = forest.code[node], line(sheet, line_of(forest, node))
        if (
            divides[node]
            and not (is_product(code) or CONSTANT <= code < VARIABLE)
            and 0 < _count_negative(values, rows) < rows
        ):
            below = above = 0
            for row in range(rows):
                below, above = (row, above) if values[row] < 0 else (below, row)
            if _blows_up(island, terms, data, term, node, below, above):
                return True
    return False
