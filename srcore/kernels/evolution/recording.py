"""What a round reports: every guess, the formulas of a few, and those that reached the front."""

import numpy as np

from srcore.expressions.limits import MAX_COMPLEXITY
from srcore.kernels.algebra.genomes import is_own, values_of_own
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.constraints.admission import shown_size
from srcore.kernels.interpreter.programs import copy_program
from srcore.kernels.layout import (
    ERROR_BANDS,
    MAX_MAIL,
    NEAR_MISSES,
    IslandType,
    ProgramType,
    Record,
    StreamType,
)
from srcore.kernels.randomness import below
from srcore.kernels.signatures import boolean, float64, void


@inlined
def has_room(island: Record, stream: np.ndarray, work: int) -> bool:
    """Whether the round goes on."""
    return island.guesses < len(stream) and island.work < work and island.outbox.count < MAX_MAIL


@inlined
def lower_staircase(errors: np.ndarray, complexity: int, error: float) -> None:
    """Note an error that was reached within a complexity, and so within every greater one."""
    while complexity < len(errors) and errors[complexity] > error:
        errors[complexity] = error
        complexity += 1


@kernel(void(IslandType, StreamType, ProgramType, float64, boolean))
def record_guess(island: Record, stream: np.ndarray, program: Record, error: float, near_miss: bool) -> None:
    """Stream a guess, and give it a fair chance to stand for its band of errors."""
    program.position = island.guesses
    island.guesses += 1
    entry = stream[program.position]
    entry.error, entry.complexity, entry.origin = error, program.complexity, program.origin
    entry.size = program.whole_size if island.rules.composed else shown_size(island.rules, program)
    entry.height = program.height
    if error < np.inf and (near_miss or program.position % 4 == 0):
        samples, best = island.samples, min(island.front_error[MAX_COMPLEXITY], 0.99)
        depth = int(ERROR_BANDS * np.log(error) / np.log(best))
        band = ERROR_BANDS if near_miss else min(max(depth, 0), ERROR_BANDS - 1)
        room = NEAR_MISSES if near_miss else 1
        samples.seen[band] += 1
        place = (
            samples.seen[band] - 1 if samples.seen[band] <= room else below(island.random, samples.seen[band])
        )
        if place < room:
            copy_program(samples.program[band + place], program)


@inlined
def record_model(island: Record, model: Record, tables: np.ndarray) -> Record:
    """Returns its copy in the outbox."""
    own = 0
    for node in range(model.size):
        if is_own(island, model.code[node]):
            values = values_of_own(island, island.terms, model.code[node])
            for group in range(tables.shape[2]):
                tables[island.outbox.count, own, group] = values[group]
            own += 1
    lower_staircase(island.front_error, model.complexity, model.train_error)
    copy_program(island.outbox.program[island.outbox.count], model)
    island.outbox.count += 1
    return island.outbox.program[island.outbox.count - 1]
