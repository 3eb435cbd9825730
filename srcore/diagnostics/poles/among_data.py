"""Poles between training rows. The search asks every round, so only a fixed sample of rows is read."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from srcore.diagnostics.poles.crossings import divisors, pole_between
from srcore.expressions.tree import Call, Tree, Variable, columns_used
from srcore.problem.dataset import Dataset

_ROWS = 1000
_EXTREME_ROWS = 8


@dataclass(frozen=True, eq=False)
class _Sample:
    rows: np.ndarray
    extreme_rows: np.ndarray
    """For each input, the training rows with its lowest and highest values."""
    switches: np.ndarray
    """True for inputs that are only ever 0 or 1: nothing lies between their values."""


_SAMPLES: WeakKeyDictionary[Dataset, _Sample] = WeakKeyDictionary()


def has_pole_among_data(tree: Tree, dataset: Dataset) -> bool:
    """True only if the formula is seen to grow without end on a line between training rows."""
    return pole_among_data(tree, dataset) is not None


def pole_among_data(tree: Tree, dataset: Dataset) -> tuple[Tree, dict[int, float]] | None:
    """The divisor that is zero there, and the values of the formula's inputs."""
    if not (suspects := divisors(tree)):
        return None
    sample, used = _sample(dataset), columns_used(tree)
    points = dataset.x[np.ix_(np.array(used), np.concatenate([sample.rows, *sample.extreme_rows[used]]))]
    switches, compact = sample.switches[used], renumbered(tree, used)
    for suspect in suspects:
        divisor = renumbered(suspect, used)
        place = pole_between(compact, divisor, _filled(points, divisor, switches), switches)
        if place is not None:
            return suspect, dict(zip(used, place.tolist(), strict=True))
    return None


def renumbered(tree: Tree, used: list[int]) -> Tree:
    """The formula over a table that holds only the columns `used`."""
    if isinstance(tree, Call):
        return Call(tree.operator, tuple(renumbered(operand, used) for operand in tree.operands))
    return Variable(used.index(tree.column)) if isinstance(tree, Variable) else tree


def _filled(points: np.ndarray, divisor: Tree, switches: np.ndarray) -> np.ndarray:
    """With one input, every value in range is between rows, and two zeros can hide in one gap."""
    columns = columns_used(divisor)
    if len(columns) > 1 or switches[columns[0]]:
        return points
    grid = points[:, np.arange(_ROWS // 2) % points.shape[1]]
    grid[columns[0]] = np.linspace(points[columns[0]].min(), points[columns[0]].max(), grid.shape[1])
    return np.hstack([points, grid])


def _sample(dataset: Dataset) -> _Sample:
    if (sample := _SAMPLES.get(dataset)) is None:
        train = np.flatnonzero(~dataset.held_out)
        count = min(_EXTREME_ROWS, len(train))
        extremes, switches = [], []
        for column in dataset.x:
            values = column[train]
            order = np.argpartition(values, [count - 1, -count])
            extremes.append(train[np.concatenate([order[:count], order[-count:]])])
            switches.append(bool(((values == 0) | (values == 1)).all()))
        rows = np.random.default_rng(0).choice(train, min(_ROWS, len(train)), replace=False)
        sample = _SAMPLES[dataset] = _Sample(rows, np.array(extremes), np.array(switches))
    return sample
