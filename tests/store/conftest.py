import numpy as np
import pytest

from srcore.expressions.origins import Origin
from srcore.expressions.tree import Parameter
from srcore.problem.dataset import Dataset
from srcore.problem.front import front_of
from srcore.problem.settings import Settings
from srcore.search.rounds import GUESS, Batch, Round, Sample
from srcore.store.about import Source
from srcore.store.catalog import add_run
from srcore.store.state import Phase
from srcore.store.writer import Writer


@pytest.fixture
def new_run():
    """Makes a run whose target is all zeros, so that the error of a constant formula is that constant."""

    def make(rows=10, **settings):
        numbers = np.arange(rows)
        x = numbers[None].astype(float)
        dataset = Dataset(
            ("x",), "y", x, np.zeros(rows), np.ones(rows), numbers % 5 == 0, numbers + 2, ("note",)
        )
        return add_run(dataset, Source("data.csv", {}, {}, {}), Settings(**settings).resolved())

    return make


class Feed:
    """Writes seeded rounds to a run, and remembers every guess for comparison."""

    def __init__(self, run, low, high):
        self.run, self.low, self.high = run, low, high
        self.writer = Writer(run)
        self.writer.set_scale(10.0**high, 10.0 ** (low - 1))
        self.writer.update(phase=Phase.SEARCHING)
        self.random = np.random.default_rng(0)
        self.models, self.batches = [], []

    def rounds(self, count, seconds=0.26, guesses=1000, samples=10, models=()):
        for _ in range(count):
            start = self.writer.state.seconds
            batches = tuple(self._batch(island, guesses, samples) for island in range(2))
            self.batches += [(np.linspace(start, start + seconds, guesses + 1)[1:], each) for each in batches]
            self.models += models
            round = Round(
                batches, tuple(models), front_of(self.models), self.writer.state.guesses + 2 * guesses
            )
            self.writer.commit(round, start + seconds, {})
        return self

    def _batch(self, island, length, samples):
        guesses = np.zeros(length, GUESS)
        guesses["log_error"] = self.random.uniform(self.low, self.high, length)
        guesses["log_error"][self.random.random(length) < 0.1] = np.nan
        guesses["complexity"] = guesses["size"] = self.random.integers(1, 30, length)
        guesses["height"] = self.random.integers(1, 9, length)
        guesses["origin"] = self.random.integers(0, len(Origin), length)
        scored = self.random.permutation(np.flatnonzero(~np.isnan(guesses["log_error"])))[:samples]
        trees = [Parameter(10.0 ** float(guesses["log_error"][position])) for position in scored]
        return Batch(island, guesses, tuple(Sample(p, t, p % 2) for p, t in zip(scored, trees, strict=True)))

    @property
    def guesses(self):
        return np.concatenate([batch.guesses for _, batch in self.batches])

    @property
    def times(self):
        return np.concatenate([times for times, _ in self.batches])

    @property
    def islands(self):
        return np.concatenate([np.full(len(times), batch.island) for times, batch in self.batches])


@pytest.fixture
def feed(new_run):
    return lambda low=-1, high=1, **settings: Feed(new_run(**settings), low, high)
