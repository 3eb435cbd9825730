"""Whether a formula has a finite value everywhere within its inputs' ranges, and if not, where."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from srcore.diagnostics.factors import Factor, factors_used, points
from srcore.expressions.tree import Call, Tree, Variable, columns_used, nodes, renumbered
from srcore.kernels.constraints import Constraint, Violation, bounds, violation
from srcore.problem.dataset import Dataset
from srcore.problem.domain import Domain, training_domain

_MOST_BOXES = 2048
_MOST_SPLITS = 48
_MOST_WITNESSES = 300
_WIDE = 1e6
"""An operator that has a value for all operands up to this size is taken to have one for any."""
Bounds = tuple[np.ndarray, np.ndarray]


class Gravity(IntEnum):
    """From the gravest. All but the last are proven by a point."""

    POLE_AMONG_DATA = 0
    POLE = 1
    UNDEFINED = 2
    NOT_RULED_OUT = 3


@dataclass(frozen=True)
class Finding:
    gravity: Gravity
    part: Tree
    """For a pole the divisor that is zero, and otherwise the part that has, or may have, no value."""
    place: tuple[tuple[Factor, float, float], ...]
    """A range for each input of the part. Both ends are the same for a proven point."""


def findings(tree: Tree, dataset: Dataset, factors: Sequence[Factor]) -> list[Finding]:
    """The gravest first. None at all proves the formula finite throughout the training rows' ranges."""
    factors = factors_used(tree, factors)
    found: list[Finding] = []
    if pole := violation(tree, training_domain(dataset), Constraint.NO_POLE):
        found.append(_at(Gravity.POLE_AMONG_DATA, pole, factors))
    troubled: set[Tree] = set()
    for part in dict.fromkeys(node for node in nodes(tree) if isinstance(node, Call)):
        own = factors_used(part, factors)
        if not _may_fail(part, own) or not (boxes := _doubtful_boxes(part, own))[0].shape[1]:
            continue
        inherited = not troubled.isdisjoint(nodes(part))
        troubled.add(part)
        corners = _corners(boxes, own, factors)
        if proof := violation(tree, corners, Constraint.NO_POLE | Constraint.DEFINED, part):
            gravity = Gravity.POLE if proof.constraint == Constraint.NO_POLE else Gravity.UNDEFINED
            if all(finding.part != proof.part for finding in found):
                found.append(_at(gravity, proof, factors))
        elif not inherited and not (pole and pole.part in nodes(part)):
            ends = zip(own, boxes[0].min(axis=1).tolist(), boxes[1].max(axis=1).tolist(), strict=True)
            found.append(Finding(Gravity.NOT_RULED_OUT, part, tuple(ends)))
    return sorted(found, key=lambda finding: finding.gravity)


def _whole_range(factors: Sequence[Factor]) -> Bounds:
    ends = np.array([(factor.low, factor.high) for factor in factors], dtype=float).reshape(-1, 2)
    return ends[:, :1], ends[:, 1:]


def _doubtful(tree: Tree, factors: Sequence[Factor], lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """For boxes of factors, whether the formula may lack a value in them."""
    ends: dict[int, Bounds] = {}
    for factor, low, high in zip(factors, lows, highs, strict=True):
        ends[factor.columns[0]] = low, high
        for column, code in zip(factor.columns, factor.codes, strict=False):
            ends[column] = (low == code) & (high == code), (low <= code) & (code <= high)
    used = columns_used(tree)
    table = np.array([ends[column] for column in used], dtype=float).reshape(len(used), 2, lows.shape[1])
    return np.isnan(bounds(renumbered(tree, used), table[:, 0], table[:, 1])[0])


def _may_fail(part: Call, factors: Sequence[Factor]) -> bool:
    """Whether its own operator may, and not only one inside it."""
    box = _whole_range(factors)
    if not any(_doubtful(operand, factors, *box)[0] for operand in part.operands):
        return _doubtful(part, factors, *box)[0]
    alone = Call(part.operator, (Variable(0), Variable(1))[: part.operator.arity])
    return bool(np.isnan(bounds(alone, np.full((2, 1), -_WIDE), np.full((2, 1), _WIDE))[0, 0]))


def _doubtful_boxes(part: Tree, factors: Sequence[Factor]) -> Bounds:
    """What is left after halving boxes again and again, and dropping those in which the part is finite."""
    lows, highs = _whole_range(factors)
    whole = np.array([bool(factor.levels) for factor in factors])
    for split in range(_MOST_SPLITS + 1):
        doubtful = _doubtful(part, factors, lows, highs)
        lows, highs = lows[:, doubtful], highs[:, doubtful]
        wide = np.flatnonzero((lows < highs).any(axis=1))
        if not wide.size or lows.shape[1] > _MOST_BOXES or split == _MOST_SPLITS:
            break
        side = wide[whole[wide]][0] if whole[wide].any() else wide[split % len(wide)]
        low, high = lows[side], highs[side]
        middle = np.sqrt(low) * np.sqrt(high) if factors[side].logarithmic else low / 2 + high / 2
        upper_lows, lower_highs = lows.copy(), highs.copy()
        lower_highs[side] = np.floor(middle) if whole[side] else middle
        upper_lows[side] = np.ceil(middle + 0.25) if whole[side] else middle
        halved = low < high
        lows, highs = np.hstack([lows, upper_lows[:, halved]]), np.hstack([lower_highs, highs[:, halved]])
    return lows, highs


def _corners(boxes: Bounds, own: Sequence[Factor], factors: Sequence[Factor]) -> Domain:
    """Two opposite ones of some of the boxes."""
    chosen = np.linspace(0, boxes[0].shape[1] - 1, _MOST_WITNESSES).astype(int)
    lows, highs = (np.hstack([ends[:, chosen]] * 2) for ends in boxes)
    sides = np.random.default_rng(0).random((len(own), _MOST_WITNESSES)) < 0.5
    corners = np.where(np.hstack([sides, ~sides]), lows, highs)
    settings = {factor.key: row for factor, row in zip(own, corners, strict=True)}
    return Domain(points(factors, settings, corners.shape[1]))


def _at(gravity: Gravity, proof: Violation, factors: Sequence[Factor]) -> Finding:
    x = points(factors, {})
    x[list(proof.place), 0] = list(proof.place.values())
    values = [(factor, float(factor.read(x)[0])) for factor in factors_used(proof.part, factors)]
    return Finding(gravity, proof.part, tuple((factor, value, value) for factor, value in values))
