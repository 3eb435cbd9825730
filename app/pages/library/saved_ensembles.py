"""The list of saved ensembles, and the page that reopens one."""

import time
from datetime import datetime
from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, set_props
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.store.damage import Unreadable
from srcore.store.saved_ensembles import (
    SavedEnsemble,
    delete_ensemble,
    list_ensembles,
    open_ensemble,
    rename_ensemble,
)

from ..parts import question, rename_dialog
from . import ensemble

_LIST, _PROBLEM, _SUBJECT, _CHANGED = (
    "ensembles",
    "ensembles-problem",
    "ensembles-subject",
    "ensembles-changed",
)
_RENAME, _NAME, _CONFIRM_RENAME = "ensemble-rename", "ensemble-new-name", "ensemble-confirm-rename"
_DELETE, _WARNING = "ensemble-delete", "ensemble-warning"
_CONFIRM_DELETE, _KEEP = "ensemble-confirm-delete", "ensemble-keep"


def layout(id: str) -> Component:
    saved = open_ensemble(id)
    head = [html.H1(saved.name), html.Span(_origin(saved), className="hint")]
    return html.Div(
        [html.Div(head, className="ensembles-head"), ensemble.layout(saved)], className="library-page", key=id
    )


def listing() -> Component:
    return html.Div(
        [
            html.Div(html.H1("Ensembles"), className="ensembles-head"),
            html.Div(id=_PROBLEM, className="notice error", role="alert"),
            html.Div(id=_LIST),
            rename_dialog(_RENAME, "ensemble", _NAME, _CONFIRM_RENAME),
            question(_DELETE, "Delete", "ensemble", _WARNING, _KEEP, _CONFIRM_DELETE),
            *(dcc.Store(id=id) for id in (_SUBJECT, _CHANGED)),
        ],
        className="page ensembles-page",
    )


def _origin(saved: SavedEnsemble) -> str:
    day = f"{datetime.fromtimestamp(saved.about.created):%Y-%m-%d %H:%M}"
    return f"{saved.id} · {saved.about.explained} in {saved.about.source.file} · saved {day}"


def _report(error: Exception) -> None:
    if not isinstance(error, UserError):
        raise error
    set_props(_PROBLEM, {"children": str(error)})


def _changed() -> None:
    set_props(_PROBLEM, {"children": None})
    set_props(_CHANGED, {"data": time.time()})


@callback(Output(_LIST, "children"), Input(_CHANGED, "data"), on_error=_report)
def show_list(_: Any) -> Component:
    if rows := list(map(_row, list_ensembles())):
        return html.Div(rows, className="panel")
    text = "An ensemble predicts by the median of several good formulas, and shows where they disagree."
    link = dcc.Link("Make one in the library", href="/library?view=ensemble", className="button primary")
    return html.Div([html.H1("No saved ensembles yet"), html.P(text), link], className="panel empty")


def _row(saved: SavedEnsemble | Unreadable) -> Component:
    def button(action: str) -> Component:
        return html.Button(
            action, id={"saved-action": action, "ensemble": saved.id}, className="button quiet"
        )

    if isinstance(saved, Unreadable):
        about, actions = [html.B(saved.id), html.Div(saved.message, className="hint")], ["Delete"]
    else:
        hints = [html.Div(each, className="hint") for each in (_origin(saved), ensemble.scores(saved.model))]
        about, actions = [dcc.Link(saved.name, href=f"/ensembles/{saved.id}"), *hints], ["Rename", "Delete"]
    return html.Div([html.Div(about), html.Div(list(map(button, actions)))], className="saved-ensemble")


@callback(
    Input({"saved-action": ALL, "ensemble": ALL}, "n_clicks"), prevent_initial_call=True, on_error=_report
)
def ask(_: list[int | None]) -> None:
    # New buttons trigger this too, before anyone has clicked them.
    if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
        return
    id = ctx.triggered_id["ensemble"]
    name = next(
        (each.name for each in list_ensembles() if isinstance(each, SavedEnsemble) and each.id == id), id
    )
    set_props(_SUBJECT, {"data": id})
    if ctx.triggered_id["saved-action"] == "Rename":
        set_props(_NAME, {"value": name})
        set_props(_RENAME, {"opened": True})
    else:
        warning = f"“{name}” will be gone for good, with its copy of the data. Your runs and your file stay."
        set_props(_WARNING, {"children": warning})
        set_props(_DELETE, {"opened": True})


@callback(
    Input(_CONFIRM_RENAME, "n_clicks"),
    Input(_NAME, "n_submit"),
    State(_NAME, "value"),
    State(_SUBJECT, "data"),
    prevent_initial_call=True,
    on_error=_report,
)
def rename(_: int, __: int, name: str, id: str) -> None:
    set_props(_RENAME, {"opened": False})
    rename_ensemble(id, name)
    _changed()


@callback(
    Input(_CONFIRM_DELETE, "n_clicks"),
    Input(_KEEP, "n_clicks"),
    State(_SUBJECT, "data"),
    prevent_initial_call=True,
    on_error=_report,
)
def delete(confirmations: int | None, _: int, id: str) -> None:
    set_props(_DELETE, {"opened": False})
    if ctx.triggered_id == _CONFIRM_DELETE and confirmations:
        delete_ensemble(id)
        _changed()
