"""The names by which columns are shown in formulas, with their legend. Programs get the columns' own."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from srcore.errors import UserError
from srcore.expressions.parsing import is_plain_name, is_reserved, renamed
from srcore.expressions.printing import quoted
from srcore.expressions.tree import Tree, columns_used
from srcore.problem.abbreviation import abbreviations
from srcore.tables.assignments import by_column
from srcore.tables.headings import split_heading
from srcore.tables.phrases import named

LONGEST_SYMBOL = 20


@dataclass(frozen=True)
class Symbol:
    column: str
    name: str
    label: str
    """What it is, in plain words."""
    unit: str = ""
    chosen: bool = False
    """By the user, and not by default."""

    @property
    def title(self) -> str:
        """For an axis."""
        return f"{self.label} ({self.unit})" if self.unit else self.label


@dataclass(frozen=True)
class Symbols:
    inputs: tuple[Symbol, ...]
    target: Symbol

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the inputs."""
        return tuple(each.name for each in self.inputs)

    @property
    def chosen_names(self) -> tuple[str, ...]:
        """For where no legend explains the default ones."""
        return tuple(each.name if each.chosen else each.column for each in self.inputs)

    @property
    def all(self) -> tuple[Symbol, ...]:
        return *self.inputs, self.target

    def legend(self, *trees: Tree) -> list[Symbol]:
        """The target and the inputs of these formulas, but for those whose symbol says all."""
        used = sorted({column for tree in trees for column in columns_used(tree)})
        shown = (self.target, *(self.inputs[column] for column in used))
        return [
            each for each in shown if each.name != each.column or each.unit != split_heading(each.name).unit
        ]

    def legend_text(self, *trees: Tree) -> str:
        """Neighbours with one unit share it."""
        parts = []
        for unit, group in groupby(self.legend(*trees), lambda each: each.unit):
            entries = [each.name + f": {each.label}" * (each.label != each.name) for each in group]
            parts.append(", ".join(entries) + f" ({'all ' * (len(entries) > 1)}{unit})" * bool(unit))
        return "; ".join(parts)

    def in_words(self, sentence: str) -> str:
        """With labels for the columns that it names, and symbols for those that it quotes in a formula."""
        long = [each for each in self.all if each.name != each.column]
        short = {quoted(each.column): each.name for each in long} | {each.column: each.label for each in long}
        if not (found := sorted((each for each in short if each in sentence), key=len, reverse=True)):
            return sentence
        pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, found))})(?!\w)"
        return re.sub(pattern, lambda match: short[match[0]], sentence)

    def right_side(self, formula: str) -> str:
        """Blanks stand for a leading `y =`, or any left side that we print, so faults keep their place."""
        target = self.target
        sides = {target.column, quoted(target.column), target.name, *{"y"}.difference(self.names)}
        own = "|".join(map(re.escape, sides))
        lead = re.match(rf"\s*(?:{own}|(?:log-odds|P)\((?:{own}) = .*?\))\s*=", formula)
        return " " * lead.end() + formula[lead.end() :] if lead else formula

    def spelt_out(self, formula: str) -> str:
        """The right side of a typed formula, in the columns' own names."""
        texts = {each.name: quoted(each.column) for each in self.all if each.name != each.column}
        formula = self.right_side(formula)
        return renamed(formula, [each.column for each in self.inputs], texts) if texts else formula


def symbols_for(
    inputs: Sequence[str],
    target: str,
    chosen: Mapping[str, str] | None = None,
    others: Collection[str] = (),
    units: Mapping[str, str] | None = None,
) -> Symbols:
    """`others` are the table's further columns, and `units` what a units row gave.

    A symbol is `chosen` by the column's name or label. It is checked, and default ones give way to it.
    """
    columns, units = (*inputs, target), units or {}
    headings = {column: split_heading(column) for column in columns}
    sharing, known = Counter(each.label for each in headings.values()), dict.fromkeys((*columns, *others))
    by_label = {each.label: column for column, each in headings.items() if sharing[each.label] == 1}
    chosen = {key if key in known else by_label.get(key, key): name for key, name in (chosen or {}).items()}
    chosen = {column: name for column, name in chosen.items() if name}
    _check(chosen, known)
    own = {column: name for column, name in chosen.items() if column in columns}
    names = abbreviations(inputs, target, {*others, *own.values()}, chosen) | own

    def symbol(column: str) -> Symbol:
        heading, name, is_chosen = headings[column], names.get(column, column), column in chosen
        if sharing[heading.label] > 1:  # the brackets tell them apart, as in `Mass (before)`
            return Symbol(column, name, " ".join(column.split()), units.get(column, ""), is_chosen)
        return Symbol(column, name, heading.label, units.get(column) or heading.unit, is_chosen)

    return Symbols(tuple(map(symbol, inputs)), symbol(target))


def chosen_symbols(texts: Iterable[str]) -> dict[str, str]:
    return by_column(texts, "symbol", "COLUMN=NAME, as in 'Age (day)=t'")


def _check(chosen: Mapping[str, str], columns: Collection[str]) -> None:
    owners: dict[str, str] = {}
    for column, name in chosen.items():
        if column not in columns:
            raise UserError(
                f"There is no column {column!r} to give a symbol. The columns are {named(columns, 20)}."
            )
        refusal = f"{name[:40]!r} cannot be the symbol of {column!r}"
        if name == column:
            continue
        if not is_plain_name(name) or len(name) > LONGEST_SYMBOL:
            raise UserError(
                f"{refusal}. A symbol is one word of up to {LONGEST_SYMBOL} letters, digits and underscores "
                "that begins with a letter, such as T_in or ρ."
            )
        if is_reserved(name):
            raise UserError(f"{refusal}: in a formula it is a function or a constant.")
        if name in columns:
            raise UserError(f"{refusal}: it is the name of another column.")
        if owners.setdefault(name, column) != column:
            raise UserError(f"{refusal}: it already stands for {owners[name]!r}.")
