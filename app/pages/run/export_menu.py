"""The Export menu. Each dialog keeps the model that was selected when it opened, as the search goes on."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, clientside_callback, dcc, html, set_props
from dash.development.base_component import Component

from . import export_formula, export_predictions, ids
from .tabs.classes import THRESHOLD

_FIGURES = "export-figures"
_DIALOGS = (export_formula.DIALOG, export_predictions.DIALOG, _FIGURES)
_FRONT, _REPORT, _REPORT_WITH_ROWS = "export-front", "export-report", "export-report-rows"


def layout() -> Component:
    items = [
        _item(f"open-{export_formula.DIALOG}", "Formula…", "Text, LaTeX, code, Excel, SQL"),
        _item(f"open-{export_predictions.DIALOG}", "Predictions…", "For each row of a file"),
        _item(f"open-{_FIGURES}", "Figures…", "SVG or PNG"),
        dmc.MenuDivider(),
        _item(_FRONT, "Front", "All its models, as CSV", refresh=True),
        _item(_REPORT, "Report", "One HTML file, without your rows", refresh=True),
        _item(
            _REPORT_WITH_ROWS, "Report with rows", "Also the fit's plots, which hold your rows", refresh=True
        ),
    ]
    menu = dmc.Menu(
        [dmc.MenuTarget(html.Button("Export", id="export", className="button")), dmc.MenuDropdown(items)],
        position="bottom-end",
        shadow="md",
    )
    figures = [
        html.P(
            "The figures on the page, as they stand. To save another, open its tab first.", className="hint"
        ),
        html.Div(id="export-figure-list"),
    ]
    return html.Div([menu, *model_dialogs(), _dialog(_FIGURES, figures)], className="export")


def model_dialogs() -> list[Component]:
    """They serve on any page."""
    return [_dialog(each.DIALOG, each.layout()) for each in (export_formula, export_predictions)]


def open_dialog(id: str, title: str, run_id: str, model_id: str) -> None:
    """From within a callback."""
    set_props(id, {"opened": True, "title": title})
    set_props(f"{id}-model", {"data": {"run": run_id, "model": model_id}})


def _item(id: str, label: str, hint: str, **more: Any) -> Component:
    return dmc.MenuItem([label, html.Span(hint, className="hint")], id=id, className="export-item", **more)


def _dialog(id: str, content: list[Component]) -> Component:
    """Its store holds the ids of the `run` and the `model`, and any `threshold` for classes."""
    close: Any = {"aria-label": "Close"}
    modal = dmc.Modal(
        content, id=id, size=780, className="export-dialog", keepMounted=True, closeButtonProps=close
    )
    return html.Div([modal, dcc.Store(id=f"{id}-model")], hidden=True)


for _id in _DIALOGS:
    clientside_callback(
        ClientsideFunction("exports", "open"),
        Output(_id, "opened"),
        Output(_id, "title"),
        Output(f"{_id}-model", "data"),
        Input(f"open-{_id}", "n_clicks"),
        State(_id, "id"),
        State(ids.SELECTED, "data"),
        State(ids.RUN, "data"),
        State(THRESHOLD, "value", allow_optional=True),
        prevent_initial_call=True,
    )
clientside_callback(
    ClientsideFunction("exports", "links"),
    Output(_FRONT, "href"),
    Output(_REPORT, "href"),
    Output(_REPORT_WITH_ROWS, "href"),
    Output("export", "disabled"),
    Input(ids.SELECTED, "data"),
    Input("export", "n_clicks"),
    State(ids.RUN, "data"),
    State(THRESHOLD, "value", allow_optional=True),
)
