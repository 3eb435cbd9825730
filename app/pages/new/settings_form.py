"""The form for the engine's settings, made from the record's own labels, help and defaults."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import Field, fields, is_dataclass
from enum import StrEnum
from typing import Any, get_args

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.expressions.operators import OPERATORS
from srcore.problem.applicable import applies, deciding_name
from srcore.problem.fields import as_list, listed_names, names_in
from srcore.problem.losses import Loss
from srcore.problem.objective import ObjectiveSettings
from srcore.problem.settings import (
    DEFAULT_SECONDS,
    Budget,
    EngineSettings,
    SearchSpace,
    Settings,
    parse_costs,
)

from . import ids
from .choices import IN_THE_TABLE
from .fields import HELP_BELOW, folded_panel, number_field, number_from

_PARTS = {"Error": ObjectiveSettings, "Formulas": SearchSpace, "Search": EngineSettings, "Limits": Budget}
_DRAWN_SEED = "drawn-seed"
"""Stands in for a blank seed. It is drawn with the form, so that the split in the preview is the run's."""
SEED_INPUTS = {"seed": Input(ids.setting("seed"), "value"), _DRAWN_SEED: Input(_DRAWN_SEED, "data")}
_OPERATORS = "operators-hint"
_ABOUT = "the error, the size of formulas, the strategy and when to stop"
ENTRIES = [each for part in _PARTS.values() for each in fields(part) if each.name not in IN_THE_TABLE]


def props_of(entries: Iterable[Field[Any]]) -> dict[str, str]:
    """By id, the property that holds each setting."""
    return {ids.setting(entry.name): "checked" if entry.type is bool else "value" for entry in entries}


def parts_of(entries: Collection[Field[Any]]) -> list[list[Field[Any]]]:
    """Grouped by the part of `Settings` that declares them."""
    parts: dict[type, list[Field[Any]]] = {}
    for entry in entries:
        owners = (part for part in Settings.__mro__ if is_dataclass(part) and entry.name in names_in(part))
        parts.setdefault(list(owners)[-1], []).append(entry)
    return list(parts.values())


PROPS = props_of(ENTRIES)
STATES = {entry.name: State(id := ids.setting(entry.name), PROPS[id]) for entry in ENTRIES} | {
    _DRAWN_SEED: State(_DRAWN_SEED, "data")
}


def typed_for(settings: Settings) -> dict[str, Any]:
    shown = html.Div(
        [field_for(each, getattr(settings, each.name), ids.setting(each.name)) for each in ENTRIES]
    )
    return {id: getattr(shown[id], prop) for id, prop in PROPS.items()}


def main_fields(typed: Mapping[str, Any]) -> list[Component]:
    places = {entry.name: _place(entry) for entry in ENTRIES if not entry.metadata["advanced"]}
    seconds: Any = places["seconds"]
    seconds.placeholder = _usual_seconds(typed[ids.setting("guesses")])
    summary = html.Summary(["Operators", html.Span(id=_OPERATORS, className="hint")])
    operators = html.Details([summary, places.pop("operators")], className="operator-fields")
    return [*places.values(), operators, dcc.Store(id=_DRAWN_SEED, data=Settings().resolved().seed)]


def advanced_panel() -> Component:
    sections: list[Component] = []
    for title, part in _PARTS.items():
        places = [_place(entry) for entry in fields(part) if entry in ENTRIES and entry.metadata["advanced"]]
        sections += [html.H3(title), html.Div(places, className="form-grid")]
    return folded_panel("advanced", "How to search", _ABOUT, sections, False)


def _usual_seconds(guesses: str | None) -> str:
    return "no limit" if (guesses or "").strip() else f"{DEFAULT_SECONDS:g}"


@callback(
    output=[
        Output("advanced-hint", "children"),
        Output(_OPERATORS, "children"),
        Output(ids.setting("seconds"), "placeholder"),
    ],
    inputs={"typed": {id: Input(id, prop) for id, prop in PROPS.items()}},
)
def describe(typed: dict[str, Any]) -> tuple[str, str, str]:
    """The fields are folded away, and may hold what was typed for an earlier search."""
    usual = typed_for(Settings(loss=Loss.LOG if typed[ids.setting("loss")] == Loss.LOG else Settings.loss))
    changed = [
        entry.metadata["label"]
        for entry in ENTRIES
        if entry.metadata["advanced"] and typed[id := ids.setting(entry.name)] != usual[id]
    ]
    operators = " ".join(each.label for each in OPERATORS if each.name in typed[ids.setting("operators")])
    hint = f"changed: {', '.join(changed)}" if changed else _ABOUT
    return hint, operators, _usual_seconds(typed[ids.setting("guesses")])


def seed_from(typed: Mapping[str, Any]) -> int:
    seed = Settings.from_json({"seed": number_from(typed["seed"], "Seed", whole=True)}).seed
    return typed[_DRAWN_SEED] if seed is None else seed


def settings_from(typed: Mapping[str, Any], others: Mapping[str, Any], rivals: Collection[str]) -> Settings:
    """A hidden field keeps its default, whatever was typed in it. `others` are the values of the rest."""
    shown = [
        entry
        for entry in ENTRIES
        if (name := deciding_name(entry)) is None or entry.metadata["only"] in (typed[name], *rivals)
    ]
    values = {entry.name: value_of(entry, typed[entry.name]) for entry in shown}
    return Settings.from_json({**values, **others, "seed": seed_from(typed)})


def _place(entry: Field[Any]) -> Component:
    settings = Settings()
    field = field_for(entry, getattr(settings, entry.name), ids.setting(entry.name))
    if not (only := entry.metadata["only"]):
        return field
    needs: dict[str, Any] = {"data-needs": str(only)}
    return html.Div(field, id=ids.place(entry.name), hidden=not applies(entry, settings), **needs)


for _entry in ENTRIES:
    if _deciding := deciding_name(_entry):
        clientside_callback(
            ClientsideFunction("races", "isIdle"),
            Output(ids.place(_entry.name), "hidden"),
            Input(ids.setting(_deciding), "value"),
            Input(ids.RIVALS, "value"),
            State(ids.place(_entry.name), "data-needs"),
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
    if len(entry.metadata["typed_as"] or "") > 1:  # a lone letter shows no pattern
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
