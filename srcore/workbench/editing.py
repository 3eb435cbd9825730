"""Making the user's own models in a run. Each edit gives a new model, or the old one if nothing changed."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.expressions.literals import is_simple
from srcore.expressions.origins import Origin
from srcore.expressions.outputs import log_odds
from srcore.expressions.paths import part_at
from srcore.expressions.printing import short_number, short_text, text
from srcore.expressions.tree import GroupParameter, Tree, constants_of, group_parameters
from srcore.fitting.groups import refined_groups
from srcore.fitting.in_units import fit_typed
from srcore.fitting.obeying import under_rules
from srcore.fitting.residuals import FitProblem
from srcore.fitting.solving import fit, refined, why_undefined
from srcore.fitting.template import Template
from srcore.fitting.typed import template_for
from srcore.kernels.constraints import breach
from srcore.problem.dataset import Dataset
from srcore.problem.model import Model, Scores
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.scoring import Scorer
from srcore.store import own
from srcore.store.own import OwnModel, has_seen_all_rows
from srcore.store.run import Run
from srcore.tables.phrases import listed
from srcore.workbench.edits import exponents_of_negatives, prunings, with_constant, with_kinds, with_sharing

_WORTH_A_CONSTANT = 0.99
"""A pruned part leaves a constant behind only if that lowers the error to this share."""


def typed(run: Run, formula: str, parent: Model | None = None) -> Model:
    """Numbers stay as typed, and names that are no column or symbol are fitted."""
    inputs, template = run.about.inputs, typed_template(run, formula)
    is_plain = all(isinstance(each, GroupParameter) for each in template.parameters)
    if parent and is_plain and text(template.filled(template.values), inputs) == text(parent.tree, inputs):
        return parent
    all_rows = _knows_all_rows(run, parent, [each.value for each in constants_of(template.tree).values()])
    found = fit_typed(template, _rows(run, all_rows), run.about.settings, {})
    change = "Typed"
    if group_parameters(found.tree):
        change += f", with {listed(template.names)} for each group"
    elif template.names:
        values = zip(template.names, found.values, strict=True)
        change += ", with " + ", ".join(f"{name} = {short_number(value)}" for name, value in values)
    return _stored(run, with_kinds(found.tree, parent.tree if parent else None), parent, change, all_rows)


def typed_template(run: Run, formula: str) -> Template:
    """Of any text that the run prints or exports, in symbols or in the columns' own names."""
    about, symbols = run.about, run.symbols()
    # A fault of syntax is shown in the text as it was typed.
    known = (*about.inputs, *symbols.names, *about.source.all_columns)
    Template.typed(symbols.right_side(formula), known)
    # The search names the groups' parameters, and may not have known every column of the file.
    given = {each.name for model in run.summary().front for each in group_parameters(model.tree)}
    others = [name for name in about.source.all_columns if name not in given]
    template = template_for(symbols.spelt_out(formula), run.dataset, others)
    return replace(template, tree=log_odds(template.tree)) if about.classes else template


def refitted(run: Run, parent: Model, all_rows: bool = False) -> Model:
    """Every parameter is fitted again, from where it stands."""
    all_rows = has_seen_all_rows(parent) or (all_rows and bool(run.about.validation_rows))
    if not Template.of(parent.tree, len(run.about.inputs)).parameters:
        raise UserError("The formula has no free constant to fit.")
    change = "Refitted on all rows" if all_rows else "Refitted"
    return _stored(run, _refit(run, parent.tree, all_rows), parent, change, all_rows)


def with_constant_fixed(run: Run, parent: Model, place: int, value: float | None) -> Model:
    """None sets the constant free again. The free ones are refitted."""
    if value is not None and not math.isfinite(value):
        raise UserError(f"A constant must be a finite number, not {value}.")
    draft = with_constant(parent.tree, place, value)
    all_rows = has_seen_all_rows(parent) or (value is not None and _knows_all_rows(run, parent, [value]))
    before = short_number(constants_of(parent.tree)[place].value)
    change = f"Freed {before}" if value is None else f"Fixed {before} at {short_number(value, 10)}"
    return _stored(run, _refit(run, draft, all_rows), parent, change, all_rows)


def with_constant_own(run: Run, parent: Model, place: int, own: bool) -> Model:
    """A constant becomes each group's own, or one that all share. The free ones are refitted."""
    taken = {*run.about.source.all_columns, *run.about.inputs, *(each.name for each in run.symbols().all)}
    draft, all_rows = with_sharing(parent.tree, place, own, run.dataset, taken), has_seen_all_rows(parent)
    before = short_text(constants_of(parent.tree)[place], ())
    change = f"Gave each group its own {before}" if own else f"Shared {before} among the groups"
    return _stored(run, _refit(run, draft, all_rows), parent, change, all_rows)


def pruned(run: Run, parent: Model, path: Sequence[int]) -> Model:
    """Without the part at a path of operands from the root. The free constants are refitted."""
    all_rows, dataset = has_seen_all_rows(parent), run.dataset_for(parent)
    ways = prunings(parent.tree, tuple(path), dataset)
    drafts = [_refit(run, draft, all_rows) for draft in ways]
    errors = [scores_of(run, draft, all_rows).train_error for draft in drafts]
    draft = drafts[-1] if errors[-1] < _WORTH_A_CONSTANT * errors[0] else drafts[0]
    part = short_text(part_at(parent.tree, path), run.about.inputs)
    return _stored(run, draft, parent, f"Pruned {part}", all_rows)


def scores_of(run: Run, tree: Tree, all_rows: bool) -> Scores:
    return Scorer(_rows(run, all_rows), run.about.settings).scores(tree)


def _rows(run: Run, all_rows: bool) -> Dataset:
    return run.dataset_whole if all_rows else run.dataset


def _refit(run: Run, tree: Tree, all_rows: bool) -> Tree:
    dataset = _rows(run, all_rows)
    template = Template.of(tree, len(dataset.inputs), held=exponents_of_negatives(tree, dataset))
    if any(isinstance(each, GroupParameter) for each in template.parameters):
        return refined_groups(template, dataset, run.about.settings.objective)
    problem, start = FitProblem.of(template, dataset, run.about.settings.objective), template.values
    if problem.cost(start) == np.inf:
        return fit(template, dataset, run.about.settings, start).tree
    domain = ruled_domain(dataset, run.about.settings)
    values = under_rules(template, problem, refined(problem, start), domain)
    # A gain in the last digits would only make a twin of the model.
    is_better = problem.cost(values) < (1 - 1e-9) * problem.cost(start)
    refit, was_broken = template.filled(values), bool(breach(tree, domain))
    return refit if (is_better if was_broken == bool(breach(refit, domain)) else was_broken) else tree


def _stored(run: Run, tree: Tree, parent: Model | None, change: str, all_rows: bool) -> Model:
    if parent and (tree, all_rows) == (parent.tree, has_seen_all_rows(parent)):
        return parent
    scores = scores_of(run, tree, all_rows)
    if scores.train_error == math.inf:
        raise UserError(why_undefined(tree, _rows(run, all_rows), run.about.settings.objective))
    return run.add_own(
        OwnModel("", tree, scores, Origin.TYPED, 0.0, parent.id if parent else None, change, all_rows)
    )


def _knows_all_rows(run: Run, parent: Model | None, numbers: Collection[float]) -> bool:
    """Whether typed numbers may stem from a fit on all rows: the parent's, or one they are pasted from."""
    if numbers and parent and has_seen_all_rows(parent):
        return True
    telling = {abs(value) for value in numbers if not is_simple(value)}
    return any(
        model.all_rows
        and not telling.isdisjoint(abs(each.value) for each in constants_of(model.tree).values())
        for model in own.listed(run.user, made_ever=True)
    )
