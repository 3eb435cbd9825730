"""Who survives and who breeds. Error and complexity are never blended into one score."""

import numpy as np
from numba import boolean, int64

from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.layout import NICHES, IslandType, PoolType, ProgramType, Record
from srcore.kernels.programs import copy_program
from srcore.kernels.randomness import below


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
    elif program.error >= pool.error[place]:
        return False
    copy_program(pool.member[place], program)
    pool.error[place], pool.complexity[place] = program.error, program.complexity
    return True


@inlined
def empty(pool: Record) -> None:
    pool.count = 0
    pool.slot[:] = 0


@kernel(int64(IslandType, PoolType, int64))
def tournament(island: Record, pool: Record, entrants: int) -> int:
    """Draw entrants at random and return one that none of the others dominates."""
    winner = np.uint64(below(island.random, pool.count))
    # The first entrant sets the complexity to stay within, so every part of the front gets its turn.
    within = pool.complexity[winner]
    for _ in range(entrants - 1):
        rival = np.uint64(below(island.random, pool.count))
        error, complexity = pool.error[rival], pool.complexity[rival]
        tied = error == pool.error[winner] and complexity < pool.complexity[winner]
        if complexity <= within and (error < pool.error[winner] or tied):
            winner = rival
    return np.int64(winner)
