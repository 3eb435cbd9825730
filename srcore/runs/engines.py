"""The choice between islands and boosting. Importing this module compiles or loads the kernels."""

from concurrent.futures import Executor
from typing import Protocol

from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings, Strategy
from srcore.search.checkpoint import Past
from srcore.search.rounds import Round
from srcore.search.search import Search


class Engine(Protocol):
    settings: Settings
    """Between rounds, its limits on time, guesses and error may be replaced."""

    @property
    def ending(self) -> str | None: ...

    def advance(self, executor: Executor) -> Round: ...

    def past(self) -> Past: ...


def engine_for(dataset: Dataset, settings: Settings, past: Past | None = None) -> Engine:
    if settings.strategy != Strategy.BOOSTING:
        return Search(dataset, settings, past)
    from srcore.boosting.search import Boosting

    return Boosting(dataset, settings, past)
