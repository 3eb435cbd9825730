"""A model with parameters for each group: their table, each group's curve, and what they go with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from srcore.expressions.tree import Tree, evaluate, group_parameters
from srcore.fitting.template import Template
from srcore.fitting.uncertainty import uncertainty
from srcore.problem.dataset import Dataset
from srcore.problem.rows import predictions
from srcore.problem.settings import Settings

_CURVE_POINTS = 100
_BY_CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class GroupTable:
    labels: tuple[str, ...]
    names: tuple[str, ...]
    """Of the parameters that are each group's own."""
    values: np.ndarray
    """Parameters by groups."""
    stderr: np.ndarray
    """Infinite where a group's rows do not determine the value, and NaN if no row is to spare."""
    margins: np.ndarray
    """Half the widths of the 95% intervals."""
    rows: np.ndarray
    """How many each group's values were fitted to."""
    errors: np.ndarray
    """Each group's, on those rows."""
    held_out: np.ndarray
    """True for a group that the search never saw. Only its own parameters were fitted to it."""

    @property
    def too_small(self) -> list[str]:
        """The groups that have no row to spare."""
        return [self.labels[group] for group in np.flatnonzero(self.rows <= len(self.names))]

    def settled(self, name: str) -> np.ndarray:
        """False for each group whose rows would fit as well with another value of this parameter."""
        return ~np.isinf(self.stderr[self.names.index(name)])

    @property
    def alike(self) -> list[str]:
        """The parameters that differ between groups by no more than chance would (Cochran's Q)."""
        found = []
        for name, values, errors in zip(self.names, self.values, self.stderr, strict=True):
            if (known := (errors > 0) & (errors < np.inf)).sum() > 1:
                weights = (errors[known].min() / errors[known]) ** 2
                scores = (values[known] - np.average(values[known], weights=weights)) / errors[known]
                found += [name] * bool(chdtrc(known.sum() - 1, scores @ scores) > _BY_CHANCE)
        return found


def group_table(tree: Tree, dataset: Dataset, settings: Settings, balanced: bool = False) -> GroupTable:
    count, group_of_row = len(dataset.groups), dataset.x[-1].astype(int)
    whole = np.bincount(group_of_row[~dataset.held_out], minlength=count) == 0
    fitted = ~dataset.held_out | whole[group_of_row]
    own, template = group_parameters(tree), Template.of(tree, len(dataset.inputs))
    found = uncertainty(template, replace(dataset, held_out=~fitted), settings, balanced)
    values = np.reshape([each.of_groups(np.arange(count)) for each in own], (-1, count))
    stderr = np.reshape([found.by_group[each.name] for each in own], (-1, count))
    predicted, objective = predictions(tree, dataset), settings.objective
    errors = [
        objective.error(predicted[rows], dataset.y[rows], dataset.weights[rows]) if len(rows) else np.nan
        for rows in _rows_by_group(group_of_row, fitted, count)
    ]
    names, rows = tuple(each.name for each in own), np.bincount(group_of_row[fitted], minlength=count)
    return GroupTable(
        dataset.groups, names, values, stderr, stderr * found.factor(), rows, np.array(errors), whole
    )


def _rows_by_group(group_of_row: np.ndarray, among: np.ndarray, count: int) -> list[np.ndarray]:
    rows = np.flatnonzero(among)
    ends = np.bincount(group_of_row[rows], minlength=count).cumsum()
    return np.split(rows[np.argsort(group_of_row[rows], kind="stable")], ends[:-1])


@dataclass(frozen=True, eq=False)
class GroupCurve:
    label: str
    rows: np.ndarray
    """The group's places in the dataset."""
    x: np.ndarray
    y: np.ndarray


def group_curves(tree: Tree, dataset: Dataset, column: int, groups: Sequence[int]) -> list[GroupCurve]:
    """Along one input, over each group's own range of it. The other inputs are at the group's medians."""
    curves, everywhere = [], np.ones(len(dataset.y), dtype=bool)
    by_group = _rows_by_group(dataset.x[-1].astype(int), everywhere, len(dataset.groups))
    for label, rows in ((dataset.groups[group], by_group[group]) for group in groups):
        own = dataset.x[:, rows]
        x = np.repeat(np.quantile(own, 0.5, axis=1, method="lower")[:, None], _CURVE_POINTS, axis=1)
        # Half of the points crowd where the rows do.
        shares = np.linspace(0, 1, _CURVE_POINTS // 2)
        x[column] = np.sort(
            np.r_[np.quantile(own[column], shares), own[column].min() + shares * np.ptp(own[column])]
        )
        curves.append(GroupCurve(label, rows, x[column], evaluate(tree, x)))
    return curves


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's, and 0 if either is constant. `scipy.stats` takes most of a second to load."""
    ranks = []
    for values in (first, second):
        _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
        ranks.append((ties.cumsum() - ties / 2)[places])
    return float(np.corrcoef(ranks)[0, 1]) if len(first) and np.ptp(ranks, axis=1).all() else 0.0
