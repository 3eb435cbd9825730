"""Where a run stands. The search rewrites this record with every round."""

from dataclasses import asdict, dataclass
from enum import StrEnum

from srcore.store.shelf import Shelf


class Status(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


class Phase(StrEnum):
    """How far a run has come, or came."""

    WAITING = "waiting"
    """No process has taken it up yet."""
    STARTING = "starting"
    COMPILING = "compiling"
    SEARCHING = "searching"


@dataclass(frozen=True)
class State:
    status: Status = Status.RUNNING
    phase: Phase = Phase.WAITING
    message: str = ""
    """Why the run ended or failed, as a sentence."""
    seconds: float = 0.0
    rounds: int = 0
    guesses: int = 0
    """The engine's count."""
    failed: int = 0
    front: tuple[str, ...] = ()
    elbow: str | None = None
    recommended: str | None = None
    improved_at: float = 0.0
    """When the front last changed."""
    linear_error: float | None = None
    """The training error of a linear fit, for comparison."""

    @classmethod
    def read(cls, shelf: Shelf) -> "State":
        stored = shelf.get_json("state")
        typed = {"status": Status, "phase": Phase, "front": tuple}
        return cls(**stored | {name: kind(stored[name]) for name, kind in typed.items()})

    def write(self, shelf: Shelf) -> None:
        shelf.set_json("state", asdict(self))
