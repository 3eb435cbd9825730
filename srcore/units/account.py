"""What to tell of units: the groups of a table, and the unit of each number in a formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from srcore.expressions.printing import short_number, short_text, sympy_text
from srcore.expressions.tree import Parameter, Tree, constants_of
from srcore.tables.phrases import listed
from srcore.units.columns import ColumnUnits
from srcore.units.groups import groups_of
from srcore.units.inference import infer

_DIGITS = 5
"""Enough for 273.15."""


@dataclass(frozen=True)
class NumberUnit:
    place: int
    """Among `nodes(tree)`, as in `constants_of`."""
    value: float
    name: str
    """Of a typed parameter."""
    unit: str
    """In the columns' own units. `[x]` is the unit of a column that has been given none."""
    fitted: bool
    converts: bool
    """Whether it is only a factor or an offset between units."""
    pure: float | None
    """Its value as a pure number, if its unit is only a ratio, as mm/m is."""

    @property
    def phrase(self) -> str:
        shown = self.name or short_number(abs(self.value), _DIGITS)
        if self.converts:
            return f"{shown} only converts"
        if self.pure is not None and "/" in self.unit:
            return f"{shown} is {short_number(abs(self.pure))} times a conversion"
        return f"{shown} is in {self.unit}"


@dataclass(frozen=True)
class UnitAccount:
    strict: bool
    """Whether no number is known to have dimensions."""
    numbers: tuple[NumberUnit, ...]
    """Every parameter, and the literals that have a unit."""

    @property
    def sentence(self) -> str:
        details = listed(dict.fromkeys(each.phrase for each in self.numbers if each.unit != "1"), 8)
        claim = "The units agree" if self.strict else "The units agree only by numbers that have units"
        return f"{claim}: {details}." if details else f"{claim}, and no number has one."


def account_of(tree: Tree, columns: ColumnUnits) -> UnitAccount:
    found = infer(tree, columns)
    numbers = (
        NumberUnit(
            place,
            node.value,
            node.name if isinstance(node, Parameter) else "",
            str(found.numbers[place]),
            isinstance(node, Parameter),
            place in found.conversions,
            found.pure(place, node.value) if found.numbers[place].is_ratio else None,
        )
        for place, node in constants_of(tree).items()
    )
    return UnitAccount(found.is_strict, tuple(each for each in numbers if each.fitted or each.unit != "1"))


def groups_sentence(columns: ColumnUnits, names: Sequence[str]) -> str:
    """`names` are those to show for the inputs, and then for the target."""
    groups = groups_of(columns)
    inputs = listed([short_text(group, names, _DIGITS) for group in groups.inputs], 8)
    if groups.target:
        rest = f"depends on {inputs}" if inputs else "can only be constant"
        free = ", but for the inputs without a unit" * bool(columns.free)
        target = short_text(groups.target, names, _DIGITS)
        return f"Dimensionless groups: if no quantity is missing, {target} {rest}{free}."
    lacking = f" No product of those with units gives {names[-1]} in {columns.target}."
    return f"Dimensionless groups of the inputs: {inputs or 'none'}." + lacking * columns.target.is_known


def units_document(columns: ColumnUnits) -> dict[str, Any]:
    groups, pairs = groups_of(columns), zip(columns.names, columns.units, strict=True)
    return {
        "columns": {name: str(unit) if unit.is_known else None for name, unit in pairs},
        "target_group": groups.target and sympy_text(groups.target, columns.names),
        "groups": [sympy_text(group, columns.names) for group in groups.inputs],
    }
