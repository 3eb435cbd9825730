"""Random guessing: no seeding, no breeding and no memory of what did well."""

import numpy as np

from srcore.kernels.compiler import kernel
from srcore.kernels.evolution.holes import random_guess
from srcore.kernels.evolution.recording import has_room
from srcore.kernels.evolution.trial import RIVAL, try_child
from srcore.kernels.layout import Data, DataType, IslandType, Record, StreamType
from srcore.kernels.signatures import int64, void


@kernel(void(IslandType, DataType, StreamType, int64))
def evolve(island: Record, data: Data, stream: np.ndarray, work: int) -> None:
    island.work = 0
    while has_room(island, stream, work):
        random_guess(island)
        try_child(island, data, stream, RIVAL, island.rules.max_size, 0.0)
