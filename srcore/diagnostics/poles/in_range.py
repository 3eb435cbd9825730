"""Whether a formula has a finite value everywhere within its inputs' ranges, and if not, where."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from srcore.diagnostics.factors import Factor, factors_used, points
from srcore.diagnostics.poles.among_data import pole_among_data, renumbered
from srcore.diagnostics.poles.crossings import divisors, pole_between
from srcore.diagnostics.poles.intervals import Bounds, bounds
from srcore.expressions.tree import Call, Tree, columns_used, evaluate, nodes
from srcore.problem.dataset import Dataset

_MOST_BOXES = 2048
_MOST_SPLITS = 48
_MOST_WITNESSES = 300
_ALWAYS_DEFINED = {"add", "sub", "mul", "neg", "abs", "square", "cube", "cbrt", "min", "max"}
_ALWAYS_DEFINED |= {"sin", "cos", "tanh", "atan"}


class Verdict(IntEnum):
    """From the gravest. All but the last are proven by a point."""

    POLE_AMONG_DATA = 0
    POLE = 1
    UNDEFINED = 2
    NOT_RULED_OUT = 3


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    part: Tree
    """For a pole the divisor that is zero, and otherwise the part that has, or may have, no value."""
    place: tuple[tuple[Factor, float, float], ...]
    """A range for each input of the part. Both ends are the same for a proven point."""


def findings(tree: Tree, dataset: Dataset, factors: Sequence[Factor]) -> list[Finding]:
    """The gravest first. None at all proves the formula finite throughout the training rows' ranges."""
    factors = factors_used(tree, factors)
    found: list[Finding] = []
    if pole := pole_among_data(tree, dataset):
        found.append(_at(Verdict.POLE_AMONG_DATA, pole[0], pole[1], factors))
    troubled: set[Tree] = set()
    for part in dict.fromkeys(node for node in nodes(tree) if isinstance(node, Call)):
        if part.operator.name in _ALWAYS_DEFINED and not _overflows(part, factors):
            continue
        own = factors_used(part, factors)
        boxes = _doubtful_boxes(part, own)
        if not boxes[0].shape[1]:
            continue
        inherited = not troubled.isdisjoint(nodes(part))
        troubled.add(part)
        if any(finding.part in divisors(part) for finding in found if finding.verdict <= Verdict.POLE):
            continue
        told = {each.part for each in found if each.verdict != Verdict.NOT_RULED_OUT}
        if proven := _proof(tree, part, boxes, own, factors, inherited and not told.isdisjoint(nodes(part))):
            found.append(proven)
        elif not inherited:
            ends = zip(own, boxes[0].min(axis=1).tolist(), boxes[1].max(axis=1).tolist(), strict=True)
            found.append(Finding(Verdict.NOT_RULED_OUT, part, tuple(ends)))
    return sorted(found, key=lambda finding: finding.verdict)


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


def _overflows(part: Call, factors: Sequence[Factor]) -> bool:
    box = _whole_range(factors)
    return _doubtful(part, factors, *box)[0] and not any(
        _doubtful(operand, factors, *box)[0] for operand in part.operands
    )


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


def _proof(
    tree: Tree, part: Call, boxes: Bounds, own: Sequence[Factor], factors: Sequence[Factor], told: bool
) -> Finding | None:
    """Look among the boxes' corners for a pole of the whole formula, or for a point without a value.

    If trouble inside the part has been `told` of, a point counts only where the operands have values.
    """
    chosen = np.linspace(0, boxes[0].shape[1] - 1, _MOST_WITNESSES).astype(int)
    lows, highs = (np.hstack([ends[:, chosen]] * 2) for ends in boxes)
    sides = np.random.default_rng(0).random((len(own), _MOST_WITNESSES)) < 0.5
    corners = np.where(np.hstack([sides, ~sides]), lows, highs)
    x = points(factors, {factor.key: row for factor, row in zip(own, corners, strict=True)}, corners.shape[1])
    used = columns_used(tree)
    switches = np.isin(used, [column for factor in factors if factor.levels for column in factor.columns])
    inner = {divisor for operand in part.operands for divisor in divisors(operand)}
    for divisor in (divisor for divisor in divisors(part) if divisor not in inner):
        place = pole_between(renumbered(tree, used), renumbered(divisor, used), x[used], switches)
        if place is not None:
            return _at(Verdict.POLE, divisor, dict(zip(used, place.tolist(), strict=True)), factors)
    fails = np.isnan(evaluate(tree, x)) & np.isnan(evaluate(part, x))
    for operand in part.operands if told else ():
        fails &= ~np.isnan(evaluate(operand, x))
    missing = np.flatnonzero(fails)
    if missing.size:
        return _at(
            Verdict.UNDEFINED, part, dict(enumerate(x[:, missing[len(missing) // 2]].tolist())), factors
        )
    return None


def _at(verdict: Verdict, part: Tree, place: dict[int, float], factors: Sequence[Factor]) -> Finding:
    x = points(factors, {})
    x[list(place), 0] = list(place.values())
    values = [(factor, float(factor.read(x)[0])) for factor in factors_used(part, factors)]
    return Finding(verdict, part, tuple((factor, value, value) for factor, value in values))
