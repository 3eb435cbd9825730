"""A run's form, and what a model has in each of its holes."""

from dataclasses import dataclass

import numpy as np

from srcore.diagnostics.holes import Hole, holes_of
from srcore.expressions.forms import Form
from srcore.expressions.printing import short_text
from srcore.expressions.tree import Tree, columns_used, evaluate, group_parameters, in_group, is_plain_number
from srcore.fitting.forms import form_for
from srcore.fitting.template import Template
from srcore.problem.rows import training_sample
from srcore.tables.phrases import listed

from ..figures.formula import expression_html
from ..figures.groups import relation_figure
from ..figures.holes import hole_figure
from ..figures.theme import Figure, Theme
from .groups import PAGE
from .scales import digits
from .subject import Subject, remembered


@dataclass(frozen=True)
class Filling:
    heading: str
    """Such as `f(time)`."""
    html: str
    figures: dict[str, Figure]
    """By the name of each argument that it uses."""
    caption: str


def form_in_words(judged: Subject) -> str:
    """With the values of its shared parameters. Empty for a run without a form."""
    if (form := _form(judged)) is None:
        return ""
    names = judged.symbols.names
    template = Template.of(form.tree, len(names))
    text = short_text(template.tree, (*names, *template.names))
    if (parts := form.parts_of(judged.tree)) is None:
        return f"This model has left the run's form, {text}"
    shared = [
        f"{name} = {judged.text(parts[name])}" for name in form.parameters if is_plain_number(parts[name])
    ]
    return f"Form: {text}" + (f", with {listed(shared, len(shared))}" if shared else "")


def has_holes(judged: Subject) -> bool:
    return bool((form := _form(judged)) and form.holes)


def fillings(judged: Subject, theme: Theme) -> list[Filling]:
    holes = holes_of(judged.tree, judged.dataset, judged.settings, judged.symbols.names)
    return [_filling(judged, hole, theme) for hole in holes]


def part_by_group(judged: Subject, part: Tree, theme: Theme) -> Figure:
    """For a part with the groups' own parameters, and one input at most."""
    dataset, name = judged.titled, "this part"
    if used := columns_used(in_group(part, None)):
        hole = Hole(name, dataset.inputs, part, training_sample(dataset).x)
        return hole_figure(hole, used[0], dataset.inputs[used[0]], _first_groups(judged), theme)
    values = evaluate(part, np.tile(np.arange(len(dataset.groups), dtype=float), (len(dataset.inputs), 1)))
    return relation_figure(
        None, values, np.zeros(len(values)), dataset.groups, (dataset.inputs[-1], name), theme
    )


def _form(judged: Subject) -> Form | None:
    """Only one that the user gave."""
    dataset, settings = judged.dataset, judged.settings
    return (
        remembered(dataset, ("form", settings), lambda: form_for(dataset, settings))
        if settings.form
        else None
    )


def _first_groups(judged: Subject) -> dict[int, str]:
    dataset = judged.titled
    return {group: f"{dataset.inputs[-1]} {label}" for group, label in enumerate(dataset.groups[:PAGE])}


def _filling(judged: Subject, hole: Hole, theme: Theme) -> Filling:
    dataset, groups = judged.titled, _first_groups(judged) if group_parameters(hole.body) else {}
    titles = dict(zip(judged.symbols.names, dataset.inputs, strict=True))
    used = {place: hole.arguments[place] for place in columns_used(in_group(hole.body, None))}
    said = ["Its other arguments are at their medians."] * (len(used) > 1)
    if groups:
        whole = len(groups) == len(dataset.groups)
        said.append(f"A curve for each {'group' if whole else f'of the first {PAGE} groups'}.")
    return Filling(
        f"{hole.name}({', '.join(hole.arguments)})",
        expression_html(hole.body, hole.arguments, digits(judged.run, judged.tree)),
        {name: hole_figure(hole, at, titles.get(name, name), groups, theme) for at, name in used.items()},
        " ".join(said) if used else "It uses none of its arguments.",
    )
