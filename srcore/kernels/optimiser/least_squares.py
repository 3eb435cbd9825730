"""Weighted linear least squares by the normal equations.

Columns are centred and scaled first, so that float32 sums serve for data of any magnitude.
"""

import numpy as np

from srcore.kernels.compiler import Pointer, inlined, kernel, summing
from srcore.kernels.interpreter.evaluation import dot, line
from srcore.kernels.interpreter.vector_maths import by_width, like
from srcore.kernels.layout import DESIGN, FIT_WEIGHT, MAX_UNKNOWNS, RESIDUAL, SHEET_TYPES, Record, SystemType
from srcore.kernels.signatures import boolean, float64, int64, void

AIM = MAX_UNKNOWNS
"""The place of the right-hand side among a system's columns."""


@summing
def _mean_and_magnitude(values: Pointer, weight: Pointer, rows: int) -> tuple[float, float]:
    mean = magnitude = like(weight[0], 0.0)
    for row in range(rows):
        share = weight[row] * weight[row] * values[row]
        mean += share
        magnitude += abs(share)
    return np.float64(mean), np.float64(magnitude)


@inlined
def _standardise(system: Record, sheet: np.ndarray, source: int, column: int) -> bool:
    rows, weight = sheet.shape[1], line(sheet, FIT_WEIGHT)
    values, out = line(sheet, source), line(sheet, DESIGN + column)
    mean, magnitude = _mean_and_magnitude(values, weight, rows)
    system.mean[column] = mean if system.centred else 0.0
    system.scale[column] = 1 / magnitude if magnitude > by_width(weight[0], 1e-36, 1e-300) else 1.0
    shift, scale = like(weight[0], system.mean[column]), like(weight[0], system.scale[column])
    for row in range(rows):
        out[row] = (values[row] - shift) * scale * weight[row]
    return magnitude < np.inf


@kernel(*(boolean(SystemType, sheet) for sheet in SHEET_TYPES))
def aim_at_residual(system: Record, sheet: np.ndarray) -> bool:
    """Begin a system whose right-hand side is the sheet's residual. False if that is undefined."""
    system.count = 0
    return _standardise(system, sheet, RESIDUAL, AIM)


@kernel(*(boolean(SystemType, sheet, int64, int64) for sheet in SHEET_TYPES))
def add_unknown(system: Record, sheet: np.ndarray, source: int, position: int) -> bool:
    """Add an unknown that multiplies the line `source`. False, with nothing added, if that is undefined."""
    column, rows = system.count, sheet.shape[1]
    if column == MAX_UNKNOWNS or not _standardise(system, sheet, source, column):
        return False
    values = line(sheet, DESIGN + column)
    for other in range(column + 1):
        system.gram[column, other] = dot(values, line(sheet, DESIGN + other), rows)
    if system.gram[column, column] < by_width(values[0], 1e-11, 1e-28):
        system.gram[column, column] = 0.0  # constant, but for rounding
    system.moment[column] = dot(values, line(sheet, DESIGN + AIM), rows)
    system.position[column] = position
    system.count += 1
    return True


@inlined
def tolerance(double: bool) -> float:
    """The share of a column that must be its own, for sums of this width to tell it from the others."""
    return 1e-13 if double else 3e-6


@kernel(void(SystemType, int64, float64, float64))
def factorise(system: Record, first_damped: int, damping: float, tolerance: float) -> None:
    """Cholesky's factor, with its diagonal inverted. A column that the earlier ones explain is left out."""
    gram, lower = system.gram, system.lower
    for column in range(system.count):
        own = gram[column, column] * (1 + damping if column >= first_damped else 1.0)
        for other in range(column):
            entry = gram[column, other]
            for earlier in range(other):
                entry -= lower[column, earlier] * lower[other, earlier]
            entry *= lower[other, other]
            lower[column, other] = entry
            own -= entry * entry
        lower[column, column] = 1 / np.sqrt(own) if own > tolerance * gram[column, column] else 0.0


@kernel(float64(SystemType))
def substitute(system: Record) -> float:
    """Divide `solution` by the lower factor, in place, and return its squared length."""
    lower, vector = system.lower, system.solution
    total = 0.0
    for column in range(system.count):
        entry = vector[column]
        for earlier in range(column):
            entry -= lower[column, earlier] * vector[earlier]
        vector[column] = entry * lower[column, column]
        total += vector[column] * vector[column]
    return total


@kernel(void(SystemType))
def solve_factorised(system: Record) -> None:
    """`solution` goes from a right-hand side to the unknowns."""
    lower, solution = system.lower, system.solution
    substitute(system)
    for column in range(system.count - 1, -1, -1):
        solution[column] *= lower[column, column]
        for earlier in range(column):
            solution[earlier] -= lower[column, earlier] * solution[column]


@kernel(float64(SystemType, int64, float64, float64))
def solve(system: Record, first_damped: int, damping: float, tolerance: float) -> float:
    """Leave the unknowns in `solution`, in the data's units, and return the offset."""
    factorise(system, first_damped, damping, tolerance)
    solution = system.solution
    for column in range(system.count):
        solution[column] = system.moment[column]
    solve_factorised(system)
    offset = system.mean[AIM]
    for column in range(system.count):
        solution[column] *= system.scale[column] / system.scale[AIM]
        offset -= solution[column] * system.mean[column]
    return offset
