"""Parameters are solved, not evolved.

The weights of a formula's terms and its offset come from linear least squares. The parameters inside
the terms take Levenberg-Marquardt steps, and the weights are solved again after each one.
"""

import numpy as np

from srcore.kernels.compiler import Pointer, inlined, kernel, summing
from srcore.kernels.interpreter.evaluation import backward, dot, fill, forward, line, line_of
from srcore.kernels.interpreter.programs import count_parameters, left_of
from srcore.kernels.interpreter.vector_maths import like
from srcore.kernels.layout import (
    ADJOINTS,
    DESIGN,
    PARAMETER,
    RESIDUAL,
    SCREEN,
    SHEET_TYPES,
    SQUARED,
    TARGET,
    Data,
    DataType,
    IslandType,
    Record,
    TermsType,
)
from srcore.kernels.optimiser.least_squares import AIM, add_unknown, aim_at_residual, solve, tolerance
from srcore.kernels.optimiser.losses import loss, reweigh, unweigh
from srcore.kernels.signatures import boolean, float64, int64, void

MAX_STEPS = 40
SINGLE_FLOOR = 5e-7
"""Float32 cannot rank errors below this."""


@inlined
def pass_cost(nodes: int, sheet: np.ndarray) -> int:
    """About how many nanoseconds a pass over a sheet takes. Rounds are counted in these, not timed."""
    return nodes * (12 + sheet.shape[1] * sheet.itemsize // 16)


@inlined
def _subtract(out: Pointer, start: Pointer, rows: int, offset: float) -> None:
    shift = like(out[0], offset)
    for row in range(rows):
        out[row] = start[row] - shift


@summing
def subtract_multiple(out: Pointer, values: Pointer, rows: int, weight: float) -> None:
    factor = like(out[0], weight)
    for row in range(rows):
        out[row] -= factor * values[row]


@kernel(*(void(TermsType, sheet, boolean) for sheet in SHEET_TYPES))
def take_residual(terms: Record, sheet: np.ndarray, fixed_only: bool) -> None:
    forest, rows, residual = terms.forest, sheet.shape[1], line(sheet, RESIDUAL)
    offset = forest.size + terms.count
    skipped = fixed_only and forest.code[offset] == PARAMETER
    _subtract(residual, line(sheet, TARGET), rows, 0.0 if skipped else forest.value[offset])
    for term in range(terms.count):
        if not (fixed_only and forest.code[forest.size + term] == PARAMETER):
            values = line(sheet, line_of(forest, terms.root[term]))
            subtract_multiple(residual, values, rows, forest.value[forest.size + term])


@kernel(*(float64(IslandType, TermsType, sheet) for sheet in SHEET_TYPES))
def solve_weights(island: Record, terms: Record, sheet: np.ndarray) -> float:
    """Set the free weights and offset to their best values, and return the error."""
    forest, system = terms.forest, island.fitter.linear
    offset = forest.size + terms.count
    island.work += pass_cost(forest.size + 4 + terms.count * (terms.count + 8) // 4, sheet)
    forward(forest, sheet, 0, sheet.shape[1])
    take_residual(terms, sheet, True)
    system.centred = forest.code[offset] == PARAMETER
    if not aim_at_residual(system, sheet):
        return np.inf
    for term in range(terms.count):
        weight = forest.size + term
        free, values = forest.code[weight] == PARAMETER, line_of(forest, terms.root[term])
        if free and not add_unknown(system, sheet, values, weight):
            return np.inf
    intercept = solve(system, system.count, 0.0, tolerance(sheet.itemsize == 8))
    for column in range(system.count):
        forest.value[system.position[column]] = system.solution[column]
    if system.centred:
        forest.value[offset] = intercept
    take_residual(terms, sheet, False)
    return loss(sheet, sheet.shape[1], island.rules)


@kernel(*(void(IslandType, TermsType, sheet) for sheet in SHEET_TYPES))
def linearise(island: Record, terms: Record, sheet: np.ndarray) -> None:
    """After `solve_weights`, set up the normal equations for a step in all the parameters."""
    forest, wanted, rows = terms.forest, island.fitter.wanted, sheet.shape[1]
    linear, full = island.fitter.linear, island.fitter.full
    for node in range(forest.size):
        code = forest.code[node]
        wanted[node] = code == PARAMETER and island.rules.fit_constants
        if code < PARAMETER:
            wanted[node] = wanted[node - 1] | wanted[left_of(forest, node)]
    for term in range(terms.count):
        if wanted[terms.root[term]]:
            fill(line(sheet, ADJOINTS + terms.root[term]), rows, forest.value[forest.size + term])
    backward(forest, sheet, island.fitter)
    full.centred = linear.centred
    aim_at_residual(full, sheet)
    full.moment[AIM] = dot(line(sheet, DESIGN + AIM), line(sheet, DESIGN + AIM), rows)
    full.count = linear.count
    for column in range(linear.count):
        full.position[column], full.moment[column] = linear.position[column], 0.0
        full.mean[column], full.scale[column] = linear.mean[column], linear.scale[column]
        for other in range(column + 1):
            full.gram[column, other] = linear.gram[column, other]
    for node in range(forest.size):
        if forest.code[node] == PARAMETER and wanted[node]:
            add_unknown(full, sheet, ADJOINTS + node, node)
    island.work += pass_cost(forest.size + (full.count - linear.count) * (full.count + 8) // 3, sheet)


@inlined
def _first_weights(island: Record, terms: Record, sheet: np.ndarray, warm: bool) -> None:
    """A formula that was fitted before goes on from its residuals. Those of a new one mean nothing yet."""
    unweigh(sheet, island.rules)
    if warm:
        forward(terms.forest, sheet, 0, sheet.shape[1])
        take_residual(terms, sheet, False)
        reweigh(sheet, island.rules)


@inlined
def moved_by(value: float, step: float, geometric: bool) -> float:
    return value * np.exp(step / value) if geometric and abs(step) < 20 * abs(value) else value + step


@inlined
def _step(island: Record, forest: Record, damping: float, geometric: bool, double: bool) -> None:
    system, first = island.fitter.full, island.fitter.linear.count
    solve(system, first, damping, tolerance(double))
    for column in range(first, system.count):
        position = system.position[column]
        forest.value[position] = moved_by(forest.value[position], system.solution[column], geometric)


@kernel(*(float64(IslandType, TermsType, sheet, int64, float64, boolean) for sheet in SHEET_TYPES))
def levenberg_marquardt(
    island: Record, terms: Record, sheet: np.ndarray, steps: int, enough: float, warm: bool
) -> float:
    """Fit until `steps` steps have gained little, or one gains less than the share `enough`."""
    forest, saved, reweighted = terms.forest, island.fitter.saved, island.rules.loss != SQUARED
    double, count = sheet.itemsize == 8, forest.size + terms.count + 1
    linear = count_parameters(forest) == 0 or not island.rules.fit_constants
    if reweighted:
        _first_weights(island, terms, sheet, warm)
    error = solve_weights(island, terms, sheet)
    if linear and not reweighted:
        return error
    damping, moved, geometric = island.rules.damping, True, False
    for _ in range(MAX_STEPS):
        if steps == 0 or not (1e-15 if double else SINGLE_FLOOR) < error < np.inf:
            break
        before = error
        if moved and reweighted:
            island.work += pass_cost(12, sheet)
            reweigh(sheet, island.rules)
            error = solve_weights(island, terms, sheet)
        if linear:
            steps = 0 if abs(1 - error / before) < enough else steps - (error > 0.85 * before)
            continue
        if moved:
            linearise(island, terms, sheet)
            for node in range(count):
                saved[node] = forest.value[node]
        _step(island, forest, damping, geometric, double)
        trial = solve_weights(island, terms, sheet)
        gain, moved = 1 - trial / before, trial < error
        if moved:
            error, damping = trial, damping / 10
        else:
            for node in range(count):
                forest.value[node] = saved[node]
            # A constant beside an exponential moves by factors, not by amounts: try the other kind of step.
            damping = max(damping, 0.1 * island.rules.damping) * (100 if geometric else 3)
            geometric = not geometric
        if abs(gain) < enough:
            break
        steps -= gain < 0.15
    return error


@kernel(float64(IslandType, TermsType, DataType, int64, boolean, int64, float64))
def fit_parameters(
    island: Record, terms: Record, data: Data, sample: int, double: bool, steps: int, enough: float
) -> float:
    """Fit a formula's parameters on one sample of the rows, and return its error there."""
    warm = sample != SCREEN
    if double:
        return max(
            levenberg_marquardt(island, terms, data.double[sample], steps, enough, warm), island.rules.floor
        )
    return max(levenberg_marquardt(island, terms, data.single[sample], steps, enough, warm), SINGLE_FLOOR)
