"""Random guessing: no seeding, no breeding and no memory of what did well."""

import numpy as np
from numba import int64, void

from srcore.kernels.compiler import kernel
from srcore.kernels.evolution.holes import random_guess
from srcore.kernels.evolution.recording import has_room
from srcore.kernels.evolution.trial import RIVAL, try_child
from srcore.kernels.layout import Data, DataTuple, IslandType, Record, StreamType
from srcore.kernels.references import reference_to


@kernel(void(IslandType, DataTuple, StreamType, int64), entry=True)
def evolve(island: Record, arrays: Data, stream: np.ndarray, work: int) -> None:
    data = reference_to(arrays)
    island.work = 0
    while has_room(island, stream, work):
        random_guess(island)
        try_child(island, data, stream, RIVAL, island.rules.max_size, 0.0)
