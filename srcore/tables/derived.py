"""Columns that the user adds by formula."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from srcore.errors import UserError
from srcore.expressions.parsing import parse
from srcore.expressions.printing import text
from srcore.expressions.tree import Literal, Tree, Variable, columns_used, renumbered
from srcore.tables.features import (
    Elapsed,
    Feature,
    Formula,
    Indicator,
    Lagged,
    Number,
    Step,
    values_of,
    within,
)
from srcore.tables.limits import MAX_ROWS
from srcore.tables.recipe import Recipe
from srcore.tables.table import Column, Kind, Table

MOST_READS = 2_000
"""Of the file's columns by one derived column. Those that build on each other could double it each time."""


@dataclass(frozen=True, eq=False)
class DerivedColumn:
    column: Column
    formula: Feature
    uses: frozenset[str]
    """The columns that it is computed from, derived or not, directly or not."""
    present: frozenset[str]
    """Those of them whose value in the same row goes into it, and not only earlier ones."""


def derive(table: Table, recipe: Recipe) -> dict[str, DerivedColumn]:
    if not recipe.derived:
        return {}
    columns = {column.name: column for column in table.columns}
    terms = _terms(table)
    derived: dict[str, DerivedColumn] = {}
    for definition in recipe.derived:
        name = definition.name.strip()
        if not name:
            raise UserError(f"The derived column {definition.formula[:60]!r} needs a name.")
        if name in terms:
            raise UserError(f"There is already a column named {name!r}. Give the derived one another name.")
        reader = _Reader(terms, recipe)
        try:
            formula, present = reader.read(definition.formula)
            values = values_of(formula, columns)
        except UserError as error:
            raise UserError(f"Derived column {name!r}: {error}") from error
        behind = [
            frozenset(each for other in names for each in _behind(other, terms, derived, only_present))
            for names, only_present in ((reader.mentioned, False), (present, True))
        ]
        derived[name] = DerivedColumn(Column(name, Kind.NUMBER, values), formula, *behind)
        terms[name] = formula
    return derived


def _behind(
    name: str, terms: Mapping[str, Feature | None], derived: Mapping[str, DerivedColumn], only_present: bool
) -> set[str]:
    if name in derived:
        return {name, *(derived[name].present if only_present else derived[name].uses)}
    return {term.column if isinstance(term := terms.get(name), Indicator) else name}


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


class _Reader:
    """Of one formula. Each lag, difference or running sum in it becomes a further term."""

    def __init__(self, terms: Mapping[str, Feature | None], recipe: Recipe) -> None:
        self._names, self._terms, self._recipe = list(terms), list(terms.values()), recipe
        self.mentioned: set[str] = set()
        self._present = [{name} for name in terms]
        """For each term, the names whose value in the same row goes into it."""

    def read(self, formula: str) -> tuple[Formula, set[str]]:
        tree = parse(formula, self._names, functions={step: partial(self._stepped, step) for step in Step})
        return self._formula(tree), self._present_in(tree)

    def _present_in(self, tree: Tree) -> set[str]:
        return {name for position in columns_used(tree) for name in self._present[position]}

    def _formula(self, tree: Tree) -> Formula:
        if not (used := columns_used(tree)):
            raise UserError("The formula uses no column, so it would be the same in every row.")
        parts = []
        for position in used:
            if (part := self._terms[position]) is None:
                raise UserError(f"{self._names[position]!r} holds text, which has no value in a formula.")
            parts.append(part)
            self.mentioned.add(self._names[position])
        formula = Formula(renumbered(tree, used), tuple(parts))
        if sum(1 for _ in within(formula)) > MOST_READS or _depth(formula) > 50:
            raise UserError("It builds on too many other columns. Write it more directly.")
        return formula

    def _stepped(self, step: Step, operands: list[Tree]) -> Tree:
        match operands:
            case [value]:
                steps = 1
            case [value, Literal(count)] if step is not Step.CUMSUM and count.is_integer() and count >= 1:
                steps = int(min(count, MAX_ROWS))
            case _ if step is Step.CUMSUM:
                raise UserError("cumsum takes one value, as in cumsum(x).")
            case _:
                raise UserError(
                    f"{step} takes a value and how many rows to look back, a whole number from 1 up, "
                    f"as in {step}(x, 2). Later rows cannot be used."
                )
        formula, count_text = self._formula(value), f", {steps}" * (step is Step.LAG or steps > 1)
        name = f"{step}({text(value, self._names)}{count_text})"
        part = formula.parts[0] if isinstance(value, Variable) else formula
        self._names.append(name)
        self._terms.append(Lagged(name, step, part, steps, self._recipe.time, self._recipe.series))
        self._present.append(set() if step is Step.LAG else self._present_in(value))
        return Variable(len(self._names) - 1)


def _depth(feature: Feature) -> int:
    if isinstance(feature, Lagged):
        return 1 + _depth(feature.part)
    return 1 + max(map(_depth, feature.parts)) if isinstance(feature, Formula) else 0
