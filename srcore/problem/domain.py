"""Where a model must hold."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from srcore.expressions.tree import UNBOUNDED
from srcore.problem.dataset import Dataset
from srcore.problem.rules import Rule

_ROWS = 1000
_EXTREME_ROWS = 8
PROBES = 384
MARGIN = 0.25
"""How far a model must hold beyond each input's range, as a share of that range."""
OVERSHOOT = 1.5
"""How far a tame formula may leave the target's range there, in such ranges."""


@dataclass(frozen=True, eq=False)
class PlacedRule:
    """A rule among a table's inputs."""

    rule: Rule
    columns: tuple[int, ...]
    box: np.ndarray
    """The lows and the highs between which it holds."""
    tolerance: float
    """What is put down to rounding, in the target's units."""
    unit: float
    """The target's range."""


@dataclass(frozen=True, eq=False)
class Domain:
    """Some points, and the lines between neighbours among them. Their ranges enclose it."""

    points: np.ndarray
    """Inputs by points."""
    levels: np.ndarray | None = None
    """About how many distinct values each input has, if the points are a sample of rows."""
    limits: tuple[float, float] = UNBOUNDED
    """The values that a tame formula keeps between."""
    rules: tuple[PlacedRule, ...] = ()

    @cached_property
    def ranges(self) -> np.ndarray:
        """The lows and the highs."""
        return np.array([self.points.min(axis=1), self.points.max(axis=1)])

    @cached_property
    def switches(self) -> np.ndarray:
        """True for inputs that are only ever 0 or 1: nothing lies between their values."""
        return ((self.points == 0) | (self.points == 1)).all(axis=1)


_DOMAINS: WeakKeyDictionary[Dataset, Domain] = WeakKeyDictionary()
_SURROUNDINGS: WeakKeyDictionary[Dataset, Domain] = WeakKeyDictionary()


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


def surroundings(dataset: Dataset, classifies: bool = False) -> Domain:
    """The space between the training rows, and a margin beyond them. Log-odds have no limits there."""
    if (domain := _SURROUNDINGS.get(dataset)) is None:
        points, y = _probes(training_domain(dataset)), dataset.y[~dataset.held_out]
        # A target that soars among the rows may go on doing so.
        soaring = np.abs(y).max() / np.median(np.abs(y[y != 0])) if y.any() else 1.0
        with np.errstate(over="ignore"):
            room = np.ptp(y) * max(OVERSHOOT, soaring) or np.inf
            domain = _SURROUNDINGS[dataset] = Domain(points, limits=(y.min() - room, y.max() + room))
    return Domain(domain.points) if classifies else domain


def _probes(rows: Domain) -> np.ndarray:
    """On lines through pairs of rows, which keeps inputs that go together in step.

    A third lie between the two. The others leave an end of one input's range: along the line, or alone.
    """
    random, x, third = np.random.default_rng(0), rows.points, PROBES // 3
    lowest, highest = widened(rows, MARGIN)
    near, far = random.integers(x.shape[1], size=(2, PROBES))
    turns = np.arange(2 * third)
    column, is_top = turns // 2 % len(x), turns % 2 == 1
    rank = np.minimum(turns // (2 * len(x)) % _EXTREME_ROWS, x.shape[1] - 1)
    near[third:] = np.argsort(x, axis=1)[column, np.where(is_top, -1 - rank, rank)]
    beyond = -2 * MARGIN * random.random(third)
    points = x[:, near] + np.r_[random.random(third), np.zeros(third), beyond] * (x[:, far] - x[:, near])
    points[column[:third], third + turns[:third]] = np.where(is_top, highest[column], lowest[column])[:third]
    return np.where(rows.switches[:, None], x[:, near], points.clip(lowest[:, None], highest[:, None]))


def widened(domain: Domain, margin: float) -> np.ndarray:
    """Its lows and highs, a share of each range further out. No input changes its sign."""

    def lowered(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            on_logarithm = np.nan_to_num(low * (low / high) ** margin)
        return np.where(low >= 0, on_logarithm, low - margin * (high - low))

    low, high = domain.ranges
    return np.array([lowered(low, high), -lowered(-high, -low)])
