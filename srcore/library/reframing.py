"""Searching again in what a library has taught: on fewer inputs, and with metavariables as new ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.expressions.parsing import parse
from srcore.expressions.printing import short_text, text
from srcore.expressions.tree import (
    Call,
    Literal,
    Tree,
    Variable,
    columns_used,
    renumbered,
    substituted,
    with_constants,
)
from srcore.library.models import Library
from srcore.problem.rows import predictions
from srcore.problem.scoring import suited
from srcore.runs.creation import afresh
from srcore.store.catalog import add_run
from srcore.store.run import Run
from srcore.tables.features import Feature, Formula, leaves
from srcore.tables.phrases import counted, listed
from srcore.tables.recipe import Derived, Recipe

LONGEST_NAME = 60
_LONGEST_SUGGESTION = 24
_WORDS = {"add": "plus", "sub": "minus", "mul": "times", "div": "over", "inverse": "per"}


def metavariable(library: Library, formula: str) -> Tree:
    """A typed formula, if it can be an input."""
    data = library.dataset
    names = [*data.inputs, *(name for name in library.written_out if name not in data.inputs), data.target]
    tree = parse(formula, names)
    if len(names) - 1 in columns_used(tree):
        raise UserError(
            f"{data.target!r} is the target, so as part of an input it would give the answer away."
        )
    meanings = [library.written_out[name] for name in names[len(data.inputs) : -1]]
    tree = substituted(tree, dict(enumerate([*map(Variable, range(len(data.inputs))), *meanings])))
    if isinstance(tree, Variable):
        raise UserError(f"{data.inputs[tree.column]!r} is an input already. Tick it among the variables.")
    values, shown = predictions(tree, data), short_text(tree, data.inputs)
    if (rows := data.row_numbers[np.isnan(values)]).size:
        raise UserError(
            f"{shown} has no value in {counted(rows.size, 'row')}, such as row {rows[0]}, "
            "so it cannot be an input."
        )
    if values.min() == values.max():
        raise UserError(f"{shown} is the same in every row, so it cannot explain anything.")
    return tree


def suggested_name(library: Library, tree: Tree) -> str:
    """The name that an earlier run gave it, or one such as `a_over_b`. Empty if that would be unwieldy."""
    for name, earlier in library.written_out.items():
        if earlier == tree:
            return name
    name = re.sub(r"[\W_]+", "_", "_".join(_words(tree, library.dataset.inputs))).strip("_")
    return name if name.isidentifier() and len(name) <= _LONGEST_SUGGESTION else ""


def create_reframed(
    library: Library, variables: Sequence[str], metavariables: Sequence[Derived], seconds: float | None = None
) -> Run:
    """A new run with the first run's settings. A metavariable with no name is given one."""
    data, encoding = library.dataset, library.encoding
    for name in set(variables) - set(data.inputs):
        raise UserError(f"The library has no variable {name!r}. Its variables are {listed(data.inputs, 20)}.")
    if not variables and not metavariables:
        raise UserError("Choose at least one variable or metavariable.")
    kept = [position for position, name in enumerate(data.inputs) if name in variables]
    trees = _named(library, metavariables)
    features = (
        *(encoding.features[position] for position in kept),
        *(_feature(tree, encoding.features) for tree in trees.values()),
    )
    held_out, split_notes = _split(library)
    notes = [
        f"The inputs were chosen from a library of {counted(len(library.runs), 'run')}.",
        *(f"{name} = {short_text(tree, data.inputs)}." for name, tree in trees.items()),
        *split_notes,
    ]
    dataset = replace(
        data,
        inputs=(*(data.inputs[position] for position in kept), *trees),
        x=np.array([*data.x[kept], *(predictions(tree, data) for tree in trees.values())]),
        held_out=held_out,
        notes=tuple(notes),
    )
    read = {leaf.column for feature in features for leaf in leaves(feature)}
    spellings = {name: spelling for name, spelling in encoding.spellings.items() if name in read}
    recipe = Recipe.from_json(library.source.recipe)
    columns = (
        name if isinstance(feature, Formula) else feature.column
        for name, feature in zip(dataset.inputs, features, strict=True)
    )
    derived = (
        *(each for each in recipe.derived if each.name.strip() not in library.written_out),
        *(Derived(name, text(tree, data.inputs)) for name, tree in trees.items()),
    )
    source = replace(
        library.source,
        recipe=replace(recipe, inputs=tuple(dict.fromkeys(columns)), derived=derived).to_json(),
        encoding=replace(encoding, features=features, spellings=spellings).to_json(),
    )
    settings = replace(afresh(library.settings), seed_formulas=(), symbol=())
    if seconds is not None:
        settings = replace(settings, seconds=seconds, guesses=None)
    run = add_run(dataset, source, suited(settings.resolved(), dataset))
    run.rename(f"{data.target[:100]} from {counted(len(features), 'input')}")
    return run


def _named(library: Library, metavariables: Sequence[Derived]) -> dict[str, Tree]:
    data = library.dataset
    derived = set(library.source.all_columns) - set(library.written_out)
    taken = {*derived, *library.source.columns, *data.inputs, data.target}
    given = [" ".join(each.name.split()) for each in metavariables]
    trees: dict[str, Tree] = {}
    for name, each in zip(given, metavariables, strict=True):
        tree = metavariable(library, each.formula)
        if not name:
            name = suggested_name(library, tree) or f"meta{len(trees) + 1}"
            while name in taken or name in given or name in trees:
                name += "_"
        if len(name) > LONGEST_NAME:
            raise UserError(
                f"A metavariable's name can have up to {LONGEST_NAME} characters, not {len(name):,}."
            )
        if name in taken or name in trees:
            raise UserError(f"The name {name!r} is taken. Give {short_text(tree, data.inputs)} another.")
        trees[name] = tree
    return trees


def _feature(tree: Tree, features: Sequence[Feature]) -> Formula:
    used = columns_used(tree)
    return Formula(
        with_constants(renumbered(tree, used), Literal), tuple(features[column] for column in used)
    )


def _split(library: Library) -> tuple[np.ndarray, list[str]]:
    """The rows that no run trained on, unless they are too few to judge by."""
    unseen, own = library.dataset.held_out, library.base_held_out
    if 2 * unseen.sum() >= own.sum():
        return unseen, []
    return own, [
        f"The validation rows are those of {library.base}. Other runs of the library trained on them, "
        "so they had a say in the choice of inputs."
    ]


def _words(tree: Tree, names: Sequence[str]) -> Iterator[str]:
    if isinstance(tree, Call):
        word = _WORDS.get(tree.operator.name, tree.operator.name)
        *before, last = (_words(operand, names) for operand in tree.operands)
        for words in (*before, [word], last):
            yield from words
    else:
        yield names[tree.column] if isinstance(tree, Variable) else f"{tree.value:g}"
