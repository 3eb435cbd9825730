"""How far luck alone gets on a table: a yardstick for the search."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings, Strategy
from srcore.search.search import Search

GUESSES = 5000
_MOST_ROUNDS = 3
"""Where guesses are dear there are fewer, so that the search is not kept waiting."""


@dataclass(frozen=True)
class RandomLevel:
    error: float | None
    """The least training error. None if every guess failed."""
    guesses: int


def random_level(dataset: Dataset, settings: Settings) -> RandomLevel:
    """The best of a few thousand random formulas, built, fitted and scored as the search's own are."""
    guesses = min(GUESSES, settings.guesses or GUESSES)
    at_random = replace(
        settings, strategy=Strategy.RANDOM, seed_formulas=(), guesses=guesses, workers=1, scheduler=None
    )
    search = Search(dataset, replace(at_random, unit=()))
    with ThreadPoolExecutor(1, "random") as thread:
        while search.rounds < _MOST_ROUNDS and not search.ending:
            search.advance(thread)
    return RandomLevel(search.front[-1].train_error if search.front else None, search.guesses)
