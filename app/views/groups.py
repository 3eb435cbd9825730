"""A model with parameters for each group: the groups' curves, their values, and what those go with."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from srcore.diagnostics.factors import Factor
from srcore.diagnostics.groups import GroupTable, group_curves, group_table, rank_correlation
from srcore.expressions.tree import group_parameters
from srcore.problem.groups import TOO_FEW
from srcore.problem.rows import some_rows
from srcore.runs.follow_ups import group_traits
from srcore.tables.phrases import counted, listed, named

from ..figures.groups import groups_figure, relation_figure
from ..figures.theme import Figure, Theme
from .goodness import legend
from .records import Table, Words
from .scales import floor
from .subject import Subject, remembered
from .wording import number

PAGE = 12
"""As many groups as colours can tell apart."""
_MOST_BEHIND = 100


def table_of(judged: Subject) -> GroupTable:
    return judged.result(
        "groups", lambda: group_table(judged.tree, judged.dataset, judged.settings, judged.is_balanced)
    )


def own_in_words(judged: Subject) -> str:
    """Empty for a run without groups."""
    names = [each.name for each in group_parameters(judged.tree)]
    if not judged.dataset.groups:
        return ""
    column = judged.symbol(judged.dataset.inputs[-1]).label
    return f"For each {column}: {', '.join(names)}" if names else f"The same for every {column}"


def traits(judged: Subject) -> dict[str, np.ndarray]:
    return remembered(judged.run.dataset, "traits", lambda: group_traits(judged.run))


def abscissae(judged: Subject) -> dict[str, Factor]:
    """By key, the inputs that vary within groups. The model's own come first."""
    used, constant = judged.written_out.factors, traits(judged)
    varying = (each for each in judged.all_factors if not each.numbered and each.name not in constant)
    ranked = sorted(varying, key=lambda each: (bool(each.levels), each not in used, -each.relevance))
    return {each.key: each for each in ranked if len(each.columns) == 1}


def orders(judged: Subject) -> dict[str, Sequence[int]]:
    """The groups' numbers, by the name of each way to sort them."""
    table = table_of(judged)
    keys = {"by name": np.arange(len(table.labels)), "worst fit first": -table.errors}
    keys |= {"fewest rows first": table.rows}
    for name, values in zip(table.names, table.values, strict=True):
        keys |= {f"lowest {name} first": values, f"highest {name} first": -values}
    return {name: np.argsort(key, kind="stable").tolist() for name, key in keys.items()}


def curves_picture(
    judged: Subject, along: Factor, colours: Mapping[int, str], theme: Theme, with_rows: bool = True
) -> tuple[Figure, str]:
    """With its caption. The groups that have no colour are grey."""
    dataset, written, count = judged.titled, judged.written_out, len(judged.dataset.groups)
    others = [each for each in some_rows(count, _MOST_BEHIND).tolist() if each not in colours]
    curves = group_curves(written.tree, dataset, along.columns[0], [*colours, *others])
    coloured = dict(zip(curves, colours.values(), strict=False))
    figure = groups_figure(coloured, curves[len(colours) :], dataset, along.columns[0], theme, with_rows)
    said = [legend(dataset)] * with_rows
    if others:
        left = count - len(colours)
        said.append(f"grey: {f'{len(others)} of ' * (len(others) < left)}the {counted(left, 'other group')}")
    held = [each for each in written.factors if each != along and not each.numbered]
    if names := [judged.symbol(each.name).name for each in held if each.name not in traits(judged)]:
        said.append(f"{listed(names)} at each group's median, so rows may lie off its curve")
    return figure, " · ".join(said)


def values_table(judged: Subject, groups: Sequence[int]) -> Table:
    table, is_exact = table_of(judged), judged.model.train_error <= floor(judged.run)

    def cells(group: int) -> list[str | Words]:
        rows = f"{table.rows[group]:,}"
        if table.rows[group] <= len(table.names):
            count = Words(f"only {rows}", "doubt", "Too few to settle its parameters")
        else:
            count = Words(rows + " held out" * bool(table.held_out[group]))
        pairs = zip(table.values[:, group], table.margins[:, group], strict=True)
        values = (_value(value, None if is_exact else margin) for value, margin in pairs)
        return [table.labels[group], *values, count, number(table.errors[group], 3)]

    column = judged.symbol(judged.dataset.inputs[-1]).label
    return Table([column, *table.names, "Rows", "Error"], list(map(cells, groups)))


def _value(value: float, margin: float | None) -> Words:
    if margin is None:
        return Words(number(value))
    if not math.isfinite(margin):
        return Words(f"{number(value, 3)} ±\xa0?", "doubt", "The group's rows do not settle it")
    # The value ends at the same place as its margin.
    places = [math.floor(math.log10(abs(each) or 1)) for each in (value, margin)]
    digits = min(max(places[0] - places[1] + 2, 2), 10)
    interval = f"95% interval: {number(value - margin, digits)} to {number(value + margin, digits)}"
    return Words(f"{number(value, digits)} ±\xa0{number(margin, 2)}", help=interval)


def warnings(judged: Subject) -> list[str]:
    """They name the groups that are too small, also those that the search never got."""
    table, said = table_of(judged), [note for note in judged.run.about.notes if TOO_FEW in note]
    if small := table.too_small:
        said.append(f"Too few rows to settle {counted(len(table.names), 'parameter')}: {named(small, 20)}.")
    return said


def table_caption(judged: Subject) -> str:
    table = table_of(judged)
    if not table.names:
        return "This model has no parameter for each group."
    if judged.model.train_error <= floor(judged.run):
        return "The fit is exact, so the values have no intervals."
    said = "± gives the 95% interval, if the formula is right and all groups are as noisy."
    if alike := table.alike:
        said += f" The groups differ in {listed(alike)} by no more than chance. Try Share, under Edit."
    return said


def correlations(judged: Subject, parameter: str) -> dict[str, float]:
    """Of ranks, with each trait. The strongest comes first."""
    table = table_of(judged)
    values, kept = table.values[table.names.index(parameter)], table.settled(parameter)
    found = {name: rank_correlation(trait[kept], values[kept]) for name, trait in traits(judged).items()}
    return dict(sorted(found.items(), key=lambda each: -abs(each[1])))


def relation_picture(judged: Subject, parameter: str, trait: str | None, theme: Theme) -> Figure:
    table = table_of(judged)
    place, title = table.names.index(parameter), judged.title(trait or judged.dataset.inputs[-1])
    x = traits(judged)[trait] if trait else None
    values, margins = table.values[place], table.margins[place]
    return relation_figure(x, values, margins, table.labels, (title, parameter), theme)
