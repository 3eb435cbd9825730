"""New runs that take a model further: one of its branches, or what its groups' values go with."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count

import numpy as np

from srcore.diagnostics.groups import group_table
from srcore.errors import UserError
from srcore.expressions.forms import Form
from srcore.expressions.limits import MAX_ARGUMENTS
from srcore.expressions.operators import hole_operator, is_hole
from srcore.expressions.paths import part_at, replaced
from srcore.expressions.printing import text
from srcore.expressions.tree import (
    UNBOUNDED,
    Call,
    Parameter,
    Tree,
    Variable,
    columns_used,
    group_parameters,
    in_group,
    rebuilt,
    renumbered,
)
from srcore.fitting.forms import filling_text, form_for
from srcore.fitting.template import Template
from srcore.problem.groups import constant_within
from srcore.problem.ranges import range_text
from srcore.problem.settings import Settings, Strategy
from srcore.runs.creation import afresh, check_is_validated, create, create_again
from srcore.search.typed_seeds import widened
from srcore.store.run import Run
from srcore.tables.phrases import named
from srcore.tables.recipe import Recipe, Task
from srcore.tables.table import Column, Kind, Table


def create_for_branch(
    run: Run, model_id: str, path: Sequence[int], inputs: Sequence[int] | None = None
) -> Run:
    """A new run that keeps a model, and searches again for the branch at a path, in some inputs or in all.

    The numbers around it are fitted again, and the branch as it was is the first guess. One that lies in a
    hole keeps to that hole's inputs.
    """
    check_is_validated(model := run.model(model_id))
    tree, names = in_group(model.tree, None), run.dataset.formula_inputs
    branch, taken = part_at(tree, path), {*run.about.source.all_columns, *names, *run.symbols().names}
    if inputs is None and not (inputs := _inputs_of_hole(run, model.tree, path)):
        inputs = range(len(names)) if len(names) <= MAX_ARGUMENTS else columns_used(branch)
    if not (arguments := sorted(set(inputs))) or not set(arguments) <= set(range(len(names))):
        raise UserError("Choose at least one of the run's inputs for the branch.")
    taken |= set(Template.of(tree, len(names)).names)
    hole = next(name for name in ("f", *map("f{}".format, range(len(taken) + 1))) if name not in taken)
    free = (name for name in map("c{}".format, count(1)) if name not in taken)

    def with_name(_: int, node: Tree) -> Tree:
        return replace(node, name=node.name or next(free)) if isinstance(node, Parameter) else node

    opening = Call(hole_operator(hole, len(arguments)), tuple(map(Variable, arguments)))
    form = Form(rebuilt(replaced(tree, tuple(path), opening), with_name))
    parts = form.blank | (
        {hole: renumbered(branch, arguments)} if {*columns_used(branch)} <= {*arguments} else {}
    )
    template, (settings, notes) = Template.of(form.tree, len(names)), widened(run.about.settings, [tree])
    settings = replace(
        afresh(settings),
        strategy=Strategy.PARETO,
        form=text(template.tree, (*names, *template.names)),
        limit=tuple(_limit(each) for each in template.parameters if each.bounds != UNBOUNDED),
        seed_formulas=(filling_text(parts, form, names),),
    )
    return create_again(run, settings, notes)


def _inputs_of_hole(run: Run, tree: Tree, path: Sequence[int]) -> list[int]:
    """Empty unless the path leads into a hole of the user's form."""
    form = form_for(run.dataset, run.about.settings) if run.about.settings.form else None
    if form is None or form.parts_of(tree) is None:
        return []
    above = (part_at(form.tree, path[:steps]) for steps in range(len(path) + 1))
    return next(
        (columns_used(each) for each in above if isinstance(each, Call) and is_hole(each.operator)), []
    )


def _limit(parameter: Parameter) -> str:
    return f"{parameter.name}={range_text(*parameter.bounds)}"


def group_traits(run: Run) -> dict[str, np.ndarray]:
    """The columns of numbers that are constant within groups, with each group's value."""
    dataset = run.dataset
    inputs = dict(zip(dataset.formula_inputs, dataset.x, strict=False))
    stored = {name: np.array(values) for name, values in run.about.source.traits.items()}
    traits = stored | constant_within(inputs, dataset) if dataset.groups else {}
    return {name: values for name, values in traits.items() if len(values) == len(dataset.groups)}


def create_for_relation(run: Run, model_id: str, parameter: str, traits: Sequence[str] | None = None) -> Run:
    """A new run with a row for each group, which explains a parameter from some or all of their traits."""
    model, known = run.model(model_id), group_traits(run)
    own = {each.name: each for each in group_parameters(model.tree)}
    if parameter not in own:
        raise UserError(f"The model has no parameter {parameter!r} for each group.")
    if not known:
        raise UserError("No column is constant within the groups and differs between them.")
    for name in set(traits or ()).difference(known):
        raise UserError(f"{name!r} is not constant within the groups. Choose from {named(known, 20)}.")
    values = {name: known[name] for name in traits or known}
    target = parameter + "'" * (parameter in values)
    values[target] = np.array(own[parameter].values)
    settled = group_table(model.tree, run.dataset_for(model), run.about.settings).settled(parameter)
    if not settled.any():
        raise UserError(f"No group's rows settle {parameter}, so there is nothing to explain.")
    loose = list(compress(run.dataset.groups, ~settled))
    notes = (f"Left out the groups whose rows do not settle {parameter}: {named(loose, 20)}.",) * bool(loose)
    columns = tuple(Column(name, Kind.NUMBER, each[settled]) for name, each in values.items())
    table, before = Table(columns, np.flatnonzero(settled) + 1, notes=notes), afresh(run.about.settings)
    settings = Settings(seconds=before.seconds, guesses=before.guesses, workers=before.workers)
    recipe = Recipe(target, tuple(values)[:-1], task=Task.REGRESSION)
    return create(table, recipe, settings, f"{run.id} {model_id}")
