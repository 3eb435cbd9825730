"""The units of a run's columns, from the lines `COLUMN=UNIT` of its settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from srcore.errors import UserError
from srcore.expressions.printing import quoted
from srcore.tables.assignments import by_column
from srcore.units.unit import Atom, Unit


def stated(lines: Iterable[str]) -> dict[str, str]:
    """Each column's unit as it was typed. This does not load Pint."""
    return by_column(lines, "unit", "COLUMN=UNIT, such as rho=kg/m^3 or n=1")


def line_for(name: str, text: str) -> str:
    """What `stated` reads."""
    return f"{quoted(name) if '`' in name or not name.isprintable() else name}={text}"


def unit_of(name: str, text: str | None) -> Unit:
    """A column without a unit has one of its own, which may be any. A category's indicator has none."""
    if text is None:
        return Unit() if " = " in name else Unit(((Atom(f"[{name}]", is_known=False), 1),))
    from srcore.units.parsing import parse_unit  # slow to load, and most runs have no units

    try:
        return parse_unit(text)
    except UserError as problem:
        raise UserError(f"The unit of {name!r}: {problem}") from None


@dataclass(frozen=True, eq=False)
class ColumnUnits:
    names: tuple[str, ...]
    """The inputs, and then the target."""
    units: tuple[Unit, ...]

    @property
    def target(self) -> Unit:
        return self.units[-1]

    @cached_property
    def free(self) -> int:
        """How many inputs have been given no unit."""
        return sum(not unit.is_known for unit in self.units[:-1])

    @cached_property
    def dimensions(self) -> np.ndarray:
        return dimension_matrix(self.units)


@lru_cache(maxsize=32)
def column_units(inputs: tuple[str, ...], target: str, lines: tuple[str, ...]) -> ColumnUnits | None:
    """None if no units are given."""
    if not lines:
        return None
    texts, names = stated(lines), (*inputs, target)
    return ColumnUnits(names, tuple(unit_of(name, texts.get(name)) for name in names))


def dimension_matrix(units: Sequence[Unit]) -> np.ndarray:
    """The powers of length, time and so on, by units."""
    each = [unit.dimensions for unit in units]
    names = sorted({name for dimensions in each for name in dimensions})
    powers = [[dimensions.get(name, 0.0) for dimensions in each] for name in names]
    return np.reshape(powers, (len(names), len(units)))
