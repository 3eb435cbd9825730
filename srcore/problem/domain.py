"""Where a model must hold."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from srcore.problem.dataset import Dataset

_ROWS = 1000
_EXTREME_ROWS = 8


@dataclass(frozen=True, eq=False)
class Domain:
    """Some points, and the lines between neighbours among them. Their ranges enclose it."""

    points: np.ndarray
    """Inputs by points."""
    levels: np.ndarray | None = None
    """About how many distinct values each input has, if the points are a sample of rows."""

    @cached_property
    def ranges(self) -> np.ndarray:
        """The lows and the highs."""
        return np.array([self.points.min(axis=1), self.points.max(axis=1)])

    @cached_property
    def switches(self) -> np.ndarray:
        """True for inputs that are only ever 0 or 1: nothing lies between their values."""
        return ((self.points == 0) | (self.points == 1)).all(axis=1)


_DOMAINS: WeakKeyDictionary[Dataset, Domain] = WeakKeyDictionary()


def training_domain(dataset: Dataset) -> Domain:
    """A fixed sample of the training rows, with the lowest and highest of each input."""
    if (domain := _DOMAINS.get(dataset)) is None:
        train = np.flatnonzero(~dataset.held_out)
        rows = [np.random.default_rng(0).choice(train, min(_ROWS, len(train)), replace=False)]
        count = min(_EXTREME_ROWS, len(train), 1 + _ROWS // len(dataset.x))
        for column in dataset.x:
            order = np.argpartition(column[train], [count - 1, -count])
            rows += [train[order[:count]], train[order[-count:]]]
        domain = _DOMAINS[dataset] = Domain(dataset.x[:, np.unique(np.concatenate(rows))])
    return domain
