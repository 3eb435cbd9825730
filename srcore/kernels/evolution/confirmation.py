"""What a guess must pass to enter the front: all training rows, in float64, with no reliance on rounding."""

import numpy as np

from srcore.kernels.algebra.genomes import formula_for, groups_that_differ
from srcore.kernels.algebra.parts import simplify_guess, split_guess
from srcore.kernels.algebra.scales import centre_arguments
from srcore.kernels.algebra.simplification import simplify
from srcore.kernels.algebra.terms import copy_terms, join_terms
from srcore.kernels.compiler import Feature, kernel, summing
from srcore.kernels.constraints.admission import admit_guess
from srcore.kernels.constraints.check import RULES, first_violation
from srcore.kernels.constraints.hunting import keep_test
from srcore.kernels.constraints.regions import load
from srcore.kernels.interpreter.evaluation import backward, fill, forward, line, line_of
from srcore.kernels.interpreter.programs import copy_program, push
from srcore.kernels.layout import (
    ADJOINTS,
    ALL_ROWS,
    EXP,
    INPUTS,
    LABEL,
    LITERAL,
    LOG,
    LOSS_WEIGHT,
    PARAMETER,
    RESIDUAL,
    SCREEN,
    SUB,
    TARGET,
    UNSAMPLED,
    VALUES,
    VARIABLE,
    WIDE,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
    TermsType,
)
from srcore.kernels.optimiser.composed import align_groups, fit_guess
from srcore.kernels.optimiser.judging import verdict
from srcore.kernels.optimiser.losses import is_rooted, loss
from srcore.kernels.optimiser.snapping import snap_parameters
from srcore.kernels.optimiser.thresholds import settle_thresholds
from srcore.kernels.randomness import mix
from srcore.kernels.signatures import boolean, float64, int64, void

NEARLY_EXACT = 2e-3
"""Below this error, constants are settled in float64."""
REFITS = 4
HUGE = 1e120
"""Past a step as large as this, derivatives underflow, and would hide its rounding."""


@summing
def _is_finite(sheet: np.ndarray, index: int, rows: int) -> bool:
    values, total = line(sheet, index), 0.0
    for row in range(rows):
        total += values[row] * 0.0
    return total == 0


@kernel(float64(IslandType, ProgramType, DataType, int64, int64))
def _summed_loss(island: Record, program: Record, data: Data, first: int, stop: int) -> float:
    sheet, rules, total = data.block, island.rules, 0.0
    island.work += program.size * (20 + (stop - first) // 2)
    for start in range(first, stop, sheet.shape[1]):
        rows = min(sheet.shape[1], stop - start)
        for node in range(program.size):
            if program.code[node] >= VARIABLE:
                column = program.code[node] - VARIABLE
                source, copy = line(data.x, column), line(sheet, INPUTS + column)
                for row in range(rows):
                    copy[row] = source[start + row]
        forward(program, sheet, 0, rows)
        for node in range(program.size):
            if program.code[node] < VARIABLE and not _is_finite(sheet, VALUES + node, rows):
                return np.inf
        predicted = line(sheet, line_of(program, program.size - 1))
        for row in range(rows):
            observed = line(sheet, TARGET)[row] = line(sheet, LABEL)[row] = data.y[start + row]
            line(sheet, RESIDUAL)[row] = observed - predicted[row]
            line(sheet, LOSS_WEIGHT)[row] = data.loss_weight[start + row]
        for row in range(rows * rules.judged):
            data.predicted[start + row] = predicted[row]
        total += loss(sheet, rows, rules) ** (2 if is_rooted(rules) else 1)
    return total


@kernel(float64(IslandType, ProgramType, DataType))
def score_in_full(island: Record, model: Record, data: Data) -> float:
    """The error on all training rows; infinite if any step is undefined on any of them."""
    rules, starts, total = island.rules, island.blocks.start[UNSAMPLED], 0.0
    for group in range(groups_that_differ(island, model, UNSAMPLED)):
        first, stop = (starts[group], starts[group + 1]) if model.owns > 0 else (0, len(data.y))
        total += _summed_loss(island, formula_for(island, island.terms, model, group), data, first, stop)
    if rules.judged and total < np.inf:
        return verdict(data.judge, ALL_ROWS)
    return np.sqrt(total) if is_rooted(rules) else total


@kernel(boolean(IslandType, ProgramType, DataType))
def hangs_on_rounding(island: Record, program: Record, data: Data) -> bool:
    """Whether rounding, carried from each step to the result, could show in its first ten digits."""
    sheet, wanted, rules = data.double[SCREEN], island.fitter.wanted, island.rules
    rows, noise = sheet.shape[1], line(sheet, RESIDUAL)
    wanted[:] = 1
    forward(program, sheet, 0, rows)
    fill(line(sheet, ADJOINTS + program.size - 1), rows, 1.0)
    backward(program, sheet, island.fitter)
    fill(noise, rows, 0.0)
    hangs, largest = False, HUGE * max(rules.spread, 1.0)
    for node in range(program.size):
        if program.code[node] < PARAMETER:
            values, derivatives = line(sheet, VALUES + node), line(sheet, ADJOINTS + node)
            for row in range(rows):
                share = 2.0**-53 * abs(values[row] * derivatives[row])
                noise[row] += share if share < np.inf else 0.0
                hangs |= abs(values[row]) > largest
    predicted = line(sheet, line_of(program, program.size - 1))
    for row in range(rows):
        hangs |= noise[row] > max(3e-11 * (abs(predicted[row]) + 0.1 * rules.spread), rules.rounding)
    return hangs


@kernel(void(IslandType, ProgramType))
def _simplify_as_shown(island: Record, model: Record) -> None:
    """On the logarithm, 2*log(x) + 1 becomes log(2.718*x**2), which is shown without either function."""
    shown = island.piece
    if island.rules.composed or not island.rules.logarithm:
        return
    copy_program(shown, model)
    push(shown, EXP)
    if simplify(island, shown):
        push(shown, LOG)
        if admit_guess(island, island.terms, shown) and shown.complexity <= model.complexity:
            copy_program(model, shown)


@kernel(int64(IslandType, TermsType, ProgramType))
def _write_simplified(island: Record, terms: Record, model: Record) -> int:
    """Returns how many nodes simplifying saved, or -1 if the formula is admitted in neither form."""
    join_terms(island.rules, terms, model)
    unsimplified = model.size
    if simplify_guess(island, model):
        if island.rules.allowed[SUB]:
            centre_arguments(model)
        if admit_guess(island, terms, model):
            return max(unsimplified - model.size, 0)
    join_terms(island.rules, terms, model)
    return 0 if admit_guess(island, terms, model) else -1


@kernel(float64(IslandType, TermsType, DataType, float64))
def _tidy(island: Record, terms: Record, data: Data, estimate: float) -> float:
    rules, model = island.rules, island.model
    for passes_left in range(2, -1, -1):
        if snap_parameters(island, terms, data, rules.precise or estimate < NEARLY_EXACT) == np.inf:
            return np.inf
        saved = _write_simplified(island, terms, model)
        if saved < 0:
            return np.inf
        # Parameters that have merged may snap in their turn.
        if saved == 0 or passes_left == 0:
            break
        if not split_guess(island, model):
            return np.inf
    if island.blocks.rows[ALL_ROWS] > island.blocks.rows[WIDE]:
        error = fit_guess(island, terms, data, ALL_ROWS, True, 4, 1e-4)
        if error == np.inf or _write_simplified(island, terms, model) < 0:
            return np.inf
    _simplify_as_shown(island, model)
    if hangs_on_rounding(island, formula_for(island, terms, model, 0), data):
        return np.inf
    return max(score_in_full(island, model, data), rules.floor)


@kernel(int64(IslandType, DataType), only_for=Feature.RULES)
def _hunt(island: Record, data: Data) -> int:
    """The constraint of the user's that `island.model` breaks, in any group. A failed test is kept."""
    domain = data.domain
    for group in range(groups_that_differ(island, island.model, UNSAMPLED)):
        formula = formula_for(island, island.terms, island.model, group)
        load(domain, formula)
        broken, number = first_violation(domain, formula.size, domain.constraints, -1)
        for each in range(len(domain.rules)):
            island.work += domain.rules[each].hunted * (formula.size // 2 + 25)
        if broken == RULES:
            keep_test(domain, formula.size, number, data.tests)
        if broken:
            return broken
    return 0


@kernel(float64(IslandType, TermsType, DataType, float64))
def confirm(island: Record, terms: Record, data: Data, estimate: float) -> float:
    """Tidy a promising guess into `island.model` and return that model's error; infinite if it fails.

    Where it breaks a rule between the tests that its fit was held to, it is fitted again with one more.
    """
    if terms.handles:
        align_groups(island, terms, data)
    settle_thresholds(island, terms, data)
    for _ in range(REFITS):
        error = _tidy(island, terms, data, estimate)
        if error == np.inf or len(data.domain.rules) == 0:
            return error
        broken = _hunt(island, data)
        if broken != RULES:
            return np.inf if broken else error
    return np.inf


@kernel(void(IslandType, TermsType, ProgramType))
def mark_literals(island: Record, terms: Record, model: Record) -> None:
    """In a model just confirmed from these terms, the numbers that no parameter went into become literals.

    Algebra mixes numbers freely. So it is done again with the parameters nudged, to see which numbers move.
    """
    nudged, twin = island.spare_terms, island.twin
    copy_terms(nudged, terms)
    for position in range(terms.forest.size + terms.count + 1):
        if terms.forest.code[position] == PARAMETER:
            # By a share of its own, or the ratio of two would stay as it is.
            bits = np.float64(abs(terms.forest.value[position])).view(np.int64)
            nudged.forest.value[position] *= 1 + 1e-12 * (0x10000 + (mix(bits, 1) & 0xFFFFF))
    if _write_simplified(island, nudged, twin) >= 0:
        _simplify_as_shown(island, twin)
    alike = twin.size == model.size
    for node in range(min(twin.size, model.size)):
        alike &= twin.code[node] == model.code[node]
    for node in range(model.size * alike):
        if model.code[node] == PARAMETER and twin.value[node] == model.value[node]:
            model.code[node] = LITERAL
