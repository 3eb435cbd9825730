"""What one round of a search hands to the store."""

from dataclasses import dataclass

import numpy as np

from srcore.expressions.origins import Origin
from srcore.expressions.tree import Tree
from srcore.problem.model import Model

GUESS = np.dtype(
    [("log_error", "<f4"), ("complexity", "<u2"), ("size", "u1"), ("height", "u1"), ("origin", "u1")]
)
"""One guess in the stream. `log_error` is to base 10, and NaN for a guess that failed."""


@dataclass(frozen=True)
class Candidate:
    """A guess that beat the front as its island knew it."""

    tree: Tree
    complexity: int
    error: float
    origin: Origin
    progress: float


@dataclass(frozen=True)
class Sample:
    """The formula of one guess in a batch."""

    position: int
    tree: Tree
    near_miss: bool
    """True if it is almost as good as the front, false if it only stands for its range of errors."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Every guess of one island in one round, in order. They are spread evenly over the round's time."""

    island: int
    guesses: np.ndarray
    samples: tuple[Sample, ...]
    mutation_rate: float | None = None
    """Under a hill-climb, the chance that each node was changed."""


@dataclass(frozen=True)
class Round:
    batches: tuple[Batch, ...]
    models: tuple[Model, ...]
    """Those that reached the front in this round, in order. Later ones may have displaced them."""
    front: tuple[Model, ...]
    """From simple to complex."""
    guesses: int
    """The engine's own count since the search began."""
