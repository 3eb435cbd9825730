"""A typed formula under the columns' units: factors that convert are put in, and a clash is refused."""

from collections.abc import Sequence
from dataclasses import replace

from srcore.errors import UserError
from srcore.expressions.algebra import SUMS
from srcore.expressions.operators import Units
from srcore.expressions.printing import short_text
from srcore.expressions.tree import Call, Constant, Literal, Parameter, Tree, nodes, rebuilt
from srcore.units.columns import ColumnUnits
from srcore.units.inference import Mismatch, infer, with_factors
from srcore.units.unit import Unit, exact

_UNFITTED = 0.7390851332
"""Stands for an exponent that is yet to be fitted. No powers cancel it by chance."""
_LONGEST_PART = 80


def readings(tree: Tree, columns: ColumnUnits) -> list[Tree]:
    """The formula on the file's numbers, with pure numbers for parameters wherever the units allow.

    A typed number may be pure too, as in `sin(2*angle)`, or may hold the conversion already, as the 0.001
    in `a + 0.001*b` does. If that makes a difference, there are two readings.
    """
    unfitted = rebuilt(
        tree, lambda _, node: replace(node, value=_UNFITTED) if isinstance(node, Parameter) else node
    )
    found, parts = infer(unfitted, columns), list(nodes(tree))
    offsets = {
        id(operand)
        for node in parts
        if isinstance(node, Call) and node.operator.name in SUMS
        for operand in node.operands
    }
    missing = {each.place: _factor(each.lacking) for each in found.mismatches if each.lacking.is_ratio}
    # An offset is best left in the unit of what it is added to.
    parameters, literals = (
        {
            place: _factor(unit)
            for place, unit in found.numbers.items()
            if isinstance(parts[place], kind) and unit.is_ratio and not unit.is_one
            if kind is Literal or id(parts[place]) not in offsets
        }
        for kind in (Parameter, Literal)
    )
    ways = (missing | parameters, missing | parameters | literals)
    return list(dict.fromkeys(with_factors(tree, factors) for factors in ways))


def _factor(unit: Unit) -> Constant:
    """The pure number 1, in this unit."""
    return Literal(exact(1 / unit.factor))


def check(tree: Tree, columns: ColumnUnits) -> None:
    """Any number may have a unit, so a clash is where no number could make up for it."""
    for mismatch in infer(tree, columns).mismatches:
        raise UserError(clash(mismatch, tree, columns.names))


def clash(mismatch: Mismatch, tree: Tree, names: Sequence[str]) -> str:
    def shown(part: Tree) -> str:
        text = short_text(part, names)
        return text[:_LONGEST_PART] + "…" * (len(text) > _LONGEST_PART)

    part, within = shown(list(nodes(tree))[mismatch.place]), mismatch.within
    if within is None:
        fault = (
            f"The units clash: {part} {_is_in(mismatch.unit)}, but {names[-1]!r} {_is_in(mismatch.wanted)}."
        )
    else:
        wants = f"{within.operator.label} takes a pure number"
        if within.operator.units == Units.ALIKE:
            wants = f"{shown(within.operands[0])} {_is_in(mismatch.wanted)}"
        fault = f"The units clash in {shown(within)}: {wants}, but {part} {_is_in(mismatch.unit)}."
    if mismatch.lacking.is_ratio:
        return f"{fault} Multiply it by {_factor(mismatch.lacking).value:.15g}."
    return f"{fault} Multiply it by a constant, which would be in {mismatch.lacking}, or mend the units."


def _is_in(unit: Unit) -> str:
    return "has no unit" if unit.is_one else f"is in {unit}"
