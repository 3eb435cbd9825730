"""A problem in dimensionless groups: the target over a product of powers of the inputs, against groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from srcore.expressions.operators import OPERATORS, Units
from srcore.expressions.tree import Tree, Variable, call, evaluate, substituted
from srcore.problem.dataset import Dataset
from srcore.problem.fields import names_in
from srcore.problem.objective import ObjectiveSettings
from srcore.problem.rows import some_rows
from srcore.problem.settings import Settings
from srcore.search.pairing import Pair
from srcore.search.seeding import slopes_of_logarithm
from srcore.search.training import WIDE_CELLS, WIDE_ROWS, WORKING_ROWS, TrainingProblem
from srcore.units.columns import ColumnUnits
from srcore.units.groups import bases_of, independent, intricacy, monomial, simple_groups, tidied
from srcore.units.rewriting import Product, rewritten, written

_SPARE_GROUPS = 8
"""Beyond those needed. A law is short only in the right ones."""
_MOST_GROUPS = 60
_BARER_SCALES = 5
_HIGHEST_POWER = 8
_SPARING = (
    ("constant", 3),
    *((each.name, each.price) for each in OPERATORS if each.units != Units.MULTIPLIED and each.price),
)
"""A complexity that favours formulas with few numbers to fit, which the price does not."""
_HUGE = 1e100
_KEPT = ("operators", "max_size", "max_height", "max_nesting", "fit_constants", "tournament", "seed")
_THRESHOLDS = ("huber_threshold", "outlier_scale", "noise_floor")


@dataclass(frozen=True, eq=False)
class Reduction:
    reducer: "Reducer"
    problem: TrainingProblem
    scale: Product
    groups: tuple[Product, ...]
    rows: np.ndarray
    """Those of the reducer's that it has."""
    error_ratio: float
    """Of an error in the user's problem to the same formula's here."""
    seeds: tuple[Tree, ...] = ()

    def in_columns(self, tree: Tree) -> Tree:
        reducer = self.reducer
        positive = np.flatnonzero(reducer.positive).tolist()
        tree = rewritten(tree, self.groups, self.scale, reducer.zeros, positive)
        return substituted(tree, reducer.quantities)

    def reduced(self, tree: Tree) -> np.ndarray:
        """What a formula of the columns predicts for this problem's target."""
        reducer = self.reducer
        predicted = evaluate(tree, reducer.inputs) + reducer.zeros[-1]
        return predicted[self.rows] / reducer.values(self.scale)[self.rows]


def _distinct(scales: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [*map(np.array, dict.fromkeys(tuple(tidied(each).tolist()) for each in scales))]


class Reducer:
    """Makes reductions over some quantities: the inputs, of which each pair counts as one."""

    def __init__(
        self,
        problem: TrainingProblem,
        units: ColumnUnits,
        pairs: Sequence[Pair] = (),
        guide: Tree | None = None,
    ) -> None:
        """A `guide` is a formula that fits well. It shows the powers that noise would hide."""
        joined, gone = {pair.first: pair.tree for pair in pairs}, {pair.second for pair in pairs}
        kept = [column for column in range(len(units.units)) if column not in gone]
        self.quantities = dict(enumerate(joined.get(column, Variable(column)) for column in kept[:-1]))
        self.zeros = [0.0 if column in joined else units.units[column].zero for column in kept]
        self._problem = problem
        self._units = ColumnUnits(
            tuple(units.names[at] for at in kept), tuple(units.units[at] for at in kept)
        )
        rows = some_rows(len(problem.y), max(WORKING_ROWS, min(WIDE_ROWS, WIDE_CELLS // len(kept))))
        self.inputs, self._y, self._weights = (
            problem.x[:, rows],
            problem.observed[rows],
            problem.weights[rows],
        )
        self._x = np.array([evaluate(tree, self.inputs) for tree in self.quantities.values()])
        self._smooth = np.nan_to_num(evaluate(guide, self.inputs)) if guide else self._y
        self.positive = self._x.min(axis=1) + self.zeros[:-1] > 0
        self._bases = bases_of(self._units)
        self._groups = [*map(self._upright, simple_groups(self._bases))]

    def likeliest(self) -> Reduction | None:
        needed = independent(self._groups)
        spare = [group for group in self._groups if not any(group is each for each in needed)]
        return self._reduction(self._scales[0], self._products(needed + spare[:_SPARE_GROUPS]))

    def plain(self, scales: int) -> list[Reduction]:
        """For each of the best few scales, on just the groups that are needed, and the waves."""
        groups = self._products(independent(self._groups)) + self._waves
        made = (self._reduction(scale, groups) for scale in self._scales[:scales] if self._groups)
        return [*filter(None, made)]

    def drawn(self, random: np.random.Generator) -> Reduction | None:
        """Simple groups and scales that fit well are the likeliest. None if there is nothing to choose."""
        scale = self._scales[min(random.geometric(0.35), len(self._scales)) - 1]
        shuffled = sorted(self._groups, key=lambda group: intricacy(group) * random.uniform(1, 2))
        needed = independent(shuffled)
        chosen = needed if random.random() < 0.5 else shuffled[: len(needed) + _SPARE_GROUPS]
        groups = self._products(chosen) + self._waves * (random.random() < 0.6)
        is_sparing = not self._units.free and random.random() < 0.5
        return self._reduction(scale, groups, is_sparing) if chosen else None

    def _products(self, chosen: Sequence[np.ndarray]) -> list[Product]:
        return [monomial(self._units, each) for each in chosen[:_MOST_GROUPS]] or [Product()]

    @cached_property
    def _waves(self) -> list[Product]:
        """Of the pure numbers that could be angles. As inputs, they are spared a fitted wave's handicap."""
        alone = self._products([group for group in self._groups if np.count_nonzero(group) == 1])
        return [
            Product(factors={call(name, written(angle, self.zeros)): 1.0})
            for angle in alone
            if not self._units.free and 1 < np.abs(self.values(angle)).max() < 7
            for name in ("sin", "cos")
            if name in self._problem.settings.operators
        ]

    def _upright(self, group: np.ndarray) -> np.ndarray:
        """What may be 0 does not divide, if that can be helped."""
        return -group if np.sign(group[~self.positive]).sum() < 0 else group

    @cached_property
    def _scales(self) -> list[np.ndarray]:
        """Powers of the quantities that have the target's dimensions, those that fit it best first."""
        x, y, roots = self._x + np.c_[self.zeros[:-1]], self._y + self.zeros[-1], np.sqrt(self._weights)
        slopes, usable = np.zeros(len(x)), np.flatnonzero((x != 0).all(axis=1) & (np.ptp(x, axis=1) > 0))
        if np.count_nonzero(smooth := self._smooth + self.zeros[-1]) > 2 and usable.size:
            slopes[usable] = slopes_of_logarithm(np.log(np.abs(x[usable])), smooth, roots)
        wholes = np.round(slopes := slopes.clip(-_HIGHEST_POWER, _HIGHEST_POWER))
        scales = [wholes, np.where(self.positive, np.round(2 * slopes) / 2, wholes)]
        if plain := [(basis, basis.scale) for basis in self._bases if basis.scale is not None]:
            scales = [scale for _, scale in plain]
            scales += [scale + wholes[basis.others] @ basis.groups for basis, scale in plain]

        def misfit(powers: np.ndarray) -> float:
            values = self.values(monomial(self._units, powers)) * roots
            with np.errstate(all="ignore"):
                values, aim = values / np.abs(values).max(), y * roots / np.abs(y).max()
                left = np.log(np.linalg.norm(aim - values * (values @ aim) / (values @ values)))
            return np.inf if np.isnan(left) else float(left) + 0.03 * intricacy(powers)

        best, *others = sorted(_distinct(scales), key=misfit)
        # The best one's power of a group may only mimic a function of it.
        barer = [
            best - group * best[at] / group[at]
            for group in independent(self._groups)[:_MOST_GROUPS]
            for at in np.flatnonzero(group * best)
        ]
        barer = sorted((each for each in barer if intricacy(each) < intricacy(best)), key=intricacy)
        return _distinct([best, *others[:1], *barer[:_BARER_SCALES], *others])

    def values(self, product: Product) -> np.ndarray:
        return evaluate(written(product, self.zeros), self._x)

    def _reduction(
        self, powers: np.ndarray, groups: Sequence[Product], is_sparing: bool = False
    ) -> Reduction | None:
        """On the rows where it is defined, if those are most. All rows still judge each of its models."""
        whole, units, objective = self._problem, self._units, self._problem.objective.smooth
        scale = monomial(units, powers).times(Product(units.target.factor), -1)
        sizes, x = self.values(scale), np.array([*map(self.values, groups)])
        with np.errstate(all="ignore"):
            y = (self._y + self.zeros[-1]) / sizes
        rows = np.abs([y, sizes, *x]).max(axis=0) < _HUGE
        if objective.log_target or objective.share_below:
            rows &= sizes > 0
        if objective.is_relative:
            rows &= y > 0 if objective.log_target else y != 0
        if rows.sum() <= max(len(rows) / 2, 2):
            return None
        x, y, sizes, observed, weights = x[:, rows], y[rows], sizes[rows], self._y[rows], self._weights[rows]

        # A threshold cannot differ from row to row, so with one the loss is only nearly the same.
        typical, loss = float(np.median(np.abs(sizes))), dict[str, Any]()
        for name in names_in(ObjectiveSettings):
            value = getattr(objective, name)
            loss[name] = min(max(value / typical, 1e-300), 1e300) if value and name in _THRESHOLDS else value
        settings = Settings(**loss, **{name: getattr(whole.settings, name) for name in _KEPT})
        settings = replace(settings, costs=_SPARING) if is_sparing else settings
        reduced = settings.objective
        stretch = 1 if objective.log_target else abs(sizes) * reduced.scales(y) / objective.scales(observed)
        shares = np.maximum(weights * (stretch / np.max(stretch)) ** objective.power, 1 / _HUGE)
        names, held_out = tuple(f"Π{number}" for number in range(len(x))), np.zeros(len(y), bool)
        problem = TrainingProblem.of(Dataset(names, "Π", x, y, shares, held_out, rows.nonzero()[0]), settings)
        problem = replace(problem, telling_rows=min(whole.telling_rows, len(y)))

        near = 1.01 * y
        error = objective.error(near * sizes - self.zeros[-1], observed, weights)
        ratio = error / (reduced.error(near, y, shares) or 1)
        return Reduction(self, problem, scale, tuple(groups), rows, ratio if 0 < ratio < np.inf else typical)
