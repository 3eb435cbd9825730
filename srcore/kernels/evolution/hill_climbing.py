"""A hill-climb: one formula, which gives way to any mutant of it that is no worse."""

import numpy as np

from srcore.expressions.origins import Origin
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.evolution.initialisation import random_formula
from srcore.kernels.evolution.recording import has_room
from srcore.kernels.evolution.trial import RIVAL, SCREEN_SLACK, try_child, try_inbox
from srcore.kernels.evolution.variation import mutate
from srcore.kernels.interpreter.programs import copy_program
from srcore.kernels.layout import Data, DataType, IslandType, Record, StreamType
from srcore.kernels.randomness import chance, uniform
from srcore.kernels.signatures import int64, void


@inlined
def mutate_nodes(island: Record, data: Data, parent: Record) -> None:
    """Each of the parent's nodes has a chance to bring about a mutation. There is at least one."""
    child, before, mutations = island.child, island.model, 0
    for _ in range(parent.size):
        mutations += chance(island.random, island.rules.mutation_rate)
    copy_program(child, parent)
    for _ in range(max(mutations, 1)):
        copy_program(before, child)
        island.work += 500
        mutate(island, before, data, uniform(island.random))
        if child.size > island.rules.max_size:
            copy_program(child, before)
    child.origin = Origin.NODE_MUTATION.value


@kernel(void(IslandType, DataType, StreamType, int64))
def evolve(island: Record, data: Data, stream: np.ndarray, work: int) -> None:
    """The climber is the population's only member."""
    population, child, largest = island.population, island.child, island.rules.max_size
    climber = population.member[0]
    island.work = 0
    while has_room(island, stream, work):
        if island.inbox.count > 0:
            screen_error = try_inbox(island, data, stream)
        elif population.count == 0:
            random_formula(island, child)
            screen_error = try_child(island, data, stream, RIVAL, largest, np.inf)
        else:
            mutate_nodes(island, data, climber)
            screen_error = try_child(island, data, stream, RIVAL, largest, climber.screen_error)
        if screen_error < np.inf and (
            population.count == 0
            or (screen_error < SCREEN_SLACK * climber.screen_error and child.fitness <= climber.fitness)
        ):
            copy_program(climber, child)
            population.count = 1
