"""How a model stands to each of the user's rules: proven by intervals, checked on points, or broken."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from srcore.expressions.derivatives import derivative
from srcore.expressions.tree import Call, Tree, call, columns_used, nodes, renumbered, size
from srcore.kernels.constraints import Breach, bounds, breach
from srcore.problem.domain import Domain, PlacedRule
from srcore.problem.rules import Claim

_MOST_BOXES, _HALVINGS = 1024, 24
_LARGEST_DERIVATIVE = 3000


class Proof(StrEnum):
    PROVEN = "proven by intervals"
    CHECKED = "checked on points"
    BROKEN = "broken"


@dataclass(frozen=True)
class Standing:
    placed: PlacedRule
    proof: Proof
    breach: Breach | None


def standings(tree: Tree, domain: Domain) -> list[Standing]:
    found = []
    for placed in domain.rules:
        broken = breach(tree, replace(domain, rules=(placed,)))
        proof = Proof.BROKEN if broken else Proof.PROVEN if is_proven(tree, placed) else Proof.CHECKED
        found.append(Standing(placed, proof, broken))
    return found


def is_proven(tree: Tree, placed: PlacedRule) -> bool:
    """Intervals reach no limit, and see no symmetry but that of an input that is not used."""
    rule = placed.rule
    if rule.claim == Claim.WITHIN:
        low, high = rule.limits
        return not rule.far and _stays(tree, placed.box, low - placed.tolerance, high + placed.tolerance)
    if set(placed.columns).isdisjoint(columns_used(tree)):
        return rule.claim != Claim.ODD
    if not rule.claim.order or not _stays(tree, placed.box, -np.inf, np.inf):
        return False
    # A derivative does not see a jump, nor a second derivative a corner.
    column, slope = placed.columns[0], tree
    for node in nodes(tree):
        if isinstance(node, Call) and column in columns_used(node) and _may_break_off(node, placed.box):
            return False
    for _ in range(rule.claim.order):
        if size(slope := derivative(slope, column)) > _LARGEST_DERIVATIVE:
            return False
    return _stays(slope, placed.box, *((0, np.inf) if rule.claim.sign > 0 else (-np.inf, 0)))


def _may_break_off(node: Call, box: np.ndarray) -> bool:
    if node.operator.smooth:
        return False
    gap = call("sub", *node.operands) if len(node.operands) == 2 else node.operands[0]
    least = np.finfo(float).tiny
    return not (_stays(gap, box, least, np.inf) or _stays(gap, box, -np.inf, -least))


def _stays(tree: Tree, box: np.ndarray, low: float, high: float) -> bool:
    """Boxes whose bounds are too loose are halved, in each input by turns."""
    used = columns_used(tree) or [0]
    tree, (lows, highs) = renumbered(tree, used), box[:, used, None]
    turns = np.resize(np.flatnonzero(lows < highs), _HALVINGS if (lows < highs).any() else 1)
    for column in turns:
        least, most = bounds(tree, lows, highs)
        is_open = ~((least >= low) & (most <= high))
        if not 0 < is_open.sum() <= _MOST_BOXES:
            return not is_open.any()
        lows, highs = np.tile(lows[:, is_open], 2), np.tile(highs[:, is_open], 2)
        half = is_open.sum()
        highs[column, :half] = lows[column, half:] = (lows[column, :half] + highs[column, :half]) / 2
    return False
