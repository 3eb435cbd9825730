"""The trial of one guess: canonicalise, admit, fit, score, constrain, complete, confirm and record.

Most guesses leave after the first fit, which costs only a few rows.
"""

from typing import NamedTuple

import numpy as np

from srcore.expressions.operators import OPERATORS
from srcore.expressions.origins import Origin
from srcore.kernels.algebra.genomes import formula_for, groups_that_differ, take_own_values
from srcore.kernels.algebra.parts import split_guess, split_parts, write_parts_with_scales
from srcore.kernels.algebra.scales import write_with_scales
from srcore.kernels.algebra.terms import copy_terms, free_weights, join_terms, split_into_terms
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.constraints import AMONG_ROWS, AROUND_ROWS, HANDICAP_AMONG, HANDICAP_AROUND
from srcore.kernels.constraints.admission import admit_guess, holds
from srcore.kernels.constraints.check import first_violation
from srcore.kernels.constraints.regions import load
from srcore.kernels.evolution.confirmation import NEARLY_EXACT, confirm, mark_literals
from srcore.kernels.evolution.recording import lower_staircase, record_guess, record_model
from srcore.kernels.evolution.selection import offer, rival_of
from srcore.kernels.interpreter.programs import copy_program, count_parameters, is_full, push
from srcore.kernels.layout import (
    ADD,
    REMEMBERED,
    SCREEN,
    STEP,
    WORKING,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
    StreamType,
)
from srcore.kernels.optimiser.composed import fit_guess, linearise_composed
from srcore.kernels.optimiser.fitting import SINGLE_FLOOR
from srcore.kernels.optimiser.judging import judged_error
from srcore.kernels.optimiser.obeying import obey
from srcore.kernels.optimiser.press import optimism_of_own, press_ratio, ratio_of_linearised
from srcore.kernels.randomness import chance, mix
from srcore.kernels.signatures import Tuple, boolean, float64, int64, void

GAIN = 1 - 1e-4
"""A smaller gain than this is no gain."""
SCREEN_SLACK = 1.01
NEAR_MISS = 1.1
_AMONG_ROWS, _AROUND_ROWS = AMONG_ROWS.value, AROUND_ROWS.value
_HANDICAPS = tuple(
    sorted(
        ((code, each.handicap) for code, each in enumerate(OPERATORS) if each.handicap > 1),
        key=lambda pair: -pair[1],
    )
)


class Lineage(NamedTuple):
    """How the trial treats the children of one way of breeding."""

    memory: int
    """Each remembers by itself which forms it has tried."""
    as_given: bool = False
    """The formula gets no more weights, and is tried even if it was before."""
    may_replace_parent: bool = False
    """It competes with its parent, so it is scored in full even if it does no better."""
    only_for_archive: bool = False
    """So it needs no exact fitness unless the archive could keep it."""
    streams_tidying: bool = False
    """A shorter formula that tidying makes of it counts as a second guess."""
    is_tested: bool = False
    """A test on the working rows spoke for it, so the screen has no say, and must not move its parameters."""


POPULATION = Lineage(0, streams_tidying=True)
ARCHIVE = Lineage(1, only_for_archive=True, streams_tidying=True)
STEPWISE = ARCHIVE._replace(is_tested=True)
INBOX = Lineage(2, as_given=True)
RIVAL = Lineage(3, may_replace_parent=True)
"""Of any strategy but ParetoGP."""
_LineageType = Tuple((int64, *[boolean] * 5), Lineage)


@inlined
def _was_tried(island: Record, key: int, lineage: Lineage) -> bool:
    key = mix(key, 4 * island.epoch + lineage.memory)
    place = key & (REMEMBERED - 1)
    repeat = island.remembered[place] == key >> 32
    island.remembered[place] = key >> 32
    return repeat


@inlined
def _add_required_inputs(rules: Record, child: Record) -> None:
    for place in range(rules.required_count):
        if not holds(child, rules.required[place]):
            push(child, rules.required[place])
            push(child, ADD)


@kernel(boolean(IslandType, _LineageType, int64))
def canonicalise(island: Record, lineage: Lineage, largest: int) -> bool:
    """Rewrite the child as a weighted sum of terms. False if it is not admitted, or was tried before."""
    child, terms, rules, random = island.child, island.terms, island.rules, island.random
    island.work += 60 * child.size
    # Now and then a formula goes without the weights and offset it lacks: they cost nodes.
    if rules.composed:
        scaled = not lineage.as_given and child.size + 4 <= largest and chance(random, 0.85)
        if is_full(child) or not split_parts(island, child, scaled):
            return False
    else:
        _add_required_inputs(rules, child)
        if is_full(child) or not split_into_terms(island, child, terms):
            return False
        roomy = terms.forest.size + 3 * terms.count + 1 + rules.logarithm <= largest
        scaled = not lineage.as_given and roomy and (lineage.is_tested or chance(random, 0.85))
        if scaled:
            free_weights(terms)
    join_terms(rules, terms, child)
    if child.size > largest or not admit_guess(island, terms, child):
        return False
    if lineage.as_given or not _was_tried(island, terms.forest.key + (0 if scaled else child.size), lineage):
        return True
    # From other starting values, the same form may fit better.
    return count_parameters(terms.forest) > 0 and (
        child.origin == Origin.CONSTANT_MUTATION.value or chance(random, 0.05)
    )


@kernel(float64(IslandType, DataType, int64, float64))
def _adopt_terms(island: Record, data: Data, sample: int, error: float) -> float:
    """Write the terms, just fitted with this error, back to the child."""
    child, rules = island.child, island.rules
    if error == np.inf:
        return error
    join_terms(rules, island.terms, child)
    if not admit_guess(island, island.terms, child):
        return np.inf
    if rules.judged:
        return judged_error(island, formula_for(island, island.terms, child, 0), data, sample, error)
    if child.owns == 0 or error <= SINGLE_FLOOR:
        return error
    return error * optimism_of_own(island, child, sample) * optimism_of_own(island, child, WORKING)


@inlined
def fit(island: Record, data: Data, sample: int, steps: int) -> float:
    """Fit the child on a sample, and return its error there: infinite if it is no longer admitted."""
    error = fit_guess(island, island.terms, data, sample, island.rules.precise, steps, 2e-3)
    return _adopt_terms(island, data, sample, error)


@kernel(float64(IslandType, DataType))
def hold_to_rules(island: Record, data: Data) -> float:
    """Move the child's parameters until it obeys. Returns how many times larger its error then is."""
    child, free = island.child, island.child.sample_error
    if len(data.domain.rules) == 0:
        return 1.0
    error = obey(island, island.terms, data, WORKING, island.rules.precise, free)
    if error != free:
        child.sample_error = _adopt_terms(island, data, WORKING, error)
    return child.sample_error / free


@inlined
def handicap(program: Record) -> float:
    """What its error counts times, for the least believable of its operators."""
    for bit, factor in _HANDICAPS:
        if program.operators >> bit & 1:
            return factor
    return 1.0


@kernel(float64(IslandType, DataType, ProgramType))
def _constrain_formula(island: Record, data: Data, program: Record) -> float:
    load(data.region, program)
    if first_violation(data.region, program.size, _AMONG_ROWS, -1)[0]:
        return HANDICAP_AMONG
    load(data.surroundings, program)
    island.work += program.size * data.surroundings.points // 2
    broken = first_violation(data.surroundings, program.size, _AROUND_ROWS, -1)[0]
    return HANDICAP_AROUND if broken else 1.0


@kernel(float64(IslandType, DataType, ProgramType))
def constrain(island: Record, data: Data, guess: Record) -> float:
    """What its error counts times, for a constraint that it breaks. So what the data show is still found.

    Of a guess that is behind the front anyway, one group's formula stands for all.
    """
    worst, groups = 1.0, groups_that_differ(island, guess, SCREEN)
    for group in range(1 if guess.fitness > island.front_fitness[guess.complexity] else groups):
        if worst < HANDICAP_AMONG:
            worst = max(
                worst, _constrain_formula(island, data, formula_for(island, island.terms, guess, group))
            )
    return worst


@kernel(float64(IslandType, DataType))
def score(island: Record, data: Data) -> float:
    """The leave-one-out error of a child just fitted on the working rows, times its operators' handicap."""
    error = island.child.sample_error * handicap(island.child)
    if island.child.sample_error <= NEARLY_EXACT:
        return error
    if island.rules.composed:
        exact = linearise_composed(island, island.terms, data, WORKING, False)
        return error * ratio_of_linearised(island, data.double[WORKING], exact)
    if island.rules.precise:
        return error * press_ratio(island, data.double[WORKING])
    return error * press_ratio(island, data.single[WORKING])


@kernel(boolean(IslandType, DataType))
def complete(island: Record, data: Data) -> bool:
    """Give the child the scales that it lacks, at no price, and fit it again. False if it stays as it was."""
    child, terms, whole = island.child, island.terms, island.piece
    copy_program(island.model, child)
    copy_terms(island.spare_terms, terms)
    if island.rules.composed:
        if not write_parts_with_scales(island, child, whole):
            return False
    elif not write_with_scales(island, child, whole):
        return False
    error = fit(island, data, WORKING, 3) if split_guess(island, whole) else np.inf
    if error < np.inf:
        child.sample_error = error
        return True
    copy_program(child, island.model)
    copy_terms(terms, island.spare_terms)
    admit_guess(island, terms, child)
    return False


@inlined
def _is_promising(island: Record, child: Record) -> bool:
    archive, rival = island.archive, rival_of(island.archive, child)
    if rival < 0 or child.screen_error < island.front_fitness[child.complexity] * GAIN:
        return True
    return (
        child.screen_error < SCREEN_SLACK * archive.member[rival].screen_error
        and archive.fitness[rival] > SINGLE_FLOOR
    )


@inlined
def _could_be_kept(island: Record, child: Record) -> bool:
    archive, rival = island.archive, rival_of(island.archive, child)
    return rival < 0 or child.fitness < max(archive.fitness[rival], island.front_fitness[child.complexity])


@inlined
def _beats_front(island: Record, child: Record) -> bool:
    return child.fitness < GAIN * island.front_fitness[child.complexity]


@kernel(void(IslandType, DataType, StreamType, _LineageType, float64))
def challenge_front(island: Record, data: Data, stream: np.ndarray, lineage: Lineage, broken: float) -> None:
    """Confirm a child that looks better than the front, and record what it really is.

    `broken` is its handicap for constraints.
    """
    child, model = island.child, island.model
    error = confirm(island, island.terms, data, child.sample_error)
    model.fitness = 0.0
    # Settling its parameters may have moved a pole in among the rows.
    if error == np.inf or (error > SINGLE_FLOOR and constrain(island, data, model) > broken):
        child.fitness = np.inf
        record_guess(island, stream, child, np.inf, False)
        return
    # A formula that goes wrong outside the sample must not hold a place that it has not earned.
    child.fitness = min(child.fitness, error) if error < SINGLE_FLOOR else max(child.fitness, error / 1.5)
    lower_staircase(island.front_fitness, max(child.complexity, model.complexity), child.fitness)
    model.origin, model.staleness = child.origin, child.staleness
    model.train_error, model.screen_error = error, child.screen_error
    # A step that has been settled can make it far better than it looked.
    settled = model.operators >> STEP & 1 != 0 and error < child.sample_error
    model.fitness = child.fitness * (1.0 if error < SINGLE_FLOOR else 1.002)
    model.fitness *= error / child.sample_error if settled else 1.0
    shorter = model.size < child.size
    if shorter and lineage.streams_tidying and island.guesses + 1 < len(stream):
        record_guess(island, stream, child, max(error, island.front_error[child.complexity]), False)
        model.origin = Origin.TIDYING.value
    to_beat = island.front_error[model.complexity]
    reported = error < island.rules.reported * to_beat
    record_guess(island, stream, model, error if reported else max(error, to_beat), False)
    if reported:
        mark_literals(island, island.terms, record_model(island, model, data.tables))
    if shorter or settled:
        offer(island.archive, model)


@inlined
def _record_estimate(island: Record, data: Data, stream: np.ndarray, ranked: bool) -> None:
    """The front's own errors, on the sample and in full, carry the child's over to all rows."""
    child = island.child
    on_sample, in_full = island.front_fitness[child.complexity], island.front_error[child.complexity]
    error = child.sample_error if child.fitness < np.inf else np.inf
    # Where the working rows are all rows, a gap between the two is only what tidying cost a model.
    is_flattered = on_sample < in_full and len(data.y) > data.double[WORKING].shape[1]
    error = max(error / on_sample, 1.0) * in_full if is_flattered else max(error, in_full)
    record_guess(island, stream, child, error, ranked and child.fitness < NEAR_MISS * on_sample)


@kernel(float64(IslandType, DataType, _LineageType))
def rank(island: Record, data: Data, lineage: Lineage) -> float:
    """Give the child its fitness on the working rows. Returns its handicap for constraints."""
    child, rules = island.child, island.rules
    child.sample_error = fit(island, data, WORKING, rules.working_steps)
    child.fitness = child.sample_error * handicap(child)
    if child.fitness == np.inf or (lineage.only_for_archive and not _could_be_kept(island, child)):
        return 1.0
    child.fitness = score(island, data)
    if lineage.only_for_archive and not _could_be_kept(island, child):
        return 1.0
    child.fitness *= hold_to_rules(island, data)
    if child.fitness == np.inf:
        return 1.0
    broken = constrain(island, data, child)
    child.fitness *= broken
    # An exact fit has pinned its scales down, and the user's own formula stays as it was typed.
    is_open = child.sample_error > SINGLE_FLOOR and child.origin != Origin.TYPED.value
    if rules.completes and is_open and _beats_front(island, child):
        offer(island.archive, child)
        if complete(island, data):
            child.fitness = score(island, data) * hold_to_rules(island, data)
            broken = constrain(island, data, child)
            child.fitness *= broken
    return broken


@kernel(float64(IslandType, DataType, StreamType, _LineageType, int64, float64))
def try_child(
    island: Record, data: Data, stream: np.ndarray, lineage: Lineage, largest: int, parent_error: float
) -> float:
    """Evaluate and stream `island.child`, and offer it to the archive.

    Returns its error on the screen: infinite if it failed, was skipped, or does just what its parent did.
    """
    child = island.child
    island.work += 400
    if not canonicalise(island, lineage, largest):
        return np.inf
    if lineage.is_tested:
        copy_terms(island.spare_terms, island.terms)
    child.sample_error = fit(island, data, SCREEN, 3)
    child.screen_error = child.fitness = child.sample_error * handicap(child)
    if lineage.is_tested:
        copy_terms(island.terms, island.spare_terms)
        neutral, ranked = False, True
    elif lineage.may_replace_parent:
        neutral, ranked = False, child.screen_error < SCREEN_SLACK * parent_error
    else:
        neutral, ranked = abs(child.screen_error - parent_error) < (1 - GAIN) * parent_error, False
    ranked = child.screen_error < np.inf and not neutral and (ranked or _is_promising(island, child))
    broken = rank(island, data, lineage) if ranked else 1.0
    if not neutral and _beats_front(island, child):
        challenge_front(island, data, stream, lineage, broken)
    else:
        _record_estimate(island, data, stream, ranked)
    if ranked and child.fitness < np.inf:
        offer(island.archive, child)
    return np.inf if neutral or child.fitness == np.inf else child.screen_error * broken


@inlined
def try_inbox(island: Record, data: Data, stream: np.ndarray) -> float:
    inbox = island.inbox
    inbox.count -= 1
    copy_program(island.child, inbox.program[inbox.count])
    island.terms.handles, island.form.own_share = 0, 0.0
    take_own_values(island, island.child)
    return try_child(island, data, stream, INBOX, island.rules.max_size, 0.0)
