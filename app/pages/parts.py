"""Components that several pages use."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from srcore.store.run import LONGEST_NAME

_FOCUSED: dict[str, Any] = {"data-autofocus": True}


def message_page(title: str, text: str) -> Component:
    link = dcc.Link("See all runs", href="/", className="button")
    return html.Div(html.Div([html.H1(title), html.P(text), link], className="panel empty"), className="page")


def rename_dialog(id: str, noun: str, field: str, yes: str) -> Component:
    # Debounced, the field sends its text with the Enter key. Otherwise the last letters can come later.
    name = dmc.TextInput(
        id=field, label="Name", debounce=True, inputProps={"maxLength": LONGEST_NAME}, **_FOCUSED
    )
    rename = html.Button("Rename", id=yes, className="button primary")
    return dmc.Modal([name, html.Div(rename, className="choices")], id=id, title=f"Rename this {noun}")


def question(id: str, verb: str, noun: str, warning: str, no: str, yes: str) -> Component:
    """Before something that cannot be undone. The last three are ids."""
    choices = [
        html.Button("Keep it", id=no, className="button", **_FOCUSED),
        html.Button(verb, id=yes, className="button danger"),
    ]
    body = [html.P(id=warning, className="warning-text"), html.Div(choices, className="choices")]
    return dmc.Modal(body, id=id, title=f"{verb} this {noun}?")
