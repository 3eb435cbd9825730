"""Who survives and who breeds. Error and complexity are never blended into one score."""

import numpy as np

from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.interpreter.programs import copy_program
from srcore.kernels.layout import NICHES, IslandType, PoolType, ProgramType, Record
from srcore.kernels.randomness import random_bits
from srcore.kernels.signatures import boolean, int64

_MULTIPLIER = np.uint64(6364136223846793005)


@inlined
def rival_of(pool: Record, program: Record) -> int:
    """The place of the member that holds a program's cell, or -1."""
    return pool.slot[program.size * NICHES + program.niche] - 1


@kernel(boolean(PoolType, ProgramType))
def offer(pool: Record, program: Record) -> bool:
    """Keep a program if it is the best of its cell."""
    place = rival_of(pool, program)
    if place < 0:
        place = pool.count
        pool.count += 1
        pool.slot[program.size * NICHES + program.niche] = pool.count
    elif program.fitness >= pool.fitness[place]:
        return False
    copy_program(pool.member[place], program)
    pool.fitness[place], pool.complexity[place] = program.fitness, program.complexity
    pool.staleness[place] = program.staleness
    return True


@inlined
def empty(pool: Record) -> None:
    pool.count = 0
    pool.slot[:] = 0


@kernel(int64(IslandType, PoolType, int64))
def tournament(island: Record, pool: Record, entrants: int) -> np.int64:
    """Draw entrants at random and return one that none of the others dominates."""
    bits, count = random_bits(island.random), np.uint64(pool.count)
    winner = np.uint64(0)
    best, within, stalest = np.inf, 0, 0
    for entrant in range(entrants):
        bits = bits * _MULTIPLIER + np.uint64(1)  # far cheaper than a fresh draw for each entrant
        rival = (bits >> np.uint64(32)) * count >> np.uint64(32)
        complexity, staleness = pool.complexity[rival], pool.staleness[rival]
        # The first entrant sets the limits to stay within, so every part of the front gets its turn.
        within = complexity if entrant == 0 else within
        stalest = staleness if entrant == 0 else stalest
        beyond = (complexity > within) | (staleness > stalest)
        # Of equal errors the simpler wins. Arithmetic, because branches here cannot be predicted.
        score = pool.fitness[rival] * (1 + 1e-12 * complexity) + 1e300 * beyond
        winner = rival if score < best else winner
        best = min(best, score)
    return np.int64(winner)
