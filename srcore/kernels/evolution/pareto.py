"""The main loop of ParetoGP (Smits and Kotanchek, 2005).

An island breeds two lines. The archive keeps the best of everything and is bred with itself and with
the population, as ParetoGP does. The population starts afresh whenever it goes stale and breeds only
with itself, so the archive's ideas cannot crowd out new ones.
"""

import numpy as np

from srcore.expressions.origins import Origin
from srcore.kernels.algebra.genomes import take_own_values, take_part
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.evolution.crowding import measure_crowding
from srcore.kernels.evolution.holes import close_hole, gift_of, open_hole, random_guess, random_hole, regroup
from srcore.kernels.evolution.matching import residual_match, restock
from srcore.kernels.evolution.recording import has_room, lower_staircase
from srcore.kernels.evolution.selection import empty, offer, tournament
from srcore.kernels.evolution.shaping import shape_mutation
from srcore.kernels.evolution.stepwise import step_forward
from srcore.kernels.evolution.trial import ARCHIVE, POPULATION, STEPWISE, try_child, try_inbox
from srcore.kernels.evolution.variation import (
    constant_mutation,
    mutate,
    subtree_crossover,
    term_crossover,
)
from srcore.kernels.interpreter.programs import copy_program
from srcore.kernels.layout import (
    AGE,
    CROWDING,
    MAX_BLOCKS,
    Data,
    DataType,
    IslandType,
    PoolType,
    ProgramType,
    Record,
    StreamType,
)
from srcore.kernels.randomness import below, chance, uniform
from srcore.kernels.signatures import int64, void

FIRST_GUESSES = 400
PATIENCE = 4000
KEEN = 6
"""How many times larger a keen tournament is."""
REGROUPING, RESTARTING = 0.2, 0.04
"""The shares of a genome's children in which only the sharing of numbers changes, or only their values."""


@kernel(int64(IslandType, DataType, ProgramType, PoolType))
def _vary_formula(island: Record, data: Data, parent: Record, donors: Record) -> int:
    random, odds = island.random, island.rules.odds
    if chance(random, odds.residual_match) and residual_match(island, parent, data):
        return Origin.RESIDUAL_MATCH.value
    if chance(random, odds.shape_mutation):
        shape_mutation(island, parent, data)
        return Origin.SHAPE_MUTATION.value
    draw, crossovers = uniform(random), odds.term_crossover + odds.subtree_crossover
    if draw >= crossovers:
        return mutate(island, parent, data, draw - crossovers)
    donor = gift_of(island, donors.member[tournament(island, donors, island.rules.tournament)], True)
    if draw < odds.term_crossover:
        term_crossover(island, parent, donor)
    else:
        subtree_crossover(island, parent, donor)
    return Origin.CROSSOVER.value


@kernel(int64(IslandType, DataType, ProgramType, PoolType))
def vary(island: Record, data: Data, parent: Record, donors: Record) -> int:
    """Make `island.child` from a parent, and return its origin."""
    form, random = island.form, island.random
    if not island.rules.composed:
        return _vary_formula(island, data, parent, donors)
    copy_program(form.parent, parent)
    island.terms.handles, form.own_share, has_holes = 0, 0.0, form.parts > form.named
    take_own_values(island, form.parent)
    if form.most_own > 0 and chance(random, REGROUPING if has_holes else 0.5):
        return regroup(island)
    if not has_holes or chance(random, RESTARTING * (form.named > 0)):
        constant_mutation(island, form.parent)
        return Origin.CONSTANT_MUTATION.value
    open_hole(island, data, random_hole(island))
    take_part(form, form.parent, form.hole, form.body)
    origin = _vary_formula(island, data, form.body, donors)
    close_hole(island)
    form.own_share = uniform(random) if form.most_own > 0 and chance(random, 0.5) else 0.0
    return origin


@inlined
def _stock_bank(island: Record, data: Data) -> None:
    for turn in range(2 * MAX_BLOCKS):
        if island.rules.composed and turn % 128 == 0:
            random_guess(island)
            copy_program(island.form.parent, island.child)
            open_hole(island, data, random_hole(island))
        restock(island, data)


@inlined
def _restart(island: Record) -> None:
    """A new population, with a size limit of its own: small limits make it search small formulas closely."""
    empty(island.population)
    island.epoch += 1
    island.epoch_size = min(14 + island.form.room + below(island.random, 24), island.rules.max_size)
    island.epoch_age = island.epoch_improved = 0
    island.epoch_best[:] = np.inf


@inlined
def breed_population(island: Record, data: Data, stream: np.ndarray) -> None:
    population, child, parent_error = island.population, island.child, 0.0
    if island.epoch == 0 or island.epoch_age > island.epoch_improved + PATIENCE:
        _restart(island)
    island.epoch_age += 1
    if island.epoch_age < FIRST_GUESSES or population.count == 0:
        random_guess(island)
    else:
        parent = population.member[tournament(island, population, island.rules.tournament)]
        child.origin = vary(island, data, parent, population)
        parent_error = parent.screen_error
    child.staleness = -island.epoch if island.rules.variety == AGE else 0
    # The population competes on the screen alone.
    child.fitness = try_child(island, data, stream, POPULATION, island.epoch_size, parent_error)
    if (
        child.fitness < np.inf
        and offer(population, child)
        and child.fitness < 0.9 * island.epoch_best[child.size]
    ):
        lower_staircase(island.epoch_best, child.size, child.fitness)
        island.epoch_improved = island.epoch_age


@inlined
def breed_archive(island: Record, data: Data, stream: np.ndarray, greed: int) -> None:
    archive, random, rules = island.archive, island.random, island.rules
    entrants = rules.tournament * greed * (1 if chance(random, 0.5) else KEEN)
    parent = archive.member[tournament(island, archive, entrants)]
    donors = island.population if island.population.count > 0 and chance(random, 0.5) else archive
    island.child.origin = vary(island, data, parent, donors)
    island.child.staleness = parent.staleness
    try_child(island, data, stream, ARCHIVE, max(rules.reach, parent.size), parent.screen_error)


@inlined
def extend_archive(island: Record, data: Data, stream: np.ndarray) -> int:
    """Returns the work that it took."""
    archive, rules, before = island.archive, island.rules, island.work
    parent = archive.member[tournament(island, archive, rules.tournament * KEEN)]
    island.work += 400
    if step_forward(island, data, parent, rules.reach):
        island.child.origin, island.child.staleness = Origin.RESIDUAL_MATCH.value, parent.staleness
        try_child(island, data, stream, STEPWISE, rules.reach, parent.screen_error)
    return island.work - before


@kernel(void(IslandType, DataType, StreamType, int64))
def evolve(island: Record, data: Data, stream: np.ndarray, work: int) -> None:
    """Make guesses until the stream is full or the work is done. The inbox is tried first."""
    rules, archive, pace = island.rules, island.archive, island.rules.pace
    if island.epoch == 0 and rules.odds.residual_match > 0:
        _stock_bank(island, data)
    if rules.variety == CROWDING:
        measure_crowding(island, archive, data)
    island.work = stepwise_work = 0
    steps = rules.odds.residual_match > 0 and not rules.composed
    while has_room(island, stream, work):
        if island.inbox.count > 0:
            try_inbox(island, data, stream)
        elif (
            archive.count == 0 or island.epoch_age < FIRST_GUESSES or chance(island.random, pace.fresh_share)
        ):
            breed_population(island, data, stream)
        elif steps and stepwise_work < pace.stepwise_share * island.work:
            stepwise_work += extend_archive(island, data, stream)
        else:
            breed_archive(island, data, stream, pace.greed)
