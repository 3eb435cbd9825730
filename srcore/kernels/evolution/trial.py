"""The trial of one formula, in stages: most guesses cost only a few rows."""

import numpy as np
from numba import boolean, float64, int64, void

from srcore.expressions.origins import Origin
from srcore.kernels.algebra.simplification import join_terms, split_into_terms
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.constraints.admission import admit
from srcore.kernels.evolution.caution import cautious_error, settled_on_pole
from srcore.kernels.evolution.confirmation import confirm
from srcore.kernels.evolution.recording import lower_staircase, record_guess, record_model
from srcore.kernels.evolution.selection import offer, rival_of
from srcore.kernels.interpreter.programs import (
    copy_program,
    count_constants,
    is_constant,
    is_full,
    push,
    push_constant,
)
from srcore.kernels.layout import (
    ADD,
    CONSTANT,
    EXACT,
    MUL,
    REMEMBERED,
    SCREEN,
    WORKING,
    Data,
    DataType,
    IslandType,
    Record,
    StreamType,
)
from srcore.kernels.optimiser.fitting import SINGLE_FLOOR, fit_constants
from srcore.kernels.optimiser.judging import judged_error
from srcore.kernels.optimiser.scaling import linear_scaling
from srcore.kernels.randomness import chance, mix

GAIN = 1 - 1e-4
"""A smaller gain than this is no gain."""
SCREEN_SLACK = 1.01
NEAR_MISS = 1.1
POPULATION, ARCHIVE, INBOX, RIVAL = range(4)
"""Where a child comes from. The last is any strategy but ParetoGP."""


@inlined
def _is_repeat(island: Record, key: int, lineage: int) -> bool:
    key = mix(key, 4 * island.epoch + lineage)
    place = key & (REMEMBERED - 1)
    repeat = island.remembered[place] == key >> 32
    island.remembered[place] = key >> 32
    return repeat


@inlined
def _free_weights(terms: Record) -> None:
    forest = terms.forest
    for position in range(forest.size, forest.size + terms.count + 1):
        if forest.code[position] == EXACT:
            forest.code[position], forest.value[position] = CONSTANT, 2.0


@kernel(boolean(IslandType, int64, int64))
def _prepare_for_fitting(island: Record, lineage: int, largest: int) -> bool:
    """Split the child into terms. False if it is inadmissible or was tried before."""
    child, terms, random = island.child, island.terms, island.random
    island.work += 60 * child.size
    if is_full(child) or not split_into_terms(island, child, terms):
        return False
    given = lineage == INBOX
    # Now and then a formula goes without the weights and offset it lacks: they cost nodes.
    roomy = terms.forest.size + 3 * terms.count + 1 + island.rules.logarithm <= largest
    scaled = not given and roomy and chance(random, 0.85)
    if scaled:
        _free_weights(terms)
    join_terms(island.rules, terms, child)
    if child.size > largest or not admit(island, child):
        return False
    if given or not _is_repeat(island, terms.forest.key + (0 if scaled else child.size), lineage):
        return True
    # From other starting values, the same form may fit better.
    return count_constants(terms.forest) > 0 and (
        child.origin == Origin.CONSTANT_MUTATION.value or chance(random, 0.05)
    )


@inlined
def _judged(island: Record, data: Data, sample: int, error: float) -> float:
    return (
        judged_error(island, island.child, data, sample, error)
        if island.rules.judged and error < np.inf
        else error
    )


@kernel(float64(IslandType, DataType, int64, int64))
def _fit_child(island: Record, data: Data, sample: int, steps: int) -> float:
    child = island.child
    error = fit_constants(island, island.terms, data, sample, island.rules.precise, steps, 2e-3)
    if error < np.inf:
        join_terms(island.rules, island.terms, child)
    return _judged(island, data, sample, error) if error < np.inf and admit(island, child) else np.inf


@inlined
def _is_scaled(program: Record) -> bool:
    end, code = program.size, program.code
    return (
        end > 4
        and code[end - 1] == ADD
        and code[end - 3] == MUL
        and is_constant(code[end - 2])
        and is_constant(code[end - 4])
    )


@kernel(boolean(IslandType, int64, int64))
def _prepare_for_scaling(island: Record, lineage: int, largest: int) -> bool:
    """Give the child a scale and an offset. False if it is inadmissible or was tried before."""
    child = island.child
    if not is_full(child) and not _is_scaled(child):
        push_constant(child, 2.0)
        push(child, MUL)
        push_constant(child, 2.0)
        push(child, ADD)
    # Tidying may drop both again, so the first guess, a constant, is tried whatever the limits.
    if child.origin == Origin.DIRECT_FIT.value and child.size == 5 and child.code[0] == CONSTANT:
        child.complexity, child.height, child.niche = 0, 1, 0
        return True
    if child.size > largest or not admit(island, child):
        return False
    key = child.key
    for node in range(child.size - 4):
        key = key * 31 + int(child.value[np.uint64(node)] * 1024)
    return not _is_repeat(island, key, lineage)


@inlined
def _scale_child(island: Record, data: Data) -> float:
    if island.rules.precise:
        error = linear_scaling(island, island.child, data.double[WORKING])
    else:
        error = linear_scaling(island, island.child, data.single[WORKING])
    return _judged(island, data, WORKING, error)


@inlined
def _as_one_term(program: Record, terms: Record) -> None:
    """A scaled program as terms in which only the scale and offset are free."""
    forest, size = terms.forest, program.size - 4
    copy_program(forest, program)
    for node in range(size):
        forest.code[node] = EXACT if forest.code[node] == CONSTANT else forest.code[node]
    forest.code[size] = forest.code[size + 1] = CONSTANT
    forest.value[size + 1] = program.value[size + 2]
    forest.size, terms.count, terms.root[0] = size, 1, size - 1


@kernel(void(IslandType, DataType, StreamType, int64))
def _challenge_front(island: Record, data: Data, stream: np.ndarray, lineage: int) -> None:
    """Score a child that looks better than the front in full, and stream what it really is."""
    child, model = island.child, island.model
    doomed = False
    if not island.rules.fit_constants:
        _as_one_term(child, island.terms)
        doomed = settled_on_pole(island, data, child.error)  # far cheaper to find before confirming
    error = np.inf if doomed else confirm(island, island.terms, data, child.error)
    if error == np.inf or settled_on_pole(island, data, error):
        child.error = np.inf
        record_guess(island, stream, child, np.inf, False)
        return
    # A formula that goes wrong outside the sample must not hold a place that it has not earned.
    child.error = min(child.error, error) if error < SINGLE_FLOOR else max(child.error, error / 1.5)
    lower_staircase(island.sample_error, max(child.complexity, model.complexity), child.error)
    model.origin, model.staleness = child.origin, child.staleness
    model.error, model.screen_error = error, child.screen_error
    shorter = model.size < child.size and island.rules.fit_constants
    if shorter and lineage <= ARCHIVE and island.guesses + 1 < len(stream):
        # Tidying has made another formula, so there are two guesses.
        record_guess(island, stream, child, max(error, island.front_error[child.complexity]), False)
        model.origin = Origin.TIDYING.value
    to_beat = island.front_error[model.complexity]
    reported = error < island.rules.reported * to_beat
    record_guess(island, stream, model, error if reported else max(error, to_beat), False)
    if reported:
        record_model(island, model)
    if shorter:
        model.error = child.error * (1.0 if error < SINGLE_FLOOR else 1.002)
        offer(island.archive, model)


@inlined
def _estimate(island: Record, complexity: int, error: float) -> float:
    """The front's own errors, on the sample and in full, carry an error over to all rows."""
    on_sample, in_full = island.sample_error[complexity], island.front_error[complexity]
    return max(error / on_sample, 1.0) * in_full if on_sample < in_full else max(error, in_full)


@inlined
def _could_be_kept(island: Record, child: Record) -> bool:
    rival = rival_of(island.archive, child)
    return rival < 0 or child.error < max(island.archive.error[rival], island.sample_error[child.complexity])


@inlined
def _is_promising(island: Record, child: Record) -> bool:
    archive, rival = island.archive, rival_of(island.archive, child)
    if rival < 0 or child.screen_error < island.sample_error[child.complexity] * GAIN:
        return True
    return (
        child.screen_error < SCREEN_SLACK * archive.member[rival].screen_error
        and archive.error[rival] > SINGLE_FLOOR
    )


@kernel(float64(IslandType, DataType, StreamType, int64, int64, float64))
def try_child(
    island: Record, data: Data, stream: np.ndarray, lineage: int, largest: int, parent_error: float
) -> float:
    """Evaluate and stream `island.child`, and offer it to the archive.

    Returns its error on the screen: infinite if it failed, was skipped, or does just what its parent did.
    """
    child, rules = island.child, island.rules
    island.work += 400
    if rules.fit_constants:
        if not _prepare_for_fitting(island, lineage, largest):
            return np.inf
        child.error = child.screen_error = _fit_child(island, data, SCREEN, 3)
    else:
        if not _prepare_for_scaling(island, lineage, largest):
            return np.inf
        child.error = child.screen_error = _scale_child(island, data)
    idle = lineage != RIVAL and abs(child.screen_error - parent_error) < (1 - GAIN) * parent_error
    rivals_parent = lineage == RIVAL and child.screen_error < SCREEN_SLACK * parent_error
    ranked = child.error < np.inf and not idle
    if ranked and rules.fit_constants:
        ranked = rivals_parent or _is_promising(island, child)
        child.error = _fit_child(island, data, WORKING, 2) if ranked else child.error
    plain_error = child.error
    if ranked and rules.fit_constants and (lineage != ARCHIVE or _could_be_kept(island, child)):
        child.error = cautious_error(island, data, child.error)
    to_beat = island.sample_error[child.complexity]
    if child.error < GAIN * to_beat and (not idle or not rules.fit_constants):
        _challenge_front(island, data, stream, lineage)
    else:
        estimate = _estimate(island, child.complexity, plain_error) if child.error < np.inf else np.inf
        record_guess(island, stream, child, estimate, ranked and child.error < NEAR_MISS * to_beat)
    if ranked and child.error < np.inf:
        offer(island.archive, child)
    return np.inf if idle or child.error == np.inf else child.screen_error


@inlined
def try_inbox(island: Record, data: Data, stream: np.ndarray) -> float:
    inbox = island.inbox
    inbox.count -= 1
    copy_program(island.child, inbox.program[inbox.count])
    return try_child(island, data, stream, INBOX, island.rules.max_size, 0.0)
