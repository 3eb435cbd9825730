"""Whether a formula keeps within the limits, and holds over a domain.

These are the questions that Python asks. Each imports its kernel late, since the kernels import this.
"""

from dataclasses import dataclass, replace
from enum import IntFlag, auto

import numpy as np

from srcore.expressions.operators import OPERATORS
from srcore.expressions.tree import Tree, call, columns_used, group_parameters, in_group, nodes, renumbered
from srcore.kernels.compiler import Feature
from srcore.problem.domain import Domain, PlacedRule
from srcore.problem.rules import HAS_VALUE


class Constraint(IntFlag):
    """What a model must do over a domain. `check.first_violation` has a test for each."""

    RESOLVED_WAVES = auto()
    """A wave that turns faster than the rows sample it only looks up their values."""
    NO_POLE = auto()
    """A pole between two rows lets a formula fit a few outliers, and ruins its predictions near them."""
    DEFINED = auto()
    TAME = auto()
    """It keeps within the domain's limits."""
    RULES = auto()
    """It obeys the domain's rules, which the user gave."""


AMONG_ROWS = Constraint.RESOLVED_WAVES | Constraint.NO_POLE
AROUND_ROWS = Constraint.NO_POLE | Constraint.DEFINED | Constraint.TAME
"""What must also hold for a margin beyond the rows."""
HANDICAP_AMONG, HANDICAP_AROUND = 3.0, 1.2
"""How many times smaller an error a model needs to be believed, if it breaks a constraint there."""
_MOST_GROUPS = 50


@dataclass(frozen=True)
class Violation:
    constraint: Constraint
    part: Tree
    """The wave, the divisor that is zero, the operation that has no value, or the whole formula."""
    place: dict[int, float]
    """The value there of each input in the formula."""


def violation(
    tree: Tree, domain: Domain, constraints: Constraint, part: Tree | None = None
) -> Violation | None:
    """The first that a point proves. With a `part`, only one that is due to that part's own operator."""
    from srcore.kernels.constraints import check, poles, regions

    if own := group_parameters(tree):
        return _violation_in_a_group(tree, own[0].column, domain, constraints, part)
    used, parts = columns_used(tree), list(nodes(tree))
    region = regions.region_for(renumbered(tree, used), domain, used)
    features = Feature.RULES if Constraint.RULES in constraints else Feature.NONE
    broken, node = check.check.linked(features)(region, constraints.value, parts.index(part) if part else -1)
    if not broken:
        return None
    at_fault = parts[node]
    if broken == Constraint.NO_POLE and region.nodes["divides"][node] == poles.PERIODIC:
        at_fault = call("cos", at_fault)  # the divisor of a tangent
    place = dict(zip(used, region.inputs["place"].tolist(), strict=True))
    return Violation(Constraint(broken), at_fault, place)


def _violation_in_a_group(
    tree: Tree, column: int, domain: Domain, constraints: Constraint, part: Tree | None
) -> Violation | None:
    """Each group's formula is held to that group's own points."""
    groups, parts = np.rint(domain.points[column]), list(nodes(tree))
    known = len(group_parameters(tree)[0].values) or np.inf
    present = np.unique(groups[(groups >= 0) & (groups < known)]).astype(int).tolist()
    for group in present[:: 1 + len(present) // _MOST_GROUPS]:
        plain, own = in_group(tree, group), replace(domain, points=domain.points[:, groups == group])
        plain_parts = list(nodes(plain))
        if found := violation(plain, own, constraints, part and plain_parts[parts.index(part)]):
            at_fault = parts[plain_parts.index(found.part)] if found.part in plain_parts else found.part
            return Violation(found.constraint, at_fault, found.place | {column: float(group)})
    return None


def demanded(domain: Domain) -> Constraint:
    """By its rules. The one that asks only for a value bars poles too."""
    has_value = any(each.rule == HAS_VALUE for each in domain.rules)
    return Constraint.RULES | Constraint.NO_POLE if has_value else Constraint.RULES


@dataclass(frozen=True, eq=False)
class Breach:
    """A failed test: a weighted sum of a formula's values at some points is out of bounds, or has none."""

    rule: PlacedRule
    points: np.ndarray
    """Inputs by points."""
    weights: np.ndarray
    limits: tuple[float, float]


def breach(tree: Tree, domain: Domain) -> Breach | None:
    """Of the first of a domain's rules that the formula is seen to break."""
    if not domain.rules:
        return None
    from srcore.kernels.constraints import check, regions

    for own in group_parameters(tree)[:1]:
        for group in range(len(own.values) or 1):
            if found := breach(in_group(tree, group), domain):
                found.points[own.column] = group
                return found
        return None
    used = sorted({0, *columns_used(tree), *(column for each in domain.rules for column in each.columns)})
    region = regions.region_for(renumbered(tree, used), domain, used)
    broken, number = check.check(region, region.constraints, -1)
    if not broken:
        return None
    if broken == Constraint.NO_POLE:
        number = [each.rule for each in domain.rules].index(HAS_VALUE)
        region.inputs["test"][:, 0] = region.inputs["place"]
    placed, rule = domain.rules[number], region.rules[number]
    points, moved = np.tile(placed.box[:1].T, rule["points"]), {*columns_used(tree), *placed.columns}
    for column in moved:
        points[column] = region.inputs["test"][used.index(column), : rule["points"]]
    return Breach(placed, points, rule["weight"][: rule["points"]], (rule["low"], rule["high"]))


def bounds(tree: Tree, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """The least and greatest value in each box (inputs by boxes), or NaN if there may be none somewhere.

    They can be wider than the truth when an input occurs twice.
    """
    from srcore.kernels.constraints import intervals, regions

    region = regions.region_for(tree, Domain(lows[:, :1]), range(len(lows)))
    found = np.empty((2, lows.shape[1]))
    intervals.bound_boxes(region, np.array([lows, highs], float, order="C"), found)
    return found


@dataclass(frozen=True)
class Demands:
    """What the limits of a search must allow, to admit a formula."""

    height: int
    nesting: int
    operators: frozenset[str]
    has_fixed_power: bool
    """Such as `x**0.8`, which needs no `pow` among the operators where exponents are fitted."""


def demands(tree: Tree) -> Demands:
    """Of a formula that is no larger than a search can take."""
    from srcore.kernels import layout, translation
    from srcore.kernels.constraints.measuring import FIXED_POWER, measure

    program = np.zeros(1, layout.PROGRAM)[0]
    translation.write_program(tree, program)
    measure(program, np.zeros(1, layout.SCRATCH)[0], program["size"])
    used = int(program["operators"])
    names = frozenset(operator.name for code, operator in enumerate(OPERATORS) if used >> code & 1)
    return Demands(int(program["height"]), int(program["nesting"]), names, bool(used & FIXED_POWER))
