"""Snapping: a parameter becomes a literal, 0, 1 or a simple number, where the data cannot tell them apart.

Evidence is in nats. A snap is allowed as much evidence against it as its simplicity is worth: a fixed
amount where nodes go, and otherwise the surprise of finding the constant so near to a simple number.
"""

import math

import numpy as np

from srcore.expressions.literals import SIMPLE_NUMBERS, UNITS
from srcore.kernels.algebra.genomes import compose, find_parts, write_as_numbers
from srcore.kernels.algebra.parts import simplify_guess
from srcore.kernels.algebra.scales import count_claims
from srcore.kernels.algebra.terms import copy_terms, join_terms
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.constraints.admission import admit_guess
from srcore.kernels.layout import (
    LITERAL,
    LOGISTIC,
    MAX_NODES,
    PARAMETER,
    POW,
    WIDE,
    Data,
    DataType,
    IslandType,
    Record,
    TermsType,
)
from srcore.kernels.optimiser.composed import linearise_composed
from srcore.kernels.optimiser.fitting import linearise, solve_weights
from srcore.kernels.optimiser.least_squares import AIM, factorise, substitute, tolerance
from srcore.kernels.optimiser.obeying import fit_under_rules
from srcore.kernels.signatures import Tuple, boolean, float64, int64, void

WORTH_OF_NODES = 2.5
PINNED = 0.01
"""A scale that is less certain than this is never taken for 1."""
ZERO, ONE, SIMPLE = range(3)

_SIMPLE_NUMBERS = np.array(
    [(value, UNITS[power] / q**2 / (10 * p if power else 1)) for p, q, power, value in SIMPLE_NUMBERS]
)
"""Each number, and about how far apart lie the numbers that are as simple as it."""


@kernel(Tuple((float64, float64))(float64, float64, boolean))
def _simple_number(value: float, uncertainty: float, exponent: bool) -> tuple[float, float]:
    """The simple number whose nearness is the most surprising, and what a snap to it is worth."""
    size = abs(value)
    best, surprise = size, 0.0
    if exponent:
        for parts in range(2, 4):
            number = np.rint(size * parts) / parts
            odds = (0.5 if parts == 2 else 0.05) / (2 * max(abs(number - size), uncertainty / 4))
            best, surprise = (number, odds) if odds > surprise else (best, surprise)
    for entry in _SIMPLE_NUMBERS:
        odds = entry[1] / (40 * max(abs(entry[0] - size), uncertainty))
        best, surprise = (entry[0], odds) if odds > surprise else (best, surprise)
    if 1e-10 < size < 1e20:
        first = math.floor(math.log10(size))
        for place in range(first, first - 9, -1):
            power = 10.0 ** abs(place)
            number = np.rint(size / power) * power if place >= 0 else np.rint(size * power) / power
            odds = 10.0**place / (40 * max(abs(number - size), uncertainty))
            best, surprise = (number, odds) if odds > surprise else (best, surprise)
    return math.copysign(best, value), min(np.log(surprise), 2 * WORTH_OF_NODES)


@kernel(void(IslandType, TermsType, DataType, boolean))
def _measure_sensitivity(island: Record, terms: Record, data: Data, double: bool) -> None:
    """For each free constant, how far it moves before the squared error doubles, the others following."""
    system, reach, forest = island.fitter.full, island.fitter.reach, terms.forest
    if island.rules.composed:
        double = True
        linearise_composed(island, terms, data, WIDE, True)
    elif double:
        solve_weights(island, terms, data.double[WIDE])
        linearise(island, terms, data.double[WIDE])
    else:
        solve_weights(island, terms, data.single[WIDE])
        linearise(island, terms, data.single[WIDE])
    factorise(system, 0, 2 * tolerance(double), tolerance(double))
    noise = max(np.sqrt(system.moment[AIM]) / system.scale[AIM], island.rules.floor * island.rules.spread)
    for position in range(MAX_NODES):
        reach[position] = np.inf
    for column in range(system.count):
        if system.lower[column, column] > 0:
            for other in range(system.count):
                system.solution[other] = other == column
            reach[system.position[column]] = noise * system.scale[column] * np.sqrt(substitute(system))
    for column in range(system.count):
        system.solution[column] = system.mean[column] * system.scale[column]
    reach[forest.size + terms.count] = noise * np.sqrt(1 + substitute(system))


@kernel(Tuple((int64, float64, float64))(IslandType, TermsType, float64))
def _likeliest_snap(island: Record, terms: Record, freedom: float) -> tuple[int, float, float]:
    """The untried snap that should cost least for its worth: its position or -1, its value and its worth."""
    forest, tried = terms.forest, island.scratch.snaps_tried
    offset = forest.size + terms.count
    chosen, chosen_kind, margin, result = -1, 0, -1.0, (0.0, 0.0)
    for position in range(0 if island.rules.fit_constants else forest.size, offset + 1):
        if forest.code[position] != PARAMETER:
            continue
        value, reach = forest.value[position], island.fitter.reach[position]
        exponent = position + 1 < forest.size and forest.code[position + 1] == POW
        for kind in range(3):
            if tried[position] >> kind & 1 or (kind == ONE and position == offset):
                continue
            number, worth = (0.0 if kind == ZERO else math.copysign(1.0, value)), WORTH_OF_NODES
            if kind == SIMPLE:
                uncertainty = max(reach / np.sqrt(freedom), 1e-15 * abs(value))
                number, worth = _simple_number(value, uncertainty, exponent)
            expected = freedom / 2 * np.log1p(((number - value) / reach) ** 2)
            # Snaps that remove nodes come first, so that others do not use up the freedom they need.
            gain = worth - expected + 10 * (2 - kind)
            if worth > 0 and expected < 1.5 * worth and gain > margin:
                chosen, chosen_kind, margin, result = position, kind, gain, (number, worth)
    if chosen >= 0:
        tried[chosen] |= 1 << chosen_kind
    return chosen, result[0], result[1]


@kernel(int64(IslandType, TermsType))
def _claims(island: Record, terms: Record) -> int:
    join_terms(island.rules, terms, island.twin)
    if not simplify_guess(island, island.twin):
        return 0
    if not island.rules.composed:
        return count_claims(island, island.twin)
    write_as_numbers(island, island.twin, island.piece)
    return count_claims(island, island.form.whole) if compose(island, island.piece) else 0


@kernel(boolean(IslandType, TermsType))
def _keeps_required_inputs(island: Record, terms: Record) -> bool:
    join_terms(island.rules, terms, island.twin)
    return simplify_guess(island, island.twin) and admit_guess(island, terms, island.twin)


@inlined
def _spare_named_parameters(island: Record, terms: Record, is_exact: bool) -> None:
    """The user asked for their values. Only an exact fit may round them, and none that has limits."""
    form = island.form
    find_parts(form, terms.forest)
    for part in range(form.named):
        if form.is_limited[part] or not is_exact:
            island.scratch.snaps_tried[form.root[part]] = -1


@kernel(float64(IslandType, TermsType, int64, float64))
def _worth_of_claim(island: Record, terms: Record, position: int, freedom: float) -> float:
    """A formula without a scale holds in these units alone. So the data must pin that number down."""
    value = abs(terms.forest.value[position])
    if abs(value - np.rint(value)) < 1e-4 and island.fitter.reach[position] > 100:
        return WORTH_OF_NODES  # the fit never moved it, since other numbers do its work
    if abs(value - np.rint(value)) < 1e-8 and value > 0.5:
        return WORTH_OF_NODES  # one of the user's rules has put it there
    unit = island.rules.spread if position == terms.forest.size + terms.count else 1.0
    uncertainty = island.fitter.reach[position] / unit / np.sqrt(freedom)
    return min(np.log(PINNED / uncertainty), 2 * WORTH_OF_NODES)


@kernel(float64(IslandType, TermsType, DataType, boolean))
def snap_parameters(island: Record, terms: Record, data: Data, double: bool) -> float:
    """Settle a formula's constants on the wide sample, snap those that allow it, and return the error."""
    trial = island.spare_terms
    error = fit_under_rules(island, terms, data, WIDE, double, 12, 1e-6 if double else 1e-4)
    if error == np.inf or (terms.count == 0 and error > island.rules.floor):
        return error
    island.scratch.snaps_tried[:] = 0
    _spare_named_parameters(island, terms, error <= island.rules.floor)
    changed, freedom, own_values = True, 1.0, island.blocks.owns * island.blocks.groups[WIDE]
    for _ in range(2 * MAX_NODES):
        if changed:
            copy_terms(trial, terms)  # measuring sets the weights free of the rules
            _measure_sensitivity(island, trial, data, double)
            # The offset, the noise and the choice of the form each use up a row as well.
            freedom = max(island.rules.effective_rows - island.fitter.full.count - 2 - own_values, 1.0)
        position, number, worth = _likeliest_snap(island, terms, freedom)
        if position < 0:
            break
        copy_terms(trial, terms)
        trial.forest.code[position], trial.forest.value[position] = LITERAL, number
        if (
            island.rules.completes
            and abs(number) == number * number
            and _claims(island, trial) > _claims(island, terms)
        ):
            worth = _worth_of_claim(island, terms, position, freedom)
        if worth <= 0 or (island.rules.required_count > 0 and not _keeps_required_inputs(island, trial)):
            changed = False
            continue
        snapped = fit_under_rules(island, trial, data, WIDE, double, 4, 1e-6 if double else 1e-4)
        logistic = island.rules.loss == LOGISTIC
        evidence = (snapped - error) * island.rules.unit if logistic else np.log(snapped / error)
        changed = freedom * evidence < worth
        if changed:
            copy_terms(terms, trial)
            error = snapped
    return error
