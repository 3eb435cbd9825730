"""Inputs as a person sets them: a number within a range, or one level of a category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from srcore.expressions.tree import Tree, columns_used
from srcore.problem.dataset import Dataset
from srcore.problem.rows import spans_decades, spread, training_sample
from srcore.tables.features import Feature, Indicator

_RELEVANCE_BINS = 6


@dataclass(frozen=True)
class Factor:
    """One input, or all indicators of one category. A category's value is a position among its levels."""

    name: str
    columns: tuple[int, ...]
    low: float
    high: float
    """Of the training rows."""
    typical: float = 0.0
    """The median, or the commonest level."""
    logarithmic: bool = False
    levels: tuple[str, ...] = ()
    codes: tuple[int, ...] = ()
    """For each column, the level at which it is 1."""
    relevance: float = 0.0
    """How far the target's mean varies along it. It orders the factors in the same way for every model."""
    numbered: bool = False
    """Whether its one column holds the position of the level, as that of the groups does."""

    @property
    def key(self) -> str:
        return str(self.columns[0])

    def read(self, x: np.ndarray) -> np.ndarray:
        if self.numbered or not self.levels:
            return x[self.columns[0]]
        values = np.full(x.shape[1], float(min(set(range(len(self.levels))) - set(self.codes), default=0)))
        for column, code in zip(self.columns, self.codes, strict=True):
            values[x[column] == 1] = code
        return values

    def write(self, x: np.ndarray, values: np.ndarray | float) -> None:
        for position, column in enumerate(self.columns):
            x[column] = (
                np.equal(values, self.codes[position]) if self.levels and not self.numbered else values
            )


def factors_of(dataset: Dataset, features: Sequence[Feature] = ()) -> tuple[Factor, ...]:
    """`features` tell which inputs are indicators of one category."""
    categories: dict[str, dict[int, Indicator]] = {}
    for column, feature in enumerate(features):
        if isinstance(feature, Indicator):
            categories.setdefault(feature.column, {})[column] = feature
    indicators = {column for members in categories.values() for column in members}
    factors = [_category(name, members) for name, members in categories.items()]
    factors += [_single(dataset, column) for column in range(len(dataset.inputs)) if column not in indicators]
    sample = training_sample(dataset)
    return tuple(_described(factor, sample) for factor in sorted(factors, key=lambda each: each.columns))


def factors_used(tree: Tree, factors: Sequence[Factor]) -> list[Factor]:
    used = set(columns_used(tree))
    return [factor for factor in factors if used.intersection(factor.columns)]


def points(factors: Sequence[Factor], values: Mapping[str, np.ndarray | float], count: int = 1) -> np.ndarray:
    """Inputs by points. A factor whose key is not among the values is at its typical one."""
    x = np.zeros((max((max(factor.columns) + 1 for factor in factors), default=0), count))
    for factor in factors:
        factor.write(x, values.get(factor.key, factor.typical))
    return x


def distances(factors: Sequence[Factor], values: Mapping[str, float], x: np.ndarray) -> np.ndarray:
    """How far each row is from a setting, squared, with each range and each change of level counting as 1."""
    total = np.zeros(x.shape[1])
    with np.errstate(all="ignore"):
        for factor in factors:
            value, column = values.get(factor.key, factor.typical), factor.read(x)
            if factor.levels:
                total += column != value
            elif factor.logarithmic and value > 0:
                total += (np.log(column / value) / np.log(factor.high / factor.low)) ** 2
            else:
                total += ((column - value) / (factor.high - factor.low or 1)) ** 2
    return total


def _category(name: str, members: Mapping[int, Indicator]) -> Factor:
    labels = [member.label for member in members.values()]
    known = next(iter(members.values())).known
    # Labels with no indicator of their own are all the same to a formula.
    others = [label for label in known if label not in labels]
    levels = [label for label in known if label in labels or label in others[:1]]
    codes = tuple(map(levels.index, labels))
    if len(others) > 1:
        levels[levels.index(others[0])] = "any other"
    return Factor(name, tuple(members), 0, len(levels) - 1, levels=tuple(levels), codes=codes)


def _single(dataset: Dataset, column: int) -> Factor:
    name, values = dataset.inputs[column], dataset.x[column][~dataset.held_out]
    if dataset.groups and column == len(dataset.formula_inputs):
        return Factor(name, (column,), 0, len(dataset.groups) - 1, levels=dataset.groups, numbered=True)
    low, high = float(values.min()), float(values.max())
    if (low, high) == (0, 1) and np.isin(dataset.x[column], (0, 1)).all():
        return Factor(name, (column,), 0, 1, levels=("0", "1"), codes=(1,))
    return Factor(name, (column,), low, high)


def _described(factor: Factor, sample: Dataset) -> Factor:
    values = factor.read(sample.x)
    steps = np.quantile(values, np.linspace(0, 1, _RELEVANCE_BINS + 1)[1:-1])
    bins = values.astype(int) if factor.levels else np.searchsorted(steps, values)
    totals = np.bincount(bins, sample.weights)
    means = np.bincount(bins, sample.weights * sample.y)[totals > 0] / totals[totals > 0]
    factor = replace(factor, relevance=spread(means, totals[totals > 0]))
    if factor.levels:
        return replace(factor, typical=float(totals.argmax()))
    median = np.quantile(values, 0.5, weights=sample.weights, method="inverted_cdf")
    return replace(factor, typical=float(median), logarithmic=factor.low > 0 and spans_decades(values))
