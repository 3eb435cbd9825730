"""Fitting under the user's rules, by sequential quadratic programming.

From the free fit, the parameters take the step that costs the least error and passes the rules' tests, to
first order. Tests enter an active set worst first, and leave when they no longer push (Goldfarb and Idnani).
"""

import numpy as np

from srcore.kernels.algebra.genomes import copy_over, formula_for, hold_as_one_term
from srcore.kernels.compiler import Feature, inlined, kernel
from srcore.kernels.constraints.hunting import excess, sum_of
from srcore.kernels.interpreter.evaluation import backward, fill, forward, line, line_of
from srcore.kernels.interpreter.programs import count_parameters
from srcore.kernels.interpreter.vector_maths import exp
from srcore.kernels.layout import (
    ADJOINTS,
    DESIGN,
    INPUTS,
    LABEL,
    MAX_ACTIVE,
    PROJECTION,
    RESIDUAL,
    SHARE,
    TESTS,
    Data,
    DataType,
    IslandType,
    Record,
    SystemType,
    TermsType,
)
from srcore.kernels.optimiser.composed import fit_guess
from srcore.kernels.optimiser.fitting import (
    SINGLE_FLOOR,
    linearise,
    pass_cost,
    solve_weights,
    subtract_multiple,
    take_residual,
)
from srcore.kernels.optimiser.least_squares import AIM, solve, tolerance
from srcore.kernels.optimiser.losses import loss
from srcore.kernels.signatures import Tuple, boolean, float64, from_dtype, int64, void

PREDICTED, MOVED = LABEL, SHARE
"""Lines of the tests' sheet: the formula's values, and what a step would make of them."""
MARGIN = 0.05
"""A step aims this share of its way past a bound, which leaves room for the places between the tests."""
ROUGHLY = 0.05
"""What a step in the inner parameters may leave of the worst excess. Their curvature would undo any more."""
_NEWTON_STEPS = 10
_CANCELLED = 1e-10
"""A step that leaves no more than this of a parameter was meant to leave nothing."""


@kernel(Tuple((float64, int64, int64))(DataType, int64))
def _worst(data: Data, which: int) -> tuple[float, int, int]:
    """The excess on a line of values, its rule and its test."""
    worst, number, at, values = -np.inf, 0, 0, line(data.tests, which)
    for each in range(len(data.domain.rules)):
        rule = data.domain.rules[each]
        along = line(data.tests, INPUTS + rule.column)
        for test in range(rule.first, rule.first + TESTS):
            beyond = excess(rule, values, along, test, TESTS)
            if beyond > worst:
                worst, number, at = beyond, each, test
    return worst, number, at


@kernel(float64(IslandType, TermsType, DataType), only_for=Feature.RULES)
def _take_tests(island: Record, terms: Record, data: Data) -> float:
    """The worst excess. The sheet's target is 0, so its residuals are the formula's values, negated."""
    sheet = data.tests
    island.work += pass_cost(terms.forest.size + terms.count + 6, sheet)
    forward(terms.forest, sheet, 0, sheet.shape[1])
    take_residual(terms, sheet, False)
    predicted, residual = line(sheet, PREDICTED), line(sheet, RESIDUAL)
    for point in range(sheet.shape[1]):
        predicted[point] = exp(-residual[point]) if island.rules.logarithm else -residual[point]
    return _worst(data, PREDICTED)[0]


@kernel(void(IslandType, TermsType, SystemType, DataType, boolean))
def _write_jacobian(island: Record, terms: Record, system: Record, data: Data, inner: bool) -> None:
    """On the tests' points: a line for each of the system's unknowns, and then one for the offset."""
    forest, sheet, points = terms.forest, data.tests, data.tests.shape[1]
    island.work += pass_cost(inner * forest.size + 2 * system.count, sheet)
    if inner:
        for term in range(terms.count):
            fill(line(sheet, ADJOINTS + terms.root[term]), points, forest.value[forest.size + term])
        backward(forest, sheet, island.fitter)
    predicted = line(sheet, PREDICTED)
    fill(line(sheet, RESIDUAL), points, 1.0 * system.centred)
    for column in range(system.count + 1):
        source = RESIDUAL
        if column < system.count:
            term = system.position[column] - forest.size
            source = line_of(forest, terms.root[term]) if term >= 0 else ADJOINTS + system.position[column]
        slopes, out = line(sheet, source), line(sheet, DESIGN + column)
        for point in range(points):
            slope = slopes[point] * (predicted[point] if island.rules.logarithm else 1.0)
            out[point] = slope if abs(slope) < np.inf else 0.0


@kernel(void(IslandType, SystemType, DataType, int64, int64, boolean))
def _activate(island: Record, system: Record, data: Data, number: int, test: int, double: bool) -> None:
    """Note how far a test's sum must move, its gradient, and the cheapest way to move it."""
    active, rule, sheet = island.projection, data.domain.rules[number], data.tests
    each, count = active.test[active.count], system.count
    active.count += 1
    now = sum_of(rule, line(sheet, PREDICTED), test, TESTS)
    is_low = sum_of(rule, line(sheet, MOVED), test, TESTS) < rule.low
    bound, side = (rule.low, 1.0) if is_low else (rule.high, -1.0)
    margin = min(MARGIN * abs(bound - now), (rule.high - rule.low) / 2)
    each.place, each.need, each.is_equation = test, side * (bound - now) + margin, rule.low == rule.high
    for column in range(count + 1):
        each.gradient[column] = side * sum_of(rule, line(sheet, DESIGN + column), test, TESTS)
    for column in range(count):
        centred = each.gradient[column] - system.mean[column] * each.gradient[count]
        system.moment[column] = centred * system.scale[column]
    system.mean[AIM], system.scale[AIM] = each.gradient[count], 1.0
    each.direction[count] = solve(system, island.fitter.linear.count, island.rules.damping, tolerance(double))
    for column in range(count):
        each.direction[column] = system.solution[column]


@kernel(void(from_dtype(PROJECTION), int64))
def _solve_step(active: Record, unknowns: int) -> None:
    """The mix of the active tests' directions that meets them all. One that would have to pull is let go."""
    dual = active.dual
    for _ in range(MAX_ACTIVE):
        dual.count, dual.scale[AIM] = active.count, 1.0
        for row in range(active.count):
            dual.moment[row], dual.scale[row] = active.test[row].need, 1.0
            for other in range(row + 1):
                product = 0.0
                for column in range(unknowns):
                    product += active.test[row].gradient[column] * active.test[other].direction[column]
                dual.gram[row, other] = product
        solve(dual, 0, 1e-12, 1e-15)
        slackest, pull = -1, 0.0
        for row in range(active.count):
            force = dual.solution[row] * np.sqrt(dual.gram[row, row])
            if force < pull and not active.test[row].is_equation:
                slackest, pull = row, force
        if slackest < 0:
            break
        active.count -= 1
        active.test[slackest] = active.test[active.count]
    for column in range(unknowns):
        active.step[column] = 0.0
        for row in range(active.count):
            active.step[column] += dual.solution[row] * active.test[row].direction[column]


@kernel(void(IslandType, SystemType, DataType, float64, boolean))
def _find_step(island: Record, system: Record, data: Data, enough: float, double: bool) -> None:
    active, sheet, points = island.projection, data.tests, data.tests.shape[1]
    active.count, active.step[:] = 0, 0.0
    for _ in range(2 * MAX_ACTIVE):
        island.work += pass_cost(system.count + 6, sheet)
        for point in range(points):
            line(sheet, MOVED)[point] = line(sheet, PREDICTED)[point]
        for column in range(system.count + 1):
            subtract_multiple(line(sheet, MOVED), line(sheet, DESIGN + column), points, -active.step[column])
        worst, number, test = _worst(data, MOVED)
        is_stuck = active.count == MAX_ACTIVE
        for row in range(active.count):
            is_stuck |= active.test[row].place == test
        if is_stuck or not enough < worst < np.inf:
            return
        _activate(island, system, data, number, test, double)
        _solve_step(active, system.count + 1)


@kernel(boolean(IslandType, TermsType, SystemType, DataType, boolean, boolean), only_for=Feature.RULES)
def _project(island: Record, terms: Record, system: Record, data: Data, inner: bool, double: bool) -> bool:
    """Move the system's unknowns until the tests pass. False if they come no nearer."""
    forest, before = terms.forest, np.inf
    for steps in range(_NEWTON_STEPS):
        worst = _take_tests(island, terms, data)
        if not 0 < worst < (np.inf if inner and steps < 2 else 0.7 * before):
            return worst <= 0
        before = worst
        _write_jacobian(island, terms, system, data, inner)
        _find_step(island, system, data, inner * ROUGHLY * worst, double)
        for column in range(system.count + system.centred):
            position = system.position[column] if column < system.count else forest.size + terms.count
            before_step = forest.value[position]
            moved = before_step + island.projection.step[column]
            forest.value[position] = moved if abs(moved) > _CANCELLED * abs(before_step) else 0.0
    return False


@inlined
def _obey_on(island: Record, terms: Record, data: Data, sheet: np.ndarray) -> float:
    forest, fitter, double = terms.forest, island.fitter, sheet.itemsize == 8
    if island.rules.fit_constants and count_parameters(forest) > 0:
        solve_weights(island, terms, sheet)
        linearise(island, terms, sheet)
        for node in range(forest.size):
            fitter.saved[node] = forest.value[node]
        if not _project(island, terms, fitter.full, data, True, double):
            for node in range(forest.size):
                forest.value[node] = fitter.saved[node]
    # The weights have an exact solution, given the rest.
    if solve_weights(island, terms, sheet) == np.inf:
        return np.inf
    if not _project(island, terms, fitter.linear, data, False, double):
        return np.inf
    take_residual(terms, sheet, False)
    return loss(sheet, sheet.shape[1], island.rules)


@kernel(boolean(IslandType, TermsType, DataType), only_for=Feature.RULES)
def _passes_as_fitted(island: Record, terms: Record, data: Data) -> bool:
    """A genome is not moved to obey. Its formula must pass as it is, for each group on the screen."""
    alone = island.form.terms
    for group in range(island.form.screened if terms.handles else 1):
        copy_over(alone.forest, formula_for(island, terms, terms.forest, group))
        if not hold_as_one_term(alone) or _take_tests(island, alone, data) > 0:
            return False
    return True


@kernel(float64(IslandType, TermsType, DataType, int64, boolean, float64))
def obey(island: Record, terms: Record, data: Data, sample: int, double: bool, error: float) -> float:
    """The error on a sample once terms, just fitted with this `error`, pass the tests. Else infinite."""
    if len(data.domain.rules) == 0 or error == np.inf:
        return error
    if island.rules.composed:
        return error if _passes_as_fitted(island, terms, data) else np.inf
    worst = _take_tests(island, terms, data)
    if worst <= 0 or worst == np.inf:
        return error if worst <= 0 else np.inf
    if double:
        return max(_obey_on(island, terms, data, data.double[sample]), island.rules.floor)
    return max(_obey_on(island, terms, data, data.single[sample]), SINGLE_FLOOR)


@inlined
def fit_under_rules(
    island: Record, terms: Record, data: Data, sample: int, double: bool, steps: int, enough: float
) -> float:
    error = fit_guess(island, terms, data, sample, double, steps, enough)
    return obey(island, terms, data, sample, double, error)
