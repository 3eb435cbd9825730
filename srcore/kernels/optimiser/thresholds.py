"""The place of a step has no gradient, so it is settled by pattern search (Hooke and Jeeves, 1961)."""

import math

import numpy as np

from srcore.kernels.algebra.genomes import compose
from srcore.kernels.compiler import kernel
from srcore.kernels.interpreter.evaluation import line, line_of
from srcore.kernels.interpreter.programs import left_of
from srcore.kernels.layout import (
    ADD,
    PARAMETER,
    STEP,
    SUB,
    WIDE,
    Data,
    DataType,
    IslandType,
    Record,
    TermsType,
)
from srcore.kernels.optimiser.composed import fit_guess
from srcore.kernels.optimiser.fitting import solve_weights
from srcore.kernels.signatures import float64, int64, void


@kernel(float64(IslandType, TermsType, DataType))
def _with_best_weights(island: Record, terms: Record, data: Data) -> float:
    if island.rules.composed:
        return fit_guess(island, terms, data, WIDE, True, 0, 0.0)
    return max(solve_weights(island, terms, data.double[WIDE]), island.rules.floor)


@kernel(float64(IslandType, TermsType, DataType, int64, float64, float64))
def _try_value(island: Record, terms: Record, data: Data, node: int, value: float, error: float) -> float:
    """Keep the value if it does no worse. Returns the error that then holds."""
    before, terms.forest.value[node] = terms.forest.value[node], value
    tried = _with_best_weights(island, terms, data)
    if tried <= error * (1 + 1e-9):
        return tried
    terms.forest.value[node] = before
    return error


@kernel(void(IslandType, TermsType, DataType))
def settle_thresholds(island: Record, terms: Record, data: Data) -> None:
    """Each goes to the best gap between rows near it, and there to the roundest number."""
    forest, sheet = terms.forest, data.double[WIDE]
    whole = island.form.whole if island.rules.composed and compose(island, forest) else forest
    for step in range(2, whole.size):
        if whole.code[step] != STEP or not (whole.code[step - 1] == ADD or whole.code[step - 1] == SUB):
            continue
        node = step - 2 if whole.code[step - 2] == PARAMETER else left_of(whole, step - 1)
        error = _with_best_weights(island, terms, data)
        values, reach = line(sheet, line_of(whole, step - 1)), 0.0
        for row in range(sheet.shape[1]):
            reach += abs(values[row]) / sheet.shape[1]
        if whole.code[node] != PARAMETER or not (0 < reach < np.inf and error < np.inf):
            continue
        node = island.form.source[node] if island.rules.composed else node
        stride = reach / 4
        while stride > reach / (8 * sheet.shape[1]):
            for move in (stride, -stride):
                error = _try_value(island, terms, data, node, forest.value[node] + move, error)
            stride *= 0.7
        settled, first = forest.value[node], math.ceil(math.log10(reach))
        for place in range(first, max(first - 7, -300), -1):
            power = 10.0 ** abs(place)
            number = np.rint(settled / power) * power if place >= 0 else np.rint(settled * power) / power
            _try_value(island, terms, data, node, number, error)
            if forest.value[node] == number:
                break
