"""Fitting a typed formula to a whole table, outside any run."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from srcore.errors import UserError
from srcore.expressions.printing import quoted
from srcore.expressions.tree import UNBOUNDED, Parameter, columns_used, evaluate, group_parameters, size
from srcore.fitting.in_units import CONVERTED, fit_typed
from srcore.fitting.solving import Fit, by_name
from srcore.fitting.template import Template
from srcore.fitting.typed import misspelt, template_for, without_target
from srcore.fitting.uncertainty import SEPARATED, Uncertainty, separates, uncertainty_at
from srcore.kernels.constraints import breach
from srcore.problem.dataset import Dataset
from srcore.problem.error_bars import weighted_for
from srcore.problem.giving_units import with_units
from srcore.problem.objective import Objective
from srcore.problem.preparation import prepare
from srcore.problem.rule_checks import with_rules_checked
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.scoring import suited
from srcore.problem.settings import Settings
from srcore.problem.tasks import agreed
from srcore.tables.classes import Classes
from srcore.tables.features import is_text
from srcore.tables.phrases import named
from srcore.tables.recipe import Derived, Recipe
from srcore.tables.roles import assign_roles
from srcore.tables.table import Kind, Table
from srcore.tables.validation import NOTHING_HELD_OUT


@dataclass(frozen=True, eq=False)
class TableFit:
    dataset: Dataset
    classes: Classes | None
    settings: Settings
    """With the defaults that follow from the target."""
    names: tuple[str, ...]
    fit: Fit
    uncertainty: Uncertainty
    rss: float
    """The weighted sum of squared residuals; of the logarithm if that was fitted, or of the probability."""
    error: float
    notes: tuple[str, ...]


def fit_table(
    table: Table,
    recipe: Recipe,
    settings: Settings,
    formula: str,
    start: Mapping[str, float],
    shared: Collection[str] = (),
) -> TableFit:
    """On all rows that have the columns that the formula uses. The target may be a formula of columns.

    Where there are groups, each has its own value of every parameter that is not `shared`.
    """
    if recipe.target is None and (lead := re.match(r"((?:`[^`]*`|[^`=])+)=", formula)):
        by_spelling = {quoted(name): name for name in table.names}
        recipe = replace(recipe, target=by_spelling.get(lead[1].strip(), lead[1].strip()))
    recipe = _with_target(table, replace(recipe, validation=0, per=settings.per))
    recipe, settings = agreed(table, replace(recipe, inputs=_inputs(table, recipe, formula)), settings)
    dataset, encoding = prepare(table, recipe, seed=0)
    settings = suited(settings, dataset)
    dataset = weighted_for(dataset, settings.objective)
    template = template_for(formula, dataset, table.names)
    if shared and not settings.per:
        raise UserError("Only groups can share a constant. Name their column (--per), or leave --shared out.")
    plain = by_name(template, {name: Parameter(1.0, name) for name in shared}, None)
    parameters = (one or own for one, own in zip(plain, template.parameters, strict=True))
    pairs = zip(parameters, by_name(template, settings.limits, UNBOUNDED), strict=True)
    template = replace(template, parameters=tuple(replace(each, bounds=bounds) for each, bounds in pairs))
    names = [*table.names, *(each.name.strip() for each in recipe.derived)]
    in_cells = {each.name: each.unit for each in table.columns}
    settings, unit_notes = with_units(settings, dataset, names, recipe.derived, in_cells)
    found = fit_typed(template, dataset, with_rules_checked(settings, dataset, encoding.features), start)
    if broken := breach(found.tree, ruled_domain(dataset, settings)):
        raise UserError(f"No constants were found with which the formula {broken.rule.rule.words}.")
    spread = uncertainty_at(found.problem, found.values, recipe.balance)
    predicted = evaluate(found.tree, dataset.x)
    with np.errstate(over="ignore"):
        unscaled = settings.objective if settings.classifies or settings.log_target else Objective()
        rss = float(np.sum(dataset.weights * unscaled.residuals(predicted, dataset.y) ** 2))
    notes = [note for note in (*table.notes, *dataset.notes) if note != NOTHING_HELD_OUT]
    notes += misspelt(template.names, table.names) + unit_notes
    notes += [CONVERTED] * (size(found.tree) > size(template.tree))
    gaps = np.abs(template.bounds - found.values).min(axis=0)
    scales = np.abs(found.values) + np.nan_to_num(spread.stderr, posinf=0)
    for name in compress(template.names, gaps <= 1e-6 * scales):
        notes.append(f"{name} stopped at its limit. The standard errors take no account of that.")
    for each in group_parameters(found.tree):
        if held := [dataset.groups[at] for at in np.flatnonzero(np.isin(each.values, each.bounds))]:
            notes.append(f"{each.name} stopped at its limit for {named(held, 12)}.")
    notes += ["A rule holds the constants back. The standard errors take no account of that."] * found.is_held
    if found.left_start:
        notes.append("The starting values lead to a worse fit than this one, which was found from others.")
    if settings.classifies and template.names and separates(predicted, dataset.y):
        notes.append(SEPARATED)
    score = settings.objective.error(predicted, dataset.y, dataset.weights)
    return TableFit(
        dataset, encoding.classes, settings, template.names, found, spread, rss, score, tuple(notes)
    )


def _with_target(table: Table, recipe: Recipe) -> Recipe:
    target = recipe.target
    if target is None or target in (*table.names, *(each.name for each in recipe.derived)):
        return recipe
    is_formula = any(sign in target for sign in "(+-*/^`")
    return replace(recipe, derived=(*recipe.derived, Derived(target, target))) if is_formula else recipe


def _inputs(table: Table, recipe: Recipe, formula: str) -> tuple[str, ...]:
    """The columns that the formula names, so that gaps in the others cost no rows."""
    roles = assign_roles(table, recipe)
    sources = {column.name: column for column in roles.table.columns}
    categories = [each for each in sources.values() if is_text(each) or each.name in recipe.categories]
    names = [*sources, *_made_names(formula, sources)]
    template = Template.typed(without_target(formula, roles.target.name), names)
    used: dict[str, None] = {}
    for name in (names[position] for position in columns_used(template.tree) if position < len(names)):
        column = sources.get(name) or sources[_source_of(name, sources)]
        if column.name == recipe.per:
            raise UserError(f"{recipe.per!r} tells the groups apart (--per), so the formula cannot use it.")
        if name == column.name and (column in categories or column.kind is Kind.DATE):
            made = prepare(table, replace(recipe, inputs=(name,)), seed=0)[0].inputs
            raise UserError(f"{name!r} does not hold amounts. Use what is made of it, such as `{made[0]}`.")
        if recipe.inputs is not None and column.name not in recipe.inputs:
            raise UserError(f"The formula uses {column.name!r}, which is not among the inputs.")
        used[column.name] = None
    if not used:
        raise UserError(f"The formula uses no column. The columns are {named(list(sources), 20)}.")
    return tuple(used)


def _made_names(formula: str, sources: Collection[str]) -> list[str]:
    """The names in backticks that look like a category's indicator or a date's elapsed time."""
    quoted = (name.replace("``", "`") for name in re.findall(r"`((?:[^`]|``)*)`", formula))
    return [name for name in dict.fromkeys(quoted) if name not in sources and _source_of(name, sources)]


def _source_of(name: str, sources: Collection[str]) -> str:
    return max(
        (each for each in sources if name.startswith((f"{each} = ", f"{each} ("))), key=len, default=""
    )
