"""Classic genetic programming: generations, and one score that blends error with complexity."""

import numpy as np

from srcore.expressions.origins import Origin
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.evolution.initialisation import random_formula
from srcore.kernels.evolution.recording import has_room
from srcore.kernels.evolution.selection import tournament
from srcore.kernels.evolution.trial import RIVAL, try_child, try_inbox
from srcore.kernels.evolution.variation import mutate, subtree_crossover
from srcore.kernels.interpreter.programs import copy_program
from srcore.kernels.layout import Data, DataType, IslandType, ProgramType, Record, StreamType
from srcore.kernels.randomness import below, chance, uniform
from srcore.kernels.signatures import int64, void

BROOD = 250
ELITE = 6
"""The fittest of a generation live on beside its brood."""
FAMOUS = 10
"""The hall of fame keeps the most accurate forms ever seen, and gives some crossovers their donor."""


@kernel(void(IslandType, int64, ProgramType))
def _seat(island: Record, place: int, program: Record) -> None:
    """With no complexity of its own, a member meets others in a tournament on its fitness alone."""
    population = island.population
    copy_program(population.member[place], program)
    population.fitness[place] = program.fitness + island.rules.parsimony * program.complexity
    population.complexity[place] = 0


@inlined
def next_generation(island: Record) -> None:
    population, brood = island.population, island.brood
    elite = min(ELITE, population.count)
    for place in range(elite):
        fittest = place
        for other in range(place, population.count):
            fittest = other if population.fitness[other] < population.fitness[fittest] else fittest
        copy_program(island.piece, population.member[place])
        _seat(island, place, population.member[fittest])
        _seat(island, fittest, island.piece)
    for place in range(brood.count):
        _seat(island, elite + place, brood.program[place])
    population.count, brood.count = elite + brood.count, 0


@inlined
def induct(hall: Record, program: Record) -> None:
    """A program takes the place of its own form, or else of the least accurate one, if it is better."""
    rival = hall.count
    for place in range(hall.count):
        if hall.program[place].key == program.key:
            rival = place
            break
        if hall.count == FAMOUS and (
            rival == FAMOUS or hall.program[place].fitness > hall.program[rival].fitness
        ):
            rival = place
    if rival == hall.count or program.fitness < hall.program[rival].fitness:
        copy_program(hall.program[rival], program)
        hall.count = max(hall.count, rival + 1)


@inlined
def vary(island: Record, data: Data, parent: Record) -> int:
    random, population, hall = island.random, island.population, island.hall_of_fame
    draw, crossovers = uniform(random), island.rules.odds.subtree_crossover
    if draw >= crossovers:
        return mutate(island, parent, data, draw - crossovers)
    if hall.count > 0 and chance(random, 0.1):
        subtree_crossover(island, parent, hall.program[below(random, hall.count)])
    else:
        subtree_crossover(
            island, parent, population.member[tournament(island, population, island.rules.tournament)]
        )
    return Origin.CROSSOVER.value


@kernel(void(IslandType, DataType, StreamType, int64))
def evolve(island: Record, data: Data, stream: np.ndarray, work: int) -> None:
    population, brood, child, rules = island.population, island.brood, island.child, island.rules
    island.work = 0
    while has_room(island, stream, work):
        if island.inbox.count > 0:
            screen_error = try_inbox(island, data, stream)
        elif population.count == 0:
            random_formula(island, child)
            screen_error = try_child(island, data, stream, RIVAL, rules.max_size, 0.0)
        else:
            parent = population.member[tournament(island, population, rules.tournament)]
            child.origin = vary(island, data, parent)
            screen_error = try_child(island, data, stream, RIVAL, rules.max_size, parent.screen_error)
        if screen_error < np.inf:
            induct(island.hall_of_fame, child)
            copy_program(brood.program[brood.count], child)
            brood.count += 1
            if brood.count == BROOD:
                next_generation(island)
