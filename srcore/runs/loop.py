"""The loop of rounds, for stored runs and estimators alike."""

from concurrent.futures import Executor
from typing import Protocol

from srcore.boosting.search import Boosting
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings, Strategy
from srcore.runs.clock import Clock
from srcore.search.checkpoint import Checkpoint
from srcore.search.rounds import Round
from srcore.search.search import Search

_WORK_A_SECOND = 8e8
_OVERTIME = 5.0
"""The clock still ends a counted search that runs this late, as one under a slow loss can."""


class Engine(Protocol):
    settings: Settings
    """Between rounds, its budget may be replaced."""

    @property
    def ending(self) -> str | None: ...

    @property
    def next_work(self) -> int:
        """Of an island in the next round, in about nanoseconds."""

    def advance(self, executor: Executor) -> Round: ...

    def checkpoint(self) -> Checkpoint: ...


def engine_for(dataset: Dataset, settings: Settings, checkpoint: Checkpoint | None = None) -> Engine:
    return (Boosting if settings.strategy == Strategy.BOOSTING else Search)(dataset, settings, checkpoint)


class Loop:
    """An engine, and the seconds that it has searched. If they are `counted` in work, a seed repeats."""

    def __init__(self, engine: Engine, seconds: float = 0.0, counted: bool = False) -> None:
        self.engine, self.seconds, self._counted = engine, seconds, counted
        self.ending: str | None = None
        """Why the last round should be the last. A key of `endings.SENTENCES`."""
        self._improved_at, self._work = seconds, 0.0
        self._clock: Clock | None = None

    @property
    def is_paused(self) -> bool:
        return self._clock is None

    def pause(self) -> None:
        """Stop the clock until the next round."""
        self._clock = None

    def advance(self, executor: Executor) -> Round:
        self._clock = self._clock or Clock(self.seconds)
        self._work += self.engine.next_work / _WORK_A_SECOND
        round = self.engine.advance(executor)
        self.seconds = self._clock.read()
        spent = max(self._work, self.seconds - _OVERTIME) if self._counted else self.seconds
        self._improved_at = spent if round.models else self._improved_at
        self.ending = self.engine.ending or self._spent_budget(round, spent)
        return round

    def _spent_budget(self, round: Round, seconds: float) -> str | None:
        budget = self.engine.settings
        if (
            budget.target_error is not None
            and round.front
            and round.front[-1].train_error <= budget.target_error
        ):
            return "target"
        if budget.seconds is not None and seconds >= budget.seconds:
            return "time"
        return "stall" if budget.stall is not None and seconds - self._improved_at >= budget.stall else None
