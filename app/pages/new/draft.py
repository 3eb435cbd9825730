"""The form as it was last left in this tab, so that it outlasts a reload and a visit to a run.

A draft holds each field's value by its id, and for a list of rows each part's values by the part's name.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, State, clientside_callback, dcc
from dash.development.base_component import Component

from srcore.problem.settings import Settings
from srcore.tables.recipe import Recipe
from srcore.tables.table import Reading

from ..preset import Preset
from . import data_panel, ids, knowledge_form, race_form, recipe_form, settings_form
from .choices import Choices

_ORIGIN = "draft-origin"
_PROPS = data_panel.PROPS | recipe_form.PROPS | knowledge_form.PROPS | settings_form.PROPS | race_form.PROPS
_LISTS = (recipe_form.DERIVED, recipe_form.RANGES, *knowledge_form.LISTS.values())


def opening(preset: Preset | None, remembered: Mapping[str, Any]) -> dict[str, Any]:
    """What was typed on a server with other options, or with other fields, gives way to this one's."""
    origin = hashlib.sha256(repr((preset, _PROPS)).encode()).hexdigest()
    if remembered.get(_ORIGIN) == origin:
        return {key: [] for rows in _LISTS for key in rows.keys} | dict(remembered)
    recipe, settings = (preset.recipe, preset.settings) if preset else (Recipe(), Settings())
    return {
        _ORIGIN: origin,
        ids.SOURCE: {"key": None, "name": preset.file.name} if preset else None,
        **data_panel.typed_for(preset.reading if preset else Reading()),
        **recipe_form.typed_for(recipe, Choices.of(recipe, settings)),
        **knowledge_form.typed_for(settings),
        **settings_form.typed_for(settings),
    }


def filled(page: Component, draft: Mapping[str, Any]) -> Component:
    for id, prop in _PROPS.items():
        if id in draft:
            field = page[id]
            setattr(field, prop, draft[id])
            if isinstance(field, dmc.Select | dmc.MultiSelect):
                _offer(field, draft[id])
    page.children.append(dcc.Store(id=_ORIGIN, data=draft[_ORIGIN]))
    return page


def _offer(field: Any, chosen: str | list[str] | None) -> None:
    """A list drops a value that is not among its options, and those may not have come yet."""
    known = [each["value"] if isinstance(each, dict) else each for each in field.data]
    field.data = [
        *field.data,
        *(each for each in ([chosen] if isinstance(chosen, str) else chosen or []) if each not in known),
    ]


clientside_callback(
    ClientsideFunction("draft", "remember"),
    *(Input(id, prop) for id, prop in _PROPS.items()),
    *(each for rows in _LISTS for each in rows.form(Input).values()),
    State(_ORIGIN, "data"),
    prevent_initial_call=True,
)
