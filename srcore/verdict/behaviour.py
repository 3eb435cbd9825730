"""What a model does as each input rises, by its accumulated local effects (Apley and Zhu).

Those take small steps from real rows, so they never ask about a mix of inputs that no row comes near.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from srcore.diagnostics.factors import Factor, factors_used
from srcore.expressions.tree import Tree, columns_used, evaluate
from srcore.tables.phrases import listed
from srcore.verdict.case import Case
from srcore.verdict.wording import place

_STEPS = 40
_ROWS_A_STEP = 12
_MOST_NAMED = 6
_SLIGHT = 0.08
"""A turn that takes back a smaller share of the whole effect is not worth a word."""
_ONE_WAY = 0.6
"""If less of the rows' changes is left in their mean, the direction hangs on the other inputs."""


class Direction(StrEnum):
    RISES = "rises"
    FALLS = "falls"
    MIXED = "mixed"
    """It turns, or its direction hangs on the other inputs."""


@dataclass(frozen=True)
class _Effect:
    verb: str
    subject: str
    size: float
    direction: Direction = Direction.MIXED


def behaviour(case: Case) -> str | None:
    """The strongest inputs first."""
    grounds, used = case.grounds, _effects(case)
    effects = sorted((each for each in used.values() if each.size > 0), key=lambda each: -each.size)
    if not effects:
        return None
    subjects: dict[str, list[str]] = {}
    for effect in effects[:_MOST_NAMED]:
        subjects.setdefault(effect.verb, []).append(effect.subject)
    clauses = [f"{verb} {listed(names)}" for verb, names in subjects.items()]
    if weaker := [each.subject.partition(" = ")[0] for each in effects[_MOST_NAMED:]]:
        clauses.append(f"depends less on {_briefly(weaker, 'more')}")
    clauses[-1] = "and " * (len(clauses) > 1) + clauses[-1]
    unused = [each.name for each in grounds.factors if each not in used]
    who = "The probability" if grounds.objective.classifies else "It"
    return f"{who} {', '.join(clauses)}." + (
        f" It does not use {_briefly(unused, 'other')}." if unused else ""
    )


def directions(case: Case) -> dict[int, Direction]:
    """By the position of each of its inputs."""
    effects = {column: effect for factor, effect in _effects(case).items() for column in factor.columns}
    return {column: effects[column].direction for column in columns_used(case.model.tree)}


def _effects(case: Case) -> dict[Factor, _Effect]:
    grounds, tree = case.grounds, case.grounds.outcome(case.model.tree)
    x, used = grounds.sample.x[:, ~grounds.sample.held_out], factors_used(tree, grounds.factors)
    return {each: (_of_levels if each.levels else _of_number)(tree, each, x) for each in used}


def _briefly(names: list[str], kind: str) -> str:
    return listed(names) if len(names) <= 3 else f"{len(names):,} {kind} inputs"


def _changes(tree: Tree, factor: Factor, x: np.ndarray, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """From each edge to the next, on that step's rows. Steps by rows."""
    points = np.tile(x[:, rows.ravel()], 2)
    factor.write(points, np.repeat(np.r_[edges[:-1], edges[1:]], rows.shape[1]))
    before, after = evaluate(tree, points).reshape(2, *rows.shape)
    return np.nan_to_num(after - before, posinf=0, neginf=0)


def _of_levels(tree: Tree, factor: Factor, x: np.ndarray) -> _Effect:
    steps, rows = len(factor.levels) - 1, np.linspace(0, x.shape[1] - 1, _STEPS).astype(int)
    changes = _changes(tree, factor, x, np.tile(rows, (steps, 1)), np.arange(steps + 1))
    size = float(np.abs(changes).mean(axis=1).max(initial=0))
    if steps != 1 or abs(changes.mean()) < _ONE_WAY * size:
        return _Effect("differs by", factor.name, size)
    higher = int(changes.mean() > 0)
    direction = Direction.RISES if higher in factor.codes else Direction.FALLS
    is_one_input = len(factor.columns) == 1 and size > 0
    return _Effect(
        "is higher for",
        f"{factor.name} = {factor.levels[higher]}",
        size,
        direction if is_one_input else Direction.MIXED,
    )


def _of_number(tree: Tree, factor: Factor, x: np.ndarray) -> _Effect:
    values = factor.read(x)
    order, is_alone = np.argsort(values, kind="stable"), len(columns_used(tree)) == 1
    shares = np.linspace(0, 1, 1 + _STEPS * (_ROWS_A_STEP if is_alone else 1))
    edges = np.union1d(np.quantile(values, shares), factor.low + shares * (factor.high - factor.low))
    nearest = np.searchsorted(values[order], edges[1:])
    around = np.zeros(1, int) if is_alone else np.arange(_ROWS_A_STEP) - _ROWS_A_STEP // 2
    changes = _changes(tree, factor, x, order[(nearest[:, None] + around).clip(0, len(order) - 1)], edges)
    size = float(np.abs(changes).mean(axis=1).sum())
    curve = np.r_[0, changes.mean(axis=1).cumsum()]
    if np.abs(np.diff(curve)).sum() < _ONE_WAY * size:
        return _Effect("can rise or fall with", factor.name, size)
    turns = _turns(curve)
    if len(turns) > 1:
        return _Effect("goes up and down with", factor.name, size)
    if not turns:
        direction = Direction.RISES if curve[-1] > 0 else Direction.FALLS
        return _Effect(f"{direction} with", factor.name, size, direction if size else Direction.MIXED)
    where = f"{factor.name} = {place(edges[turns[0]], factor.high - factor.low)}"
    return _Effect("peaks near" if curve[turns[0]] > 0 else "is lowest near", where, size)


def _turns(curve: np.ndarray) -> list[int]:
    """Where it changes direction by more than a slight amount."""
    least, direction, turns = _SLIGHT * np.ptp(curve), 0, []
    values, low, high = curve.tolist(), 0, 0
    for at, value in enumerate(values):
        low, high = at if value < values[low] else low, at if value > values[high] else high
        if direction <= 0 and value - values[low] > least:
            turns += [low] * (direction < 0)
            direction, high = 1, at
        elif direction >= 0 and values[high] - value > least:
            turns += [high] * (direction > 0)
            direction, low = -1, at
    return turns
