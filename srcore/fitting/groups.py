"""Fitting a formula in which some parameters have a value for each group."""

from dataclasses import dataclass, replace

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tree import GroupParameter, Parameter, Tree, group_parameters
from srcore.fitting.blocks import Blocks
from srcore.fitting.residuals import FitProblem
from srcore.fitting.starts import promising_starts
from srcore.fitting.template import Template
from srcore.problem.dataset import Dataset
from srcore.problem.objective import Objective
from srcore.problem.rows import some_rows, subset

_STEPS = 100
_GLANCE = 8
"""Steps that show whether a start leads somewhere better."""
_LENDERS = 6
_RESTARTS = 3
"""So many of the groups that fit worst get a search for starting values of their own."""
_BETTER = 0.99


@dataclass(frozen=True, eq=False)
class GroupFit:
    """Its `values` are parameters by groups. A shared one is the same in all."""

    problem: FitProblem
    blocks: Blocks

    @classmethod
    def of(cls, template: Template, dataset: Dataset, objective: Objective) -> "GroupFit":
        if not objective.is_smooth or objective.classifies:
            raise UserError(f"Parameters for each group (--per) cannot be fitted under {objective.name}.")
        problem = FitProblem.of(template, dataset, objective)
        blocks = Blocks.of(template, problem.x)
        assert blocks is not None
        return cls(problem, replace(blocks, count=len(dataset.groups)))

    @property
    def values(self) -> np.ndarray:
        """As the template has them."""
        count = self.blocks.count
        return np.array(
            [
                each.values if isinstance(each, GroupParameter) and each.values else [each.value] * count
                for each in self.problem.template.parameters
            ]
        )

    def parameters(self, values: np.ndarray) -> tuple[Parameter, ...]:
        return tuple(
            each.with_values(line)
            if isinstance(each, GroupParameter)
            else replace(each, value=float(line[0]))
            for each, line in zip(self.problem.template.parameters, values, strict=True)
        )

    def at(self, values: np.ndarray) -> FitProblem:
        return replace(
            self.problem, template=replace(self.problem.template, parameters=self.parameters(values))
        )

    def costs(self, values: np.ndarray) -> np.ndarray:
        """Of each group."""
        problem = self.at(values)
        with np.errstate(all="ignore"):
            sizes = np.abs(problem.losses(problem.template.values)[0]) ** (1 if problem.has_corner else 2)
        return self.blocks.sums(np.where(np.isfinite(sizes), sizes, np.inf))

    def descended(self, values: np.ndarray, together: bool, steps: int = _STEPS) -> np.ndarray:
        """Levenberg-Marquardt in the own parameters, group by group, or in all `together`."""
        free, count = self.blocks.own | together, self.blocks.count
        linear = np.isin(np.arange(len(values)), self.problem.template.linear())
        costs, damping = self.costs(values), np.full(count, 1e-3)
        for _ in range(steps):
            tried = self._stepped(values, free, np.outer(damping, ~linear))
            tried = self._stepped(tried, free & linear, np.zeros((count, len(values))))
            after = self.costs(tried)
            better = np.full(count, after.sum() < costs.sum()) if together else after < costs
            with np.errstate(invalid="ignore"):
                gains = np.nan_to_num(1 - after.sum() / costs.sum() if together else 1 - after / costs)
            values, costs = np.where(better | ~free[:, None], tried, values), np.where(better, after, costs)
            damping = np.clip(damping * np.where(better, 0.1, 10), 1e-12, 1e12)
            if np.all((np.abs(gains) < 1e-9) | (damping > 1e5)):
                break
        return values

    def _stepped(self, values: np.ndarray, free: np.ndarray, damping: np.ndarray) -> np.ndarray:
        if not free.any():
            return values
        problem, blocks = self.at(values), self.blocks
        lows, highs = problem.template.bounds[:, :, None]
        with np.errstate(all="ignore"):
            residuals, jacobian = problem.losses(problem.template.values)
            lines = np.vstack([jacobian, -residuals])
            if problem.has_corner:
                lines /= np.sqrt(np.abs(residuals) + 1e-6 * np.nanmean(np.abs(residuals)) + 1e-300)
            lines[~(np.abs(lines) < 1e100)] = 0
            pulls = blocks.products(lines[:-1], lines[-1:])[:, :, 0].T
            pulls[~blocks.own] = pulls[~blocks.own].sum(axis=1, keepdims=True)
            is_held = ((values <= lows) & (pulls < 0)) | ((values >= highs) & (pulls > 0))
            lines[:-1] *= ~is_held[:, blocks.group_of_row]
            own, shared = free & blocks.own, free & ~blocks.own
            found = blocks.eliminated(lines[:-1][own], lines[[*shared, True]], damping[:, own])
            normal = found.left()[:-1] @ found.others.T
            lengths = np.sqrt(np.abs(np.diagonal(normal))) + 1e-300
            square = normal[:, :-1] / lengths / lengths[:, None] + np.diag(damping[0, shared])
            step = np.linalg.pinv(np.nan_to_num(square), rtol=1e-13) @ (normal[:, -1] / lengths) / lengths
            moved = values.copy()
            moved[shared] += step[:, None]
            moved[own] += (found.slopes @ np.r_[-step, 1]).T
        return np.where(np.isfinite(moved), moved, values).clip(lows, highs)

    def with_loans(self, values: np.ndarray, loans: np.ndarray) -> np.ndarray:
        """Every group starts from each loan in turn, and keeps what fits it clearly better."""
        costs = self.costs(values)
        for loan in loans.T if self.bends else ():
            tried = self.descended(np.where(self.blocks.own[:, None], loan[:, None], values), False, _GLANCE)
            better = (after := self.costs(tried)) < _BETTER * costs - 1e-24
            values, costs = np.where(better, tried, values), np.where(better, after, costs)
        return values

    def alone(self, values: np.ndarray, group: int) -> np.ndarray:
        """The best of many starts for one group, as if it shared nothing."""
        rows = np.flatnonzero(self.blocks.group_of_row == group)
        plain = tuple(
            Parameter(each.value, each.name, each.bounds) for each in self.problem.template.parameters
        )
        problem = replace(self.problem, template=replace(self.problem.template, parameters=plain))
        problem = problem.on(rows[some_rows(len(rows), 200)])
        starts = promising_starts(problem, values[:, group], np.random.default_rng(0))
        return min([values[:, group], *starts.clip(*problem.template.bounds)], key=problem.cost)

    @property
    def bends(self) -> bool:
        """Whether a group's own parameters could settle in the wrong place."""
        return not set(np.flatnonzero(self.blocks.own)) <= set(self.problem.template.linear())

    def lent(self, values: np.ndarray) -> np.ndarray:
        """With loans from some groups, from the best fitted to the worst."""
        rows = self.blocks.sums(np.ones(len(self.problem.y)))
        order = np.argsort(self.costs(values) / rows.clip(min=1))[np.count_nonzero(rows == 0) :]
        loans = values[:, order[:: 1 + len(order) // _LENDERS]]
        return self.descended(self.with_loans(values, loans), False)

    def searched(self, pooled: np.ndarray) -> np.ndarray:
        """Each group starts from the pooled fit, so that all keep their rates in one order."""
        values = self.descended(np.repeat(pooled[:, None], self.blocks.count, axis=1), False)
        values = self.lent(values)
        if self.bends:
            rows = self.blocks.sums(np.ones(len(self.problem.y)))
            for _ in range(_RESTARTS):
                costs = self.costs(values)
                start = self.alone(values, int(np.argmax(costs / rows.clip(min=1))))
                values = self.with_loans(self.descended(values, True), start[:, None])
                if self.costs(values).sum() > _BETTER * costs.sum():
                    break
        return self.descended(values, True)


def with_parameters(template: Template, parameters: tuple[Parameter, ...]) -> Tree:
    template = replace(template, parameters=parameters)
    return template.filled(template.values)


def with_groups_fitted(tree: Tree, dataset: Dataset, objective: Objective, groups: np.ndarray) -> Tree:
    """The own parameters of some groups are fitted to all their rows. Nothing else changes."""
    template, rows = Template.of(tree, len(dataset.inputs)), np.flatnonzero(np.isin(dataset.x[-1], groups))
    if not rows.size or Blocks.of(template, dataset.x) is None:
        return tree
    rows_of_groups = replace(subset(dataset, rows), held_out=np.zeros(len(rows), dtype=bool))
    fit = GroupFit.of(template, rows_of_groups, objective)
    values, others = fit.values, np.setdiff1d(np.arange(fit.blocks.count), groups)
    loans = values[:, others[:: 1 + len(others) // _LENDERS]]
    values = fit.with_loans(fit.descended(values, False, _GLANCE), loans)
    return with_parameters(template, fit.parameters(fit.descended(values, False, 3 * _GLANCE)))


def with_held_out_groups(tree: Tree, dataset: Dataset, objective: Objective) -> Tree:
    """A group that is held out whole tests the form and the shared parameters. Its own are fitted to it."""
    if not dataset.groups:
        return tree
    unseen = np.setdiff1d(dataset.x[-1, dataset.held_out], dataset.x[-1, ~dataset.held_out])
    return with_groups_fitted(tree, dataset, objective, unseen)


def with_all_groups(tree: Tree, dataset: Dataset, objective: Objective) -> Tree:
    """A mere guess comes with one group's values. The others' are fitted from there."""
    if all(each.values for each in group_parameters(tree)):
        return tree
    template = Template.of(tree, len(dataset.inputs))
    fit = GroupFit.of(template, dataset, objective)
    values = fit.lent(fit.descended(fit.values, False))
    return with_held_out_groups(with_parameters(template, fit.parameters(values)), dataset, objective)


def refined_groups(template: Template, dataset: Dataset, objective: Objective) -> Tree:
    """Downhill from where its parameters stand."""
    fit = GroupFit.of(template, dataset, objective)
    values = fit.descended(fit.descended(fit.values, False), True)
    if not fit.costs(values).sum() < (1 - 1e-9) * fit.costs(fit.values).sum():
        values = fit.values
    return with_held_out_groups(with_parameters(template, fit.parameters(values)), dataset, objective)
