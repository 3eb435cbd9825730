"""Columns that the user adds by formula."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from srcore.errors import UserError
from srcore.expressions.parsing import parse
from srcore.expressions.tree import columns_used, renumbered
from srcore.tables.features import Elapsed, Feature, Formula, Indicator, Number, leaves, values_of
from srcore.tables.recipe import Derived
from srcore.tables.table import Column, Kind, Table

MOST_READS = 2_000
"""Of the file's columns by one derived column. Those that build on each other could double it each time."""


@dataclass(frozen=True, eq=False)
class DerivedColumn:
    column: Column
    formula: Formula
    uses: frozenset[str]
    """The columns that it is computed from, derived or not, directly or not."""


def derive(table: Table, definitions: Sequence[Derived]) -> dict[str, DerivedColumn]:
    if not definitions:
        return {}
    columns = {column.name: column for column in table.columns}
    terms = _terms(table)
    derived: dict[str, DerivedColumn] = {}
    for definition in definitions:
        name = definition.name.strip()
        if not name:
            raise UserError(f"The derived column {definition.formula[:60]!r} needs a name.")
        if name in terms:
            raise UserError(f"There is already a column named {name!r}. Give the derived one another name.")
        try:
            formula, mentioned = _formula(definition.formula, terms)
            values = values_of(formula, columns)
        except UserError as error:
            raise UserError(f"Derived column {name!r}: {error}") from error
        uses = {leaf.column for leaf in leaves(formula)}.union(
            *({other, *derived[other].uses} for other in mentioned if other in derived)
        )
        derived[name] = DerivedColumn(Column(name, Kind.NUMBER, values), formula, frozenset(uses))
        terms[name] = formula
    return derived


def _terms(table: Table) -> dict[str, Feature | None]:
    """What each name stands for in a formula. Text stands for nothing, though its indicators do."""
    dates = [
        np.nanmin(column.values)
        for column in table.columns
        if column.kind is Kind.DATE and column.missing < table.rows
    ]
    # Dates share one origin and unit, so that one minus another is the time between them.
    origin = float(min(dates, default=0.0)) // 86400 * 86400
    terms: dict[str, Feature | None] = {}
    for column in table.columns:
        if column.kind is Kind.DATE:
            terms[column.name] = Elapsed(column.name, origin, "days")
        else:
            terms[column.name] = None if column.labels else Number(column.name)
        if column.kind is Kind.CATEGORY:
            for label in column.labels:
                terms.setdefault(f"{column.name} = {label}", Indicator(column.name, label, column.labels))
    return terms


def _formula(text: str, terms: dict[str, Feature | None]) -> tuple[Formula, list[str]]:
    names = list(terms)
    tree = parse(text, names)
    used = columns_used(tree)
    if not used:
        raise UserError("The formula uses no column, so it would be the same in every row.")
    parts = []
    for position in used:
        if (part := terms[names[position]]) is None:
            raise UserError(f"{names[position]!r} holds text, which has no value in a formula.")
        parts.append(part)
    formula = Formula(renumbered(tree, used), tuple(parts))
    if sum(1 for _ in leaves(formula)) > MOST_READS or _depth(formula) > 50:
        raise UserError("It builds on too many other columns. Write it more directly.")
    return formula, [names[position] for position in used]


def _depth(feature: Feature) -> int:
    return 1 + max(map(_depth, feature.parts)) if isinstance(feature, Formula) else 0
