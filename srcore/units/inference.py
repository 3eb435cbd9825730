"""The unit of each number in a formula, by unification (Kennedy, 1994).

A number's unit is an unknown. Each sum and function makes an equation, which settles one unknown.
Where none is left to settle and the sides differ, the formula has a `Mismatch`.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from srcore.expressions.operators import OPERATORS, Units
from srcore.expressions.prices import DRIFTS, joint, lacks_as_whole, number
from srcore.expressions.tree import (
    Call,
    Constant,
    Literal,
    Parameter,
    Tree,
    Variable,
    call,
    columns_used,
    evaluate,
    fold,
    is_number,
    nodes,
    rebuilt,
)
from srcore.units.columns import ColumnUnits, dimension_matrix
from srcore.units.unit import NEGLIGIBLE, Unit, exact


@dataclass(frozen=True)
class Mismatch:
    """A part that is in one unit where another is wanted."""

    place: int
    """Among `nodes(tree)`."""
    unit: Unit
    wanted: Unit
    within: Call | None
    """The sum or function that wants it. None for the whole formula, which must give the target."""

    @property
    def lacking(self) -> Unit:
        """The unit of a factor that would mend it."""
        return Unit.of([*self.wanted.powers, *((atom, -power) for atom, power in self.unit.powers)])


@dataclass(frozen=True, eq=False)
class FormulaUnits:
    columns: ColumnUnits
    whole: Unit
    numbers: dict[int, Unit]
    """By their places among `nodes(tree)`."""
    conversions: frozenset[int]
    """The places of the literals that only convert: 0.001 between mm and m, or 273.15 from °C."""
    mismatches: tuple[Mismatch, ...]
    references: tuple[Unit, ...]
    """Of logarithms whose offset makes up for their unit, as in `a*log(t) + b`."""

    @property
    def _needed(self) -> list[Unit]:
        units = [unit for place, unit in self.numbers.items() if place not in self.conversions]
        return [*units, *self.references, *(each.lacking for each in self.mismatches)]

    @property
    def is_strict(self) -> bool:
        """Whether no number is known to have dimensions."""
        return not any(unit.is_known and unit.dimensions for unit in self._needed)

    @cached_property
    def hidden(self) -> int:
        """How many quantities the numbers stand for, such as gravity, that no column holds.

        It is the count of their independent dimensions. Each input without a unit may account for one.
        """
        matrix = dimension_matrix(self._needed)
        rank = int(np.linalg.matrix_rank(matrix, NEGLIGIBLE)) if matrix.size else 0
        return max(rank - self.columns.free, 0)

    def pure(self, place: int, value: float) -> float:
        """A number without the conversion that it holds: the 1/2 in `0.03858*m*v**2`, with v in km/h."""
        unit = self.numbers[place]
        return exact(value * unit.factor) if unit.is_ratio else value


def infer(tree: Tree, columns: ColumnUnits) -> FormulaUnits:
    return _Inference(tree, columns).result()


def with_factors(tree: Tree, factors: dict[int, Constant]) -> Tree:
    """With the parts at these places multiplied by these numbers."""
    return rebuilt(tree, lambda place, node: call("mul", factors[place], node) if place in factors else node)


def made_explicit(tree: Tree, columns: ColumnUnits) -> Tree:
    """Where the rows bear out a scale of exactly 1 between unlike units, that 1 is written, to carry them."""
    mismatches = _Inference(tree, columns, as_printed=True).result().mismatches
    return with_factors(tree, {each.place: Parameter(1.0) for each in mismatches})


class _Part(NamedTuple):
    place: int
    unit: np.ndarray
    """The powers of each unknown, and then of each atom."""


class _Inference:
    def __init__(self, tree: Tree, columns: ColumnUnits, as_printed: bool = False) -> None:
        self._as_printed = as_printed
        self._tree, self._columns, self._nodes = tree, columns, list(nodes(tree))
        used = [columns.units[column] for column in (-1, *columns_used(tree))]
        self._atoms = list({atom: None for unit in used for atom, _ in unit.powers})
        self._is_mixed = any(atom.factor != 1 for atom in self._atoms)
        self._zeros = {unit.zero for unit in used} - {0.0}
        numbers = {place: node for place, node in enumerate(self._nodes) if isinstance(node, Constant)}
        # An equation settles its last unknown, so that a parameter takes a unit sooner than a literal does.
        order = sorted(numbers, key=lambda place: (isinstance(numbers[place], Parameter), place))
        keys = {place: getattr(numbers[place], "name", "") or place for place in order}
        unknowns = list(dict.fromkeys(keys.values()))
        self._unknown_at = {place: unknowns.index(keys[place]) for place in numbers}
        self._count = len(unknowns)
        self._solved = np.eye(self._count + len(self._atoms))
        """What each unknown and atom stands for, by the equations so far."""
        self._given = np.eye(len(self._solved))
        self._none = np.zeros(len(self._solved))
        self._mismatches: list[tuple[_Part, np.ndarray, Call | None]] = []
        self._wishes: list[tuple[_Part, Call]] = []

    def result(self) -> FormulaUnits:
        places = iter(range(len(self._nodes)))
        whole = fold(self._tree, lambda node, operands: self._part(next(places), node, operands))
        if self._columns.target.is_known:
            self._require(whole, self._vector(self._columns.target), None)
        references = []
        for part, within in self._wishes:
            if self._settle(part.unit) or within.operator.name != "log":
                continue
            if any(each & DRIFTS for each in lacks_in(self._tree)):
                self._require(part, self._none, within)
            else:
                references.append(part.unit)
        numbers = {place: self._unit(self._given[unknown]) for place, unknown in self._unknown_at.items()}
        mismatches = (
            Mismatch(part.place, self._unit(part.unit), self._unit(wanted), within)
            for part, wanted, within in self._mismatches
        )
        return FormulaUnits(
            self._columns,
            self._unit(whole.unit),
            numbers,
            frozenset(place for place, unit in numbers.items() if self._converts(self._nodes[place], unit)),
            tuple(each for each in mismatches if each.lacking.is_known and not each.lacking.is_one),
            tuple(map(self._unit, references)),
        )

    def _converts(self, node: Tree, unit: Unit) -> bool:
        if not isinstance(node, Literal):
            return False
        if unit.is_ratio:
            return unit.factor != 1 and exact(abs(node.value) * unit.factor) == 1
        return abs(node.value) in self._zeros and list(unit.dimensions) == ["[temperature]"]

    def _part(self, place: int, node: Tree, operands: list[_Part]) -> _Part:
        if isinstance(node, Constant):
            return _Part(place, self._given[self._unknown_at[place]])
        if isinstance(node, Variable):
            return _Part(place, self._vector(self._columns.units[node.column]))
        rule = node.operator.units
        if rule == Units.ALIKE:
            self._require(operands[1], operands[0].unit, node)
            return _Part(place, operands[0].unit)
        if rule == Units.MULTIPLIED and (powers := self._powers(node, operands)):
            return _Part(place, np.array(powers) @ [operand.unit for operand in operands])
        if node.operator.name == "log":
            self._wishes.append((operands[0], node))
        elif rule != Units.ANY:
            for operand in operands:
                self._require(operand, self._none, node)
        return _Part(place, self._none)

    def _powers(self, node: Call, operands: list[_Part]) -> tuple[float, ...]:
        """To which an operator raises its operands' units. Empty if they must have none."""
        if node.operator.name != "pow":
            return tuple(
                0
                if self._as_printed and _is_unwritten(node, side) and self._settle(operands[side].unit)
                else power
                for side, power in enumerate(_unit_powers(node))
            )
        exponent = node.operands[1]
        value = math.nan if columns_used(exponent) else float(evaluate(exponent, np.zeros((0, 1)))[0])
        if not abs(value) < 1e3:
            return ()
        if any(isinstance(each, Parameter) and each.name for each in nodes(exponent)):
            base = operands[0].unit @ self._solved
            if not self._open(base).size and self._unit(base).is_ratio:
                return ()
        self._require(operands[1], self._none, node)
        if not isinstance(exponent, Literal):
            self._wishes.append((operands[0], node))  # in a*(x/c)**b, c is best read in the unit of x
        return value, 0

    def _require(self, part: _Part, wanted: np.ndarray, within: Call | None) -> None:
        if not self._settle(part.unit - wanted):
            self._mismatches.append((part, wanted, within))

    def _settle(self, unit: np.ndarray) -> bool:
        """Choose an unknown's unit so that this one is 1. False if none is left to choose."""
        unit = unit @ self._solved
        if not (unknowns := self._open(unit)).size:
            return False
        chosen = unknowns[-1]
        if self._is_mixed:
            converting = (
                unknown
                for place, unknown in self._unknown_at.items()
                if unknown in unknowns
                and self._converts(self._nodes[place], self._unit(-unit / unit[unknown]))
            )
            chosen = next(converting, chosen)
        self._solved -= np.outer(self._solved[:, chosen], unit / unit[chosen])
        return True

    def _open(self, unit: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.abs(unit[: self._count]) > NEGLIGIBLE)

    def _vector(self, unit: Unit) -> np.ndarray:
        powers = dict(unit.powers)
        return np.array([0.0] * self._count + [powers.get(atom, 0.0) for atom in self._atoms])

    def _unit(self, vector: np.ndarray) -> Unit:
        """A number that nothing has settled has no unit."""
        return Unit.of(zip(self._atoms, (vector @ self._solved)[self._count :].tolist(), strict=True))


def _unit_powers(node: Call) -> tuple[float, ...]:
    """They follow from the operator's own row: doubling an operand multiplies the value by 2 to its power."""
    doubled = [(2.0, 1.0), (1.0, 2.0)][: node.operator.arity]
    return tuple(round(math.log2(abs(node.operator.value(np, *each))), 14) for each in doubled)


def _is_unwritten(node: Call, side: int) -> bool:
    """The 1 of `1/x` and of `-x` is gone once the formula is printed and read back."""
    operand = node.operands[side]
    return is_number(operand, -1) if node.operator.name == "mul" else not side and is_number(operand, 1)


def lacks_in(tree: Tree) -> list[int]:
    """The scales and shifts that each part lacks, as the bits of `prices`."""
    lacks = []

    def bits(node: Tree, operands: list[int]) -> int:
        if not isinstance(node, Call):
            return number(node.value)[0] if isinstance(node, Constant) else 0
        part, _, *lacking = joint(OPERATORS.index(node.operator), operands[0], operands[-1])
        lacks.extend(lacking)
        return part

    return [lacks_as_whole(fold(tree, bits), log_odds=False), *lacks]
