"""Whether a target is an amount or a class, and which class a search is for."""

import re
from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from srcore.tables import ranges
from srcore.tables.classes import Classes, class_codes, label_of, matching
from srcore.tables.features import is_text
from srcore.tables.phrases import counted, listed, named
from srcore.tables.recipe import Recipe, Task
from srcore.tables.roles import Roles, assign_roles
from srcore.tables.table import Kind, Table

MOST_CLASSES = 100
_FEWEST_ROWS = 4
"""In fewer, two values of a number say nothing of what it is."""
_YES = re.compile(r"y(es)?|t(rue)?|pos(itive)?|\+|present|on", re.IGNORECASE)
_NO = re.compile(
    r"no?|none|false|neg(ative)?|-|absent|off|ok|normal|healthy|control|no[nt]?[ _-].+", re.IGNORECASE
)


def agreed(table: Table, recipe: Recipe, settings: Settings) -> tuple[Recipe, Settings]:
    """A loss decides a task that was left open, and classes turn the default loss into log loss."""
    recipe = replace(recipe, per=settings.per)
    if settings.log_target or settings.loss not in (Loss.AUTO, Loss.SQUARED):
        return with_task_of(settings.loss, settings.log_target, recipe), settings
    classifies = task_of(assign_roles(table, recipe), recipe) is Task.CLASSIFICATION
    return recipe, replace(settings, loss=Loss.LOG) if classifies else settings


def with_task_of(loss: Loss, log_target: bool, recipe: Recipe) -> Recipe:
    """For a loss or a logarithm that the user asked for."""
    task = Task.CLASSIFICATION if loss.classifies else Task.REGRESSION
    if recipe.task is Task.CLASSIFICATION and log_target:
        raise UserError("Classes have no logarithm. Search on the target itself.")
    if recipe.task not in (None, task):
        fitting = [each for each in Loss if each.classifies == (recipe.task is Task.CLASSIFICATION)]
        raise UserError(f"The error '{loss}' is for {task}. For {recipe.task}, choose {', '.join(fitting)}.")
    return replace(recipe, task=task)


def task_of(roles: Roles, recipe: Recipe) -> Task:
    if recipe.task:
        return recipe.task
    if is_text(roles.target):
        return Task.CLASSIFICATION
    counts = class_counts(roles, recipe)
    two = len(counts) == 2 and (roles.target.kind is Kind.BOOLEAN or sum(counts.values()) >= _FEWEST_ROWS)
    return Task.CLASSIFICATION if two else Task.REGRESSION


def class_counts(roles: Roles, recipe: Recipe) -> dict[str, int]:
    """The rows of each of the target's values, within the recipe's ranges. Empty if the values are many."""
    values = class_codes(roles.target)
    kept = ~np.isnan(values)
    for span in recipe.ranges:
        if span.column in roles.table.names:
            kept &= ranges.rows_kept(span, roles.table.column(span.column))
    values = values[kept]
    if len(np.unique(values[: 10 * MOST_CLASSES])) > MOST_CLASSES:  # saves sorting a large column of amounts
        return {}
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > MOST_CLASSES:
        return {}
    return {label_of(roles.target, value): int(count) for value, count in zip(distinct, counts, strict=True)}


def classes_for(roles: Roles, recipe: Recipe) -> Classes | None:
    """None for a regression."""
    if task_of(roles, recipe) is Task.REGRESSION:
        return None
    name, counts = roles.target.name, class_counts(roles, recipe)
    labels = tuple(counts)
    if not labels:
        other = "" if is_text(roles.target) else ", or a regression"
        raise UserError(
            f"The target {name!r} has over {MOST_CLASSES} different values, too many for classes. "
            f"Choose another column{other}."
        )
    if len(labels) == 1:
        raise UserError(f"The target {name!r} is {labels[0]!r} in every row. Classes must be at least two.")
    if recipe.positive is None and len(labels) > 2:
        each = listed((f"{label!r} ({counted(rows, 'row')})" for label, rows in counts.items()), 12)
        raise UserError(
            f"The target {name!r} has {len(labels)} classes: {each}. "
            "Choose one to tell from the rest (--positive), or mend any that is a slip."
        )
    positive = matching(recipe.positive or usual_positive(roles, counts), labels)
    if positive is None:
        raise UserError(f"{name!r} has no class {recipe.positive!r}. Its classes are {named(labels, 12)}.")
    rest = tuple(label for label in labels if label != positive)
    return Classes(rest[0], positive) if len(rest) == 1 else Classes(f"not {positive}", positive, rest)


def usual_positive(roles: Roles, counts: dict[str, int]) -> str:
    """Of two, the larger number, the one that says yes, or else the rarer. Of more, the commonest."""
    labels = list(counts)
    if len(labels) > 2:
        return max(labels, key=counts.__getitem__)
    if not is_text(roles.target):
        return labels[-1]
    return min(reversed(labels), key=lambda it: (not _YES.fullmatch(it), bool(_NO.fullmatch(it)), counts[it]))
