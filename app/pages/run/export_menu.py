"""The Export menu's dialogs. Each keeps the model that was selected when it opened, as the search goes on."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html, set_props
from dash.development.base_component import Component

from . import export_formula, export_predictions


def figure_dialog() -> Component:
    hint = "The figures on the page, as they stand. To save another, open its tab first."
    return _dialog("export-figures", [html.P(hint, className="hint"), html.Div(id="export-figure-list")])


def model_dialogs() -> list[Component]:
    """They serve on any page."""
    return [_dialog(each.DIALOG, each.layout()) for each in (export_formula, export_predictions)]


def open_dialog(id: str, title: str, run_id: str, model_id: str) -> None:
    """From within a callback."""
    set_props(id, {"opened": True, "title": title})
    set_props(f"{id}-model", {"data": {"run": run_id, "model": model_id}})


def _dialog(id: str, content: list[Component]) -> Component:
    """Its store holds the ids of the `run` and the `model`, and any `threshold` for classes."""
    close: Any = {"aria-label": "Close"}
    modal = dmc.Modal(
        content, id=id, size=780, className="export-dialog", keepMounted=True, closeButtonProps=close
    )
    return html.Div([modal, dcc.Store(id=f"{id}-model")], hidden=True)
