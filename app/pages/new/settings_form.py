"""The form for a search's settings, made from the record's own labels, help and defaults."""

from collections.abc import Mapping
from dataclasses import Field, fields
from enum import StrEnum
from typing import Any, get_args

import dash_mantine_components as dmc
from dash import State
from dash.development.base_component import Component

from srcore.formulas.operators import OPERATORS
from srcore.search.settings import Settings, parse_costs

from . import ids
from .fields import HELP_BELOW, number_field, number_from

STATES = {
    entry.name: State(ids.setting(entry.name), "checked" if entry.type is bool else "value")
    for entry in fields(Settings)
}


def layout(settings: Settings, advanced: bool) -> list[Component]:
    entries = [entry for entry in fields(Settings) if entry.metadata["advanced"] == advanced]
    return [_field(entry, getattr(settings, entry.name)) for entry in entries]


def settings_from(typed: Mapping[str, Any]) -> Settings:
    return Settings.from_json({entry.name: _value(entry, typed[entry.name]) for entry in fields(Settings)})


def _field(entry: Field[Any], value: Any) -> Component:
    shared = {
        "id": ids.setting(entry.name),
        "label": entry.metadata["label"],
        "description": entry.metadata["help"],
    }
    if entry.name == "operators":
        chips = [dmc.Chip(operator.label, value=operator.name, size="xs") for operator in OPERATORS]
        group = dmc.ChipGroup(chips, id=shared.pop("id"), value=list(value), multiple=True)
        return dmc.InputWrapper(dmc.Group(group, gap=5, className="operators"), **shared, **HELP_BELOW)
    if entry.name == "costs":
        return dmc.TextInput(value=",".join(f"{name}={cost}" for name, cost in value), **shared, **HELP_BELOW)
    if entry.name == "seed_formulas":
        return dmc.Textarea(value="\n".join(value), autosize=True, spellCheck=False, **shared, **HELP_BELOW)
    if isinstance(value, bool):
        return dmc.Checkbox(checked=value, **shared)
    if isinstance(value, StrEnum):
        choices = list(map(str, type(value)))
        return dmc.Select(value=str(value), data=choices, allowDeselect=False, **shared, **HELP_BELOW)
    # What a blank field comes to, unless that is no limit or differs from run to run.
    once, again = (getattr(Settings().resolved(), entry.name) for _ in range(2))
    return number_field(value=value, placeholder=f"{once:.16g}" if once and once == again else "", **shared)


def _value(entry: Field[Any], typed: Any) -> Any:
    if entry.name == "operators":
        return tuple(typed)
    if entry.name == "costs":
        return parse_costs(typed or "")
    if entry.name == "seed_formulas":
        return (typed or "",)
    if isinstance(entry.default, bool | StrEnum):
        return typed
    number = number_from(typed, entry.metadata["label"], whole=int in (entry.type, *get_args(entry.type)))
    return entry.default if number is None else number
