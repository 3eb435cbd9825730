"""What I know: the settings that are about the target and not about the engine, such as its shape.

A setting comes here by itself, unless it belongs to a part of the engine's or to the table of columns.
"""

from collections.abc import Mapping
from dataclasses import Field, fields
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, dcc, html
from dash.development.base_component import Component

from srcore.problem.left_out import RowSettings
from srcore.problem.settings import Settings
from srcore.units.columns import line_for

from . import ids, row_lists, settings_form
from .choices import IN_THE_TABLE
from .fields import HELP_BELOW, MANY_OPTIONS, column_and_text, column_options, folded_panel

INPUTS = "input-names"
"""A store with the names of the search's inputs."""
_ABOUT, _HINT = "shapes, limits and forms that the formula must have", "knowledge-hint"
_ELSEWHERE = {*(entry.name for entry in settings_form.ENTRIES), *IN_THE_TABLE}
_ENTRIES = [entry for entry in fields(Settings) if entry.name not in _ELSEWHERE]
_KNOWN = [entry for entry in _ENTRIES if entry not in fields(RowSettings)]
_PICKED = [entry for entry in _ENTRIES if isinstance(entry.default, tuple) and not entry.metadata["repeated"]]
LISTS = {
    entry.name: row_lists.RowList(
        entry.name,
        entry.metadata["label"],
        "Add an input",
        entry.metadata["help"],
        {"column": row_lists.column(), "text": row_lists.text(pattern.removeprefix("COLUMN="))},
    )
    for entry in _ENTRIES
    if entry.metadata["repeated"] and (pattern := entry.metadata["typed_as"] or "").startswith("COLUMN=")
}
_SINGLE = [entry for entry in _ENTRIES if entry.name not in LISTS]
PROPS = settings_form.props_of(_SINGLE)


def form(dependency: type) -> dict[str, Any]:
    listed = {key: each for rows in LISTS.values() for key, each in rows.form(dependency).items()}
    return {id: dependency(id, prop) for id, prop in PROPS.items()} | listed


def typed_for(settings: Settings) -> dict[str, Any]:
    typed = {(id := ids.setting(each.name)): getattr(_field(each, settings), PROPS[id]) for each in _SINGLE}
    for name, rows in LISTS.items():
        typed |= rows.typed(list(map(column_and_text, getattr(settings, name))))
    return typed


def blanks() -> dict[str, dict[str, Any]]:
    """By id, the properties that clear every single field that can name a column."""
    typed = typed_for(Settings())
    return {id: {prop: typed[id]} for id, prop in PROPS.items()} | {
        ids.setting("seed_formulas"): {"value": ""}
    }


def values_from(typed: Mapping[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {
        name: tuple(line_for(column, text) for column, text in rows.rows_in(typed) if column and text.strip())
        for name, rows in LISTS.items()
    }
    for entry in _SINGLE:
        value = typed[ids.setting(entry.name)]
        values[entry.name] = tuple(value or ()) if entry in _PICKED else settings_form.value_of(entry, value)
    return values


def layout(typed: Mapping[str, Any]) -> Component:
    body: list[Component] = [dcc.Store(id=INPUTS, data=[])]
    for part in settings_form.parts_of(_KNOWN):
        part.sort(key=lambda entry: entry.name in LISTS)  # a list takes the whole width
        cells = [
            LISTS[each.name].layout(typed) if each.name in LISTS else _field(each, Settings())
            for each in part
        ]
        body.append(html.Div(cells, className="form-grid"))
    return folded_panel("knowledge", "What I know", _ABOUT, body, bool(_said(typed)))


def row_fields() -> list[Component]:
    """They are kept like the rest, but stand with the recipe's choices about rows."""
    return [_field(entry, Settings()) for entry in fields(RowSettings)]


def _field(entry: Field[Any], settings: Settings) -> Component:
    value, id = getattr(settings, entry.name), ids.setting(entry.name)
    if entry not in _PICKED:
        return settings_form.field_for(entry, value, id)
    words = {"label": entry.metadata["label"], "description": entry.metadata["help"]}
    return dmc.MultiSelect(id=id, value=list(value), data=list(value), **words, **MANY_OPTIONS, **HELP_BELOW)


def _said(typed: Mapping[str, Any]) -> list[str]:
    """The labels of the settings that are filled in."""
    blank = typed_for(Settings())
    keys = {
        each.name: LISTS[each.name].keys[0] if each.name in LISTS else ids.setting(each.name)
        for each in _ENTRIES
    }
    return [each.metadata["label"] for each in _KNOWN if typed[keys[each.name]] != blank[keys[each.name]]]


@callback(
    output={
        "picked": [Output(ids.setting(each.name), "data") for each in _PICKED],
        "listed": [Output(ids.part(rows.keys[0], ALL), "data") for rows in LISTS.values()],
        "hint": Output(_HINT, "children"),
    },
    inputs={"inputs": Input(INPUTS, "data"), "typed": form(Input)},
)
def offer_inputs(inputs: list[str], typed: dict[str, Any]) -> dict[str, Any]:
    return {
        "picked": [column_options(inputs, typed[ids.setting(each.name)]) for each in _PICKED],
        "listed": [[column_options(inputs, each) for each in typed[rows.keys[0]]] for rows in LISTS.values()],
        "hint": ", ".join(_said(typed)) or _ABOUT,
    }
