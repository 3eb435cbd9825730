"""The trial of one guess: canonicalise, admit, fit, constrain, score, confirm and record.

Most guesses leave after the first fit, which costs only a few rows.
"""

from typing import NamedTuple

import numpy as np
from numba import boolean, float64, int64, typeof, void

from srcore.expressions.origins import Origin
from srcore.kernels.algebra.terms import free_weights, join_terms, split_into_terms
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.constraints.admission import admit
from srcore.kernels.constraints.check import first_violation
from srcore.kernels.constraints.regions import load
from srcore.kernels.evolution.confirmation import confirm, mark_literals
from srcore.kernels.evolution.recording import lower_staircase, record_guess, record_model
from srcore.kernels.evolution.selection import offer, rival_of
from srcore.kernels.interpreter.programs import copy_program, count_parameters, is_full
from srcore.kernels.layout import (
    REMEMBERED,
    SCREEN,
    WORKING,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
    StreamType,
)
from srcore.kernels.optimiser.fitting import SINGLE_FLOOR, fit_parameters
from srcore.kernels.optimiser.judging import judged_error
from srcore.kernels.optimiser.press import press_ratio
from srcore.kernels.randomness import chance, mix

GAIN = 1 - 1e-4
"""A smaller gain than this is no gain."""
SCREEN_SLACK = 1.01
NEAR_MISS = 1.1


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


POPULATION = Lineage(0, streams_tidying=True)
ARCHIVE = Lineage(1, only_for_archive=True, streams_tidying=True)
INBOX = Lineage(2, as_given=True)
RIVAL = Lineage(3, may_replace_parent=True)
"""Of any strategy but ParetoGP."""
_LineageType = typeof(INBOX)


@inlined
def _was_tried(island: Record, key: int, lineage: Lineage) -> bool:
    key = mix(key, 4 * island.epoch + lineage.memory)
    place = key & (REMEMBERED - 1)
    repeat = island.remembered[place] == key >> 32
    island.remembered[place] = key >> 32
    return repeat


@kernel(boolean(IslandType, _LineageType, int64))
def canonicalise(island: Record, lineage: Lineage, largest: int) -> bool:
    """Rewrite the child as a weighted sum of terms. False if it is not admitted, or was tried before."""
    child, terms, rules, random = island.child, island.terms, island.rules, island.random
    island.work += 60 * child.size
    if is_full(child) or not split_into_terms(island, child, terms):
        return False
    # Now and then a formula goes without the weights and offset it lacks: they cost nodes.
    roomy = terms.forest.size + 3 * terms.count + 1 + rules.logarithm <= largest
    scaled = not lineage.as_given and roomy and chance(random, 0.85)
    if scaled:
        free_weights(terms)
    join_terms(rules, terms, child)
    if child.size > largest or not admit(island, child):
        return False
    if lineage.as_given or not _was_tried(island, terms.forest.key + (0 if scaled else child.size), lineage):
        return True
    # From other starting values, the same form may fit better.
    return count_parameters(terms.forest) > 0 and (
        child.origin == Origin.CONSTANT_MUTATION.value or chance(random, 0.05)
    )


@kernel(float64(IslandType, DataType, int64, int64))
def fit(island: Record, data: Data, sample: int, steps: int) -> float:
    """Fit the child on a sample, and return its error there: infinite if it is no longer admitted."""
    child, rules = island.child, island.rules
    error = fit_parameters(island, island.terms, data, sample, rules.precise, steps, 2e-3)
    if error == np.inf:
        return error
    join_terms(rules, island.terms, child)
    if not admit(island, child):
        return np.inf
    return judged_error(island, child, data, sample, error) if rules.judged else error


@kernel(boolean(IslandType, DataType, ProgramType, float64))
def constrain(island: Record, data: Data, program: Record, error: float) -> bool:
    """Whether a fit with this error holds over the domain. A close one is believed, whatever its form."""
    if error <= island.rules.close:
        return True
    load(data.region, program)
    return first_violation(data.region, program.size, island.rules.constraints, -1)[0] == 0


@kernel(float64(IslandType, DataType))
def score(island: Record, data: Data) -> float:
    """The fitness of a child just fitted on the working rows: for a rough fit, its leave-one-out error."""
    error = island.child.sample_error
    if error <= island.rules.close:
        return error
    if island.rules.precise:
        return error * press_ratio(island, data.double[WORKING])
    return error * press_ratio(island, data.single[WORKING])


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
    return rival < 0 or child.sample_error < max(
        archive.fitness[rival], island.front_fitness[child.complexity]
    )


@kernel(void(IslandType, DataType, StreamType, _LineageType))
def challenge_front(island: Record, data: Data, stream: np.ndarray, lineage: Lineage) -> None:
    """Confirm a child that looks better than the front, and record what it really is."""
    child, model = island.child, island.model
    error = confirm(island, island.terms, data, child.fitness)
    # Settling its parameters may have moved a pole in among the rows.
    if error == np.inf or not constrain(island, data, model, error):
        child.fitness = np.inf
        record_guess(island, stream, child, np.inf, False)
        return
    # A formula that goes wrong outside the sample must not hold a place that it has not earned.
    child.fitness = min(child.fitness, error) if error < SINGLE_FLOOR else max(child.fitness, error / 1.5)
    lower_staircase(island.front_fitness, max(child.complexity, model.complexity), child.fitness)
    model.origin, model.staleness = child.origin, child.staleness
    model.train_error, model.screen_error = error, child.screen_error
    model.fitness = child.fitness * (1.0 if error < SINGLE_FLOOR else 1.002)
    shorter = model.size < child.size
    if shorter and lineage.streams_tidying and island.guesses + 1 < len(stream):
        record_guess(island, stream, child, max(error, island.front_error[child.complexity]), False)
        model.origin = Origin.TIDYING.value
    to_beat = island.front_error[model.complexity]
    reported = error < island.rules.reported * to_beat
    record_guess(island, stream, model, error if reported else max(error, to_beat), False)
    if reported:
        mark_literals(island, island.terms, record_model(island, model))
    if shorter:
        offer(island.archive, model)


@inlined
def _record_estimate(island: Record, stream: np.ndarray, ranked: bool) -> None:
    """The front's own errors, on the sample and in full, carry the child's over to all rows."""
    child = island.child
    on_sample, in_full = island.front_fitness[child.complexity], island.front_error[child.complexity]
    error = child.sample_error if child.fitness < np.inf else np.inf
    error = max(error / on_sample, 1.0) * in_full if on_sample < in_full else max(error, in_full)
    record_guess(island, stream, child, error, ranked and child.fitness < NEAR_MISS * on_sample)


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
    child.screen_error = child.sample_error = child.fitness = fit(island, data, SCREEN, 3)
    if lineage.may_replace_parent:
        neutral, ranked = False, child.screen_error < SCREEN_SLACK * parent_error
    else:
        neutral, ranked = abs(child.screen_error - parent_error) < (1 - GAIN) * parent_error, False
    ranked = child.screen_error < np.inf and not neutral and (ranked or _is_promising(island, child))
    if ranked:
        child.sample_error = child.fitness = fit(island, data, WORKING, 2)
        if child.sample_error < np.inf and (not lineage.only_for_archive or _could_be_kept(island, child)):
            holds = constrain(island, data, child, child.sample_error)
            child.fitness = score(island, data) if holds else np.inf
    if not neutral and child.fitness < GAIN * island.front_fitness[child.complexity]:
        challenge_front(island, data, stream, lineage)
    else:
        _record_estimate(island, stream, ranked)
    if ranked and child.fitness < np.inf:
        offer(island.archive, child)
    return np.inf if neutral or child.fitness == np.inf else child.screen_error


@inlined
def try_inbox(island: Record, data: Data, stream: np.ndarray) -> float:
    inbox = island.inbox
    inbox.count -= 1
    copy_program(island.child, inbox.program[inbox.count])
    return try_child(island, data, stream, INBOX, island.rules.max_size, 0.0)
