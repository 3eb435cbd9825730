"""What a search needs in order to go on where another left off."""

from dataclasses import dataclass

from srcore.problem.model import Model


@dataclass(frozen=True)
class Checkpoint:
    front: tuple[Model, ...] = ()
    guesses: int = 0
    models: int = 0
    """How many ids are taken."""
    rounds: int = 0
    snapshots: tuple[bytes, ...] = ()
    """Of the islands, in order. An island without one starts from the front."""
