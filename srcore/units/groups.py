"""The dimensionless groups of a table's columns (Buckingham, 1914)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from srcore.expressions.tree import Tree
from srcore.units.columns import ColumnUnits
from srcore.units.rewriting import Product, written
from srcore.units.unit import NEGLIGIBLE, Unit

_BASES = 40


@dataclass(frozen=True, eq=False)
class Basis:
    """Some inputs, in powers of which the units of all the others can be written."""

    groups: np.ndarray
    """A row of powers of the inputs for each of the others, which has the power 1 in it."""
    others: list[int]
    scale: np.ndarray | None
    """The powers that give the target's dimensions, if any do."""


def basis_in(columns: ColumnUnits, order: Sequence[int]) -> Basis:
    """The first inputs of an order that are independent, by Gauss-Jordan elimination."""
    matrix, pivots, others = columns.dimensions.copy(), list[int](), []
    for column in order:
        sizes, row = np.abs(matrix[len(pivots) :, column]), len(pivots)
        if sizes.max(initial=0) < NEGLIGIBLE:
            others.append(column)
            continue
        matrix[[row, row + sizes.argmax()]] = matrix[[row + sizes.argmax(), row]]
        line = matrix[row] / matrix[row, column]
        matrix -= np.outer(matrix[:, column], line)
        matrix[row] = line
        pivots.append(column)
    powers = np.zeros((len(columns.units), len(order)))
    powers[:, pivots] = matrix[: len(pivots)].T
    is_reached = columns.target.is_known and not (np.abs(matrix[len(pivots) :, -1]) > NEGLIGIBLE).any()
    groups = np.eye(len(order))[others] - powers[others]
    return Basis(groups, others, powers[-1] if is_reached else None)


def bases_of(columns: ColumnUnits) -> list[Basis]:
    """A fixed sample of them. The first follows the columns' order."""
    inputs, random = len(columns.units) - 1, np.random.default_rng(0)
    orders = [
        range(inputs),
        *(random.permutation(inputs).tolist() for _ in range(min(_BASES, 2000 // inputs))),
    ]
    return list({frozenset((each := basis_in(columns, order)).others): each for order in orders}.values())


def intricacy(powers: np.ndarray) -> float:
    return float(np.count_nonzero(powers) + np.abs(powers).sum() + np.count_nonzero(powers % 1))


def tidied(powers: np.ndarray) -> np.ndarray:
    """Without what elimination loses to rounding."""
    return np.array([float(_fraction(power)) if power else 0.0 for power in powers.tolist()])


def simple_groups(bases: Sequence[Basis]) -> list[np.ndarray]:
    """All that these bases have, in whole powers, from simple to intricate."""
    distinct = {tuple(_whole(group).tolist()) for basis in bases for group in basis.groups}
    return sorted(map(np.array, sorted(distinct, reverse=True)), key=intricacy)


def independent(groups: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each that is no product of powers of those before it."""
    kept, directions = [], np.zeros((0, len(groups[0]) if groups else 0))
    for group in groups:
        if (length := np.linalg.norm(rest := group - directions @ group @ directions)) > 1e-6:
            kept.append(group)
            directions = np.vstack([directions, rest / length])
    return kept


def monomial(columns: ColumnUnits, powers: np.ndarray) -> Product:
    """Of the inputs, and of the target if it has a power too. It converts the file's numbers to SI."""
    used = {int(column): float(powers[column]) for column in np.flatnonzero(powers)}
    unit = Unit.of((atom, each * used[at]) for at in used for atom, each in columns.units[at].powers)
    return Product(unit.factor, factors=dict(used.items()))


@dataclass(frozen=True)
class Groups:
    """Any strict law gives the target's group as a function of the inputs' groups.

    Each is a formula of the file's numbers, in which the target is the variable after the inputs.
    """

    target: Tree | None
    """None if it has no unit, or if no product of the inputs has its dimensions."""
    inputs: tuple[Tree, ...]
    """Of those that have been given a unit."""


@lru_cache(maxsize=32)
def groups_of(columns: ColumnUnits) -> Groups:
    bases, zeros = bases_of(columns), [unit.zero for unit in columns.units]
    scales = [tidied(basis.scale) for basis in bases if basis.scale is not None]
    groups = [
        written(monomial(columns, group), zeros)
        for group in independent(simple_groups(bases))
        if columns.units[np.flatnonzero(group)[0]].is_known
    ]
    target = written(monomial(columns, np.r_[-min(scales, key=intricacy), 1]), zeros) if scales else None
    return Groups(target, tuple(groups))


def _fraction(power: float) -> Fraction:
    return Fraction(power).limit_denominator(10_000)


def _whole(group: np.ndarray) -> np.ndarray:
    """With its first power positive."""
    used = np.flatnonzero(np.abs(group) > NEGLIGIBLE)
    fractions = [_fraction(power) for power in (group[used] / group[used[0]]).tolist()]
    multiple, whole = math.lcm(*(each.denominator for each in fractions)), np.zeros(len(group))
    # Units with odd powers would make whole ones huge.
    whole[used] = [float(each * (multiple if multiple <= 12 else 1)) for each in fractions]
    return whole
