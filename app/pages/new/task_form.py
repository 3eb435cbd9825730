"""The choice between an amount and classes, and of the class to search for."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, html
from dash.development.base_component import Component

from srcore.problem.losses import Loss
from srcore.problem.tasks import class_counts, task_of, usual_positive
from srcore.tables.classes import matching
from srcore.tables.features import is_text
from srcore.tables.phrases import counted
from srcore.tables.recipe import Recipe, Task
from srcore.tables.roles import Roles

from . import ids
from .fields import HELP_BELOW, options

TASK = "task"
POSITIVE = "positive"
LOSS = ids.setting("loss")
OUTPUTS = {
    "no_task": Output("task-field", "hidden"),
    "no_positive": Output("positive-field", "hidden"),
    "labels": Output(POSITIVE, "data"),
    "losses": Output(LOSS, "data"),
    "loss": Output(LOSS, "value"),
}
_MOST_VALUES = 12
"""A column of numbers with more is not offered as classes."""


def layout() -> list[Component]:
    aria: dict[str, Any] = {"aria-label": "Task"}
    task = dmc.SegmentedControl(
        id=TASK,
        data=options({each: each.capitalize() for each in Task}),
        size="xs",
        fullWidth=True,
        transitionDuration=0,
        **aria,
    )
    positive = dmc.Select(
        id=POSITIVE,
        label="Positive class",
        data=[],
        description="The class to tell from the rest.",
        allowDeselect=False,
        **HELP_BELOW,
    )
    return [
        html.Div(task, id="task-field", hidden=True),
        html.Div(positive, id="positive-field", hidden=True),
    ]


def settled(roles: Roles, recipe: Recipe, loss: str) -> tuple[Task | None, str | None, dict[str, Any]]:
    """The task and the positive class for the form to hold, and what to give `OUTPUTS`."""
    counts, task = class_counts(roles, recipe), task_of(roles, recipe)
    classifies, positive = task is Task.CLASSIFICATION, None
    is_open = not is_text(roles.target) and (classifies or 1 < len(counts) <= _MOST_VALUES)
    if classifies and counts:
        positive = matching(recipe.positive or "", tuple(counts)) or usual_positive(roles, counts)
    losses = [str(each) for each in Loss if each.classifies == classifies]
    shown = {
        "no_task": not is_open,
        "no_positive": positive is None,
        "labels": options({label: f"{label} ({counted(rows, 'row')})" for label, rows in counts.items()}),
        "losses": losses,
        "loss": loss if loss in losses else losses[0],
    }
    return task if is_open else None, positive, shown
