"""Where a run stands. The search rewrites this record with every round."""

from dataclasses import asdict, dataclass
from enum import StrEnum

from srcore.selection.pick_names import PICKS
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
    QUEUED = "queued"
    """A process has it, and drives another run first."""
    STARTING = "starting"
    COMPILING = "compiling"
    SEARCHING = "searching"


@dataclass(frozen=True)
class State:
    status: Status = Status.RUNNING
    phase: Phase = Phase.WAITING
    compiled: float = 0.0
    """The share that is done, while the phase is compiling."""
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
    accurate: str | None = None
    improved_at: float = 0.0
    """When the front last changed."""
    linear_error: float | None = None
    """The training error of a linear fit, for comparison."""
    random_error: float | None = None
    """The least training error among `random_guesses` random guesses, made before the search."""
    random_guesses: int = 0
    waiting_since: float | None = None
    """When it was last resumed, in seconds since 1970."""
    requests: int = 0
    """How many of the user's requests the search has served."""
    handed: tuple[str, ...] = ()
    """The user's formulas that the next round is to try."""
    scored_from: int = 0
    """Models numbered below this were scored under earlier settings."""
    rule_costs: tuple[str, ...] = ()
    """A sentence for each of the user's rules that the rows contradict."""

    @property
    def live(self) -> bool:
        return self.status in (Status.RUNNING, Status.PAUSED)

    @property
    def picks(self) -> dict[str, str | None]:
        """The id of each."""
        return {name: getattr(self, name) for name in PICKS}

    @classmethod
    def read(cls, shelf: Shelf) -> "State":
        stored = shelf.get_json("state")
        typed = {"status": Status, "phase": Phase, "front": tuple, "handed": tuple, "rule_costs": tuple}
        return cls(**stored | {name: kind(stored[name]) for name, kind in typed.items() if name in stored})

    def write(self, shelf: Shelf) -> None:
        shelf.set_json("state", asdict(self))
