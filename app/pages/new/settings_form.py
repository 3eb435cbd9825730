"""The form for a search's settings, made from the record's own labels, help and defaults."""

from collections.abc import Collection, Mapping
from dataclasses import Field, fields
from enum import StrEnum
from typing import Any, get_args

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.expressions.operators import OPERATORS
from srcore.problem.applicable import applies, deciding_name
from srcore.problem.fields import as_list, listed_names
from srcore.problem.objective import ObjectiveSettings
from srcore.problem.settings import Budget, EngineSettings, SearchSpace, Settings, parse_costs

from . import ids
from .fields import HELP_BELOW, number_field, number_from

_PARTS = {"Error": ObjectiveSettings, "Formulas": SearchSpace, "Search": EngineSettings, "Limits": Budget}
_DRAWN_SEED = "drawn-seed"
"""Stands in for a blank seed. It is drawn with the form, so that the split in the preview is the run's."""
SEED_INPUTS = {"seed": Input(ids.setting("seed"), "value"), _DRAWN_SEED: Input(_DRAWN_SEED, "data")}
STATES = {
    entry.name: State(ids.setting(entry.name), "checked" if entry.type is bool else "value")
    for entry in fields(Settings)
} | {_DRAWN_SEED: State(_DRAWN_SEED, "data")}


def main_fields(settings: Settings) -> list[Component]:
    places = [_place(entry, settings) for entry in fields(Settings) if not entry.metadata["advanced"]]
    return [*places, dcc.Store(id=_DRAWN_SEED, data=Settings().resolved().seed)]


def advanced_sections(settings: Settings) -> list[Component]:
    sections: list[Component] = []
    for title, part in _PARTS.items():
        places = [_place(entry, settings) for entry in fields(part) if entry.metadata["advanced"]]
        sections += [html.H3(title), html.Div(places, className="form-grid")]
    return sections


def seed_from(typed: Mapping[str, Any]) -> int:
    seed = Settings.from_json({"seed": number_from(typed["seed"], "Seed", whole=True)}).seed
    return typed[_DRAWN_SEED] if seed is None else seed


def settings_from(typed: Mapping[str, Any], rivals: Collection[str] = ()) -> Settings:
    """A hidden field keeps its default, whatever was typed in it. `rivals` are further strategies."""
    shown = [
        entry
        for entry in fields(Settings)
        if (name := deciding_name(entry)) is None or entry.metadata["only"] in (typed[name], *rivals)
    ]
    values = {entry.name: value_of(entry, typed[entry.name]) for entry in shown}
    return Settings.from_json(values | {"seed": seed_from(typed)})


def _place(entry: Field[Any], settings: Settings) -> Component:
    field = field_for(entry, getattr(settings, entry.name), ids.setting(entry.name))
    if not (only := entry.metadata["only"]):
        return field
    needs: dict[str, Any] = {"data-needs": str(only)}
    return html.Div(field, id=ids.place(entry.name), hidden=not applies(entry, settings), **needs)


for _entry in fields(Settings):
    if _deciding := deciding_name(_entry):
        clientside_callback(
            ClientsideFunction("races", "isIdle"),
            Output(ids.place(_entry.name), "hidden"),
            Input(ids.setting(_deciding), "value"),
            Input(ids.RIVALS, "value"),
            State(ids.place(_entry.name), "data-needs"),
            prevent_initial_call=True,
        )


def field_for(entry: Field[Any], value: Any, id: str) -> Component:
    shared: dict[str, Any] = {
        "id": id,
        "label": entry.metadata["label"],
        "description": entry.metadata["help"],
    }
    if entry.name == "operators":
        chips = [dmc.Chip(operator.label, value=operator.name, size="xs") for operator in OPERATORS]
        group = dmc.ChipGroup(chips, id=shared.pop("id"), value=list(value), multiple=True)
        return dmc.InputWrapper(dmc.Group(group, gap=5, className="operators"), **shared, **HELP_BELOW)
    if entry.name == "costs":
        return dmc.TextInput(value=",".join(f"{name}={cost}" for name, cost in value), **shared, **HELP_BELOW)
    if entry.metadata["typed_as"]:
        shared["placeholder"] = entry.metadata["typed_as"]
    if entry.metadata["repeated"]:
        return dmc.Textarea(value="\n".join(value), autosize=True, spellCheck=False, **shared, **HELP_BELOW)
    if isinstance(entry.default, tuple):
        return dmc.TextInput(value=as_list(value), spellCheck=False, **shared, **HELP_BELOW)
    if _is_text(entry):
        return dmc.TextInput(value=value or "", spellCheck=False, **shared, **HELP_BELOW)
    if isinstance(value, bool):
        return dmc.Checkbox(checked=value, **shared)
    if isinstance(value, StrEnum):
        choices = list(map(str, type(value)))
        return dmc.Select(value=str(value), data=choices, allowDeselect=False, **shared, **HELP_BELOW)
    # What a blank field comes to, unless that is no limit or differs from run to run.
    once, again = (getattr(Settings().resolved(), entry.name) for _ in range(2))
    return number_field(value=value, placeholder=f"{once:.16g}" if once and once == again else "", **shared)


def _is_text(entry: Field[Any]) -> bool:
    return str in (entry.type, *get_args(entry.type))


def value_of(entry: Field[Any], typed: Any) -> Any:
    if entry.name == "operators":
        return tuple(typed)
    if entry.name == "costs":
        return parse_costs(typed or "")
    if isinstance(entry.default, tuple):
        return (typed or "",) if entry.metadata["repeated"] else listed_names(typed or "")
    if _is_text(entry):
        return (typed or "").strip() or entry.default
    if isinstance(entry.default, bool | StrEnum):
        return typed
    number = number_from(typed, entry.metadata["label"], whole=int in (entry.type, *get_args(entry.type)))
    return entry.default if number is None else number
