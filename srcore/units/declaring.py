"""Which units a table's columns have: those that the file suggests, and those that follow from the user's."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter

from srcore.errors import UserError
from srcore.expressions.parsing import parse
from srcore.expressions.printing import quoted
from srcore.tables.features import Step
from srcore.tables.headings import split_heading
from srcore.tables.lags import lags_among
from srcore.tables.phrases import listed, named
from srcore.tables.recipe import Derived
from srcore.tables.table import FRACTION, Table
from srcore.units.columns import ColumnUnits, line_for, stated, unit_of
from srcore.units.inference import infer
from srcore.units.parsing import in_words, parse_unit
from srcore.units.typed import clash


@dataclass(frozen=True)
class Offer:
    """A unit that the file gives for a column. It counts only once the user confirms it."""

    column: str
    unit: str
    meaning: str
    """How it would be understood, such as `kilometer/hour`."""

    @property
    def line(self) -> str:
        """For the setting `unit`."""
        return line_for(self.column, self.unit)


def offers(table: Table) -> list[Offer]:
    """From the cells, a units row or the header. Text that is no known unit is passed over."""
    found = []
    for column in table.columns:
        text = column.unit or split_heading(column.name).unit
        # 12% in a cell was read as 0.12, and few tables hold charges.
        text = {FRACTION: "1", "C": "°C", "F": "°F"}.get(text, text)
        if text and column.is_numeric:
            with suppress(UserError):
                found.append(Offer(column.name, text, in_words(parse_unit(text))))
    return found


def as_options(offered: Iterable[Offer]) -> str:
    return " ".join(f"--unit {shlex.quote(each.line)}" for each in offered)


def declared(
    lines: Sequence[str],
    names: Collection[str],
    derived: Sequence[Derived] = (),
    shares: Collection[str] = (),
) -> tuple[tuple[str, ...], list[str]]:
    """The user's lines, checked, with more for derived columns. And notes on them.

    `names` are all that may have a unit, and `shares` the columns whose 12% was read as 0.12.
    """
    texts, notes = stated(lines), []
    for name, text in texts.items():
        if name not in names:
            raise UserError(
                f"There is no column {name[:60]!r} to give a unit. The columns are {named(names, 20)}."
            )
        if str(unit_of(name, text)) == "%" and name in shares:
            texts[name] = "1"
            notes.append(f"The percentages in {name!r} were read as fractions, so its unit is 1.")
    shifted = [f"({quoted(name)} + {zero:g})" for name in texts if (zero := parse_unit(texts[name]).zero)]
    if shifted:
        notes.append(
            f"Formulas take temperatures as they are in the file. An absolute one reads {listed(shifted)}."
        )
    for each in derived if texts else ():
        if (name := each.name.strip()) not in texts and (text := _derived_unit(each, names, texts)):
            texts[name] = text
            notes.append(f"By its formula, {name!r} has the unit {text}. If a number in it has one, say so.")
    texts |= {
        lag: text for name, text in texts.items() for lag in lags_among(names, name) if lag not in texts
    }
    return tuple(line_for(name, text) for name, text in texts.items()), notes


def _derived_unit(derived: Derived, names: Collection[str], texts: dict[str, str]) -> str:
    """Its numbers are taken to be pure where they can be. Empty if it is not known."""
    made = (name.replace("``", "`") for name in re.findall(r"`((?:[^`]|``)*)`", derived.formula))
    inputs = tuple(dict.fromkeys((*names, *made)))
    tree = parse(derived.formula, inputs, functions=dict.fromkeys(Step, itemgetter(0)))  # they keep a unit
    columns = (*inputs, derived.name)
    units = tuple(unit_of(name, texts.get(name)) for name in columns)
    found = infer(tree, ColumnUnits(columns, units))
    for mismatch in found.mismatches:
        if mismatch.within and mismatch.within.operator.name != "log":
            raise UserError(f"Derived column {derived.name!r}: {clash(mismatch, tree, inputs)}")
    # A temperature with a number added may be an absolute one, or a difference.
    if not found.whole.is_known or found.whole.zero:
        return ""
    text = found.whole.text(digits=12)
    with suppress(UserError):
        parse_unit(text)
        return text
    return ""
