"""The fields in which a paused or ended run gets other settings, or a formula to try."""

from collections.abc import Mapping
from dataclasses import fields
from enum import StrEnum
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, html
from dash.development.base_component import Component

from srcore.problem.applicable import changeable
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings, Strategy
from srcore.runs.setting_aside import SHAPING
from srcore.runs.steering import LIMITS

from ...views.knowledge import LISTED
from ..new.fields import HELP_BELOW
from ..new.settings_form import field_for, value_of

FORMULAS = "formulas"
STATES = [State({"change": ALL}, name) for name in ("id", "value", "checked")]

ABOUT_THE_FRONT = [Input({"change": name}, "value", allow_optional=True) for name in SHAPING]

_ENTRIES = {entry.name: entry for entry in fields(Settings)}
_TOLD_ELSEWHERE = set(LISTED) - {"symmetric", "domain", "unit"}
"""What I know adds and undoes these. A setting without a field keeps its value."""
_MAIN = ("operators", "loss", "complexity", "max_size", "max_height")
_FORMULAS_HELP = "One a line, such as a*exp(-b*x). Names that are not inputs are fitted."
_PARTS_HELP = "One a line, as the parts of the form, such as c = 0.5; f = exp(-x)."
_RESCORING = "With another error or complexity, the models so far are scored again before they compete."


def layout(settings: Settings, has_ended: bool) -> list[Component]:
    """An ended run is not offered its scheduler again: it goes on here unless the user names one."""
    left_out = ("seconds", "guesses") if has_ended else ("seconds", "scheduler")
    offered = (name for name in changeable(settings) if name not in (*left_out, *_TOLD_ELSEWHERE))
    names = [name for name in offered if _can_apply(name, settings)]
    if settings.strategy == Strategy.BOOSTING:
        return [_grid([_field(name, settings) for name in names])]
    formulas = dmc.Textarea(
        id={"change": FORMULAS},
        label="Hand it a formula",
        description=_PARTS_HELP if settings.form else _FORMULAS_HELP,
        autosize=True,
        spellCheck=False,
        className="wide",
        **HELP_BELOW,
    )
    main = [_field(name, settings) for name in _MAIN if name in names]
    main.insert(3, html.Div(_RESCORING, className="hint wide"))
    if settings.strategy != Strategy.RANDOM:
        main.insert(0, formulas)
    rest = sorted((name for name in names if name not in _MAIN), key=lambda name: name not in LIMITS)
    more = [html.Summary("More settings"), _grid([_field(name, settings) for name in rest])]
    return [_grid(main), html.Details(more, className="steer-more")]


def typed_in(ids: list[dict[str, str]], values: list[Any], ticks: list[bool | None]) -> dict[str, Any]:
    found = zip(ids, values, ticks, strict=True)
    return {id["change"]: value if tick is None else tick for id, value, tick in found}


def changes_from(typed: Mapping[str, Any], settings: Settings) -> tuple[dict[str, Any], list[str]]:
    """The settings that differ from what the fields began with, and the formulas."""
    changes = {}
    for name in typed.keys() & _ENTRIES.keys():
        value, before = value_of(_ENTRIES[name], typed[name]), _shown(name, settings)
        # A field shows 16 digits, and chips come in the order of the clicks.
        is_same = value == before or (isinstance(before, float) and value == float(f"{before:.16g}"))
        if not (is_same or (name == "operators" and set(value) == set(before))):
            changes[name] = value
    return changes, [typed.get(FORMULAS) or ""]


def _shown(name: str, settings: Settings) -> Any:
    return None if name == "scheduler" else getattr(settings, name)


def _can_apply(name: str, settings: Settings) -> bool:
    """The loss can be changed beside a setting that hangs on it. The strategy cannot."""
    only: StrEnum | None = _ENTRIES[name].metadata["only"]
    return only in (None, settings.strategy) or (isinstance(only, Loss) and not settings.classifies)


def _field(name: str, settings: Settings) -> Component:
    id: Any = {"change": name}
    field: Any = field_for(_ENTRIES[name], _shown(name, settings), id)
    if name == "loss":
        field.data = [str(loss) for loss in Loss if loss.classifies == settings.classifies]
    if name == "scheduler" and settings.scheduler:
        field.description = f"It last ran on {settings.scheduler}. Left empty, it goes on with this machine."
    return html.Div(field, className="wide" if name == "operators" else None)


def _grid(cells: list[Component]) -> Component:
    return html.Div(cells, className="steer-fields")
