"""Fitting a template's parameters to a run's error."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy.optimize import least_squares

from srcore.errors import UserError
from srcore.expressions.operators import Family
from srcore.expressions.tree import Call, GroupParameter, Parameter, Tree, evaluate, nodes
from srcore.fitting.groups import GroupFit, with_held_out_groups, with_parameters
from srcore.fitting.nonsmooth import minimax, polished
from srcore.fitting.obeying import under_rules
from srcore.fitting.residuals import FitProblem
from srcore.fitting.starts import descended, promising_starts
from srcore.fitting.template import Template
from srcore.fitting.thresholds import with_steps_placed
from srcore.problem.dataset import Dataset
from srcore.problem.objective import Objective
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.settings import Settings
from srcore.tables.phrases import counted, named

MOST_PARAMETERS = 100
_SAMPLE_ROWS = 400
_FINALISTS = 4
_TURNS_WITH_STEPS = 8
_TIE = 1e-7
_OUT_OF_BOUNDS = 1e100
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Fit:
    tree: Tree
    values: np.ndarray
    problem: FitProblem
    left_start: bool
    """A better fit was found than the one that the starting values lead to."""
    is_held: bool = False
    """A rule of the user's keeps it from the best fit."""


def fit(
    template: Template, dataset: Dataset, settings: Settings, start: Mapping[str, float] | np.ndarray
) -> Fit:
    """The best fit that a seeded search finds. Starting values, of any parameters, decide between equals."""
    if any(isinstance(each, GroupParameter) for each in template.parameters):
        return _fit_groups(template, dataset, settings, start)
    problem = FitProblem.of(template, dataset, settings.objective)
    _check(template, len(problem.y))
    given = start if isinstance(start, np.ndarray) else np.array(by_name(template, start, np.nan))
    values, left_start = _searched(problem.smooth(), given) if template.names else (given, False)
    if not problem.objective.is_smooth:
        values, left_start = refined(problem, values), False
        if not np.isnan(given).any():
            values = min(refined(problem, given), values, key=problem.cost)
    if problem.cost(values) == np.inf:
        tried = " No constants were found that avoid it." if template.names else ""
        raise UserError(why_undefined(template.filled(values), dataset, settings.objective) + tried)
    obeying = under_rules(template, problem, values, ruled_domain(dataset, settings))
    return Fit(
        template.filled(obeying), obeying, problem, left_start and len(start) > 0, obeying is not values
    )


def _fit_groups(
    template: Template, dataset: Dataset, settings: Settings, start: Mapping[str, float] | np.ndarray
) -> Fit:
    groups = GroupFit.of(template, dataset, settings.objective)
    plain = tuple(Parameter(each.value, each.name, each.bounds) for each in template.parameters)
    pooled = fit(replace(template, parameters=plain), dataset, settings, start)
    parameters = groups.parameters(groups.searched(pooled.values))
    problem = replace(groups.problem, template=replace(groups.problem.template, parameters=parameters))
    tree = with_held_out_groups(with_parameters(template, parameters), dataset, settings.objective)
    return Fit(tree, problem.template.values, problem, False)


def refined(problem: FitProblem, start: np.ndarray) -> np.ndarray:
    """The nearest best fit downhill from a start. It is never worse than the start."""
    start = start.clip(*problem.template.bounds)
    if not len(start) or problem.cost(start) == np.inf:
        return start
    best = _downhill(problem, start)
    for _ in range(_TURNS_WITH_STEPS):
        if np.array_equal(moved := with_steps_placed(problem, best), best):
            break
        best = _downhill(problem, moved)
    return best


def _downhill(problem: FitProblem, start: np.ndarray) -> np.ndarray:
    reached = [start, _least_squares(problem.smooth(), start)]
    if not problem.objective.is_smooth:
        finish = minimax if problem.objective.is_minimax else polished
        reached.append(finish(problem, min(reached, key=problem.cost)))
    elif problem.has_corner:
        # Absolute error has a corner at 0. Rounding it off less and less leads to its minimum.
        for share in (1e-1, 1e-3, 1e-5, 1e-8):
            best = min(reached, key=problem.cost)
            if corner := share * problem.cost(best) / len(problem.y):
                reached.append(_least_squares(problem, best, corner))
    return min(reached, key=problem.cost)


def why_undefined(tree: Tree, dataset: Dataset, objective: Objective) -> str:
    """For a formula that has no training error."""
    predicted = evaluate(tree, dataset.x)
    failing = ~dataset.held_out & ~(predicted > 0 if objective.log_target else np.isfinite(predicted))
    if not failing.any():
        return "The formula's values are too large to be scored."
    fault = "undefined or not positive" if objective.log_target else "undefined"
    return (
        f"The formula is {fault} in {counted(int(failing.sum()), 'row')}, from row "
        f"{dataset.row_numbers[failing][0]}. Look for a division by 0, an overflow, or a root or log "
        "of a negative number."
    )


def _searched(problem: FitProblem, given: np.ndarray) -> tuple[np.ndarray, bool]:
    random, rows = np.random.default_rng(0), len(problem.y)
    sample = problem
    if rows > _SAMPLE_ROWS:
        # The ends of each input decide where a root or a logarithm is defined.
        ends = [*problem.x.argmin(axis=1)[:50], *problem.x.argmax(axis=1)[:50]]
        sample = problem.on(np.union1d(random.choice(rows, _SAMPLE_ROWS, replace=False), np.array(ends, int)))
    start = np.where(np.isnan(given), 1.0, given)
    near = [refined(sample, start), refined(sample, descended(sample, start[None], 300)[0][0])]
    far = _finalists(sample, sample, given, random)
    if any(
        isinstance(node, Call) and node.operator.family == Family.PERIODIC
        for node in nodes(sample.template.tree)
    ):
        far = _finalists(_jittered(sample, problem, random), sample, given, random) + far
    finalists = [*far, *near] if np.isnan(given).all() else [*near, *far]
    costs = np.array([problem.cost(each) for each in finalists])
    if costs.min() == np.inf:
        return start, False
    if sample is not problem:
        # Fits that differ only by the luck of the sample must meet on all rows before they are compared.
        _, distinct = np.unique([f"{cost:.4g}" for cost in costs], return_index=True)
        for place in distinct[costs[distinct] <= 2 * costs.min()]:
            finalists[place] = refined(problem, finalists[place])
            costs[place] = problem.cost(finalists[place])
    winner = int(np.argmax(np.sqrt(costs) <= np.sqrt(costs.min()) * (1 + _TIE) + 1e-15 * np.sqrt(rows)))
    return finalists[winner], bool(costs[winner] < 0.999 * costs[: len(near)].min())


def _finalists(
    searched: FitProblem, sample: FitProblem, given: np.ndarray, random: np.random.Generator
) -> list[np.ndarray]:
    rough = sorted(
        promising_starts(searched, given, random).clip(*searched.template.bounds), key=searched.cost
    )[:_FINALISTS]
    return sorted(
        (refined(sample, each) for each in rough), key=lambda each: _gap(each, np.nan_to_num(given, nan=1))
    )


def _jittered(sample: FitProblem, whole: FitProblem, random: np.random.Generator) -> FitProblem:
    """On evenly spaced rows, countless faster waves fit as well as the slowest. Off the grid they do not."""
    steps = np.array([np.median(np.diff(np.unique(column))) if np.ptp(column) else 0 for column in whole.x])
    x = sample.x + steps[:, None] * random.uniform(-0.25, 0.25, sample.x.shape)
    return replace(sample, x=x.clip(whole.x.min(axis=1)[:, None], whole.x.max(axis=1)[:, None]))


def _gap(values: np.ndarray, start: np.ndarray) -> float:
    """Equal fits, as with two peaks swapped or a sign turned, are told apart by nearness to the start."""
    return float(np.sum(np.abs(values - start) / (np.abs(values) + np.abs(start) + 1e-300)))


def _least_squares(problem: FitProblem, start: np.ndarray, corner: float | None = None) -> np.ndarray:
    last: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}

    def at(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if (key := values.tobytes()) not in last:
            residuals, jacobian = problem.losses(values)
            residuals[~(np.abs(residuals) < _OUT_OF_BOUNDS)] = _OUT_OF_BOUNDS
            last.clear()
            last[key] = residuals, np.nan_to_num(jacobian.T, posinf=0, neginf=0)
        return last[key]

    bounds = problem.template.bounds
    plain = corner is None and np.isinf(bounds).all()
    with np.errstate(all="ignore"):
        return least_squares(
            lambda values: at(values)[0].copy(),
            start,
            lambda values: at(values)[1].copy(),
            bounds=bounds,
            method="lm" if plain and len(problem.y) >= len(start) else "trf",
            loss="linear" if corner is None else "soft_l1",
            f_scale=corner or 1.0,
            x_scale="jac",
            ftol=1e-15,
            xtol=1e-15,
            gtol=1e-15 if plain else None,
            max_nfev=int(np.clip(10_000_000 // len(problem.y), 30, 1000 if corner is None else 150)),
        ).x


def by_name(template: Template, given: Mapping[str, T], default: T) -> list[T]:
    """What the user gave for each parameter, in order."""
    if unknown := [name for name in given if name not in template.names]:
        known = f"Its constants are {named(template.names, 20)}." if template.names else "It has none."
        raise UserError(f"The formula has no constant to fit called {unknown[0]!r}. {known}")
    return [given.get(name, default) for name in template.names]


def _check(template: Template, rows: int) -> None:
    count = len(template.names)
    if count > MOST_PARAMETERS:
        raise UserError(f"Up to {MOST_PARAMETERS} constants can be fitted, not {count:,}.")
    if count > rows:
        raise UserError(f"{counted(rows, 'row')} cannot determine {count} constants. Use fewer constants.")
