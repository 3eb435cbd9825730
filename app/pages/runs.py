"""The list of runs."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import (
    ALL,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    no_update,
    set_props,
)
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.runs.creation import create_again
from srcore.store.catalog import delete_run, list_runs, open_run
from srcore.store.packing import unpack
from srcore.store.run import LONGEST_NAME, Summary
from srcore.store.shrinking import shrink, spare_bytes
from srcore.tables.limits import MAX_BYTES

from ..views.sizes import size_text
from . import uploads
from .ids import LAUNCH, PAGE
from .runs_table import changing_cells, table

_TICK, _LIST, _LISTED, _PROBLEM = "runs-tick", "runs", "runs-listed", "runs-problem"
_SUBJECT, _CHANGED, _AGAIN = "runs-subject", "runs-changed", "runs-again"
_RENAME, _NAME, _CONFIRM_RENAME = "rename-dialog", "new-name", "confirm-rename"
_DELETE, _WARNING, _CONFIRM_DELETE, _KEEP = "delete-dialog", "delete-warning", "confirm-delete", "keep-run"
_SHRINK, _LOSS, _CONFIRM_SHRINK, _LEAVE = "shrink-dialog", "shrink-warning", "confirm-shrink", "leave-run"
_TICKED, _COMPARE, _COMPARING = "runs-ticked", "compare-runs", "runs-comparing"
_IMPORT, _UPLOAD, _NEWS = "import-run", "runs-upload", "runs-news"
_IMPORT_LABEL = "Import a run"
_REFRESH_MS = 2000
_FOCUSED: dict[str, Any] = {"data-autofocus": True}


def layout() -> Component:
    # Debounced, the field sends its text with the Enter key. Otherwise the last letters can come later.
    name = dmc.TextInput(
        id=_NAME, label="Name", debounce=True, inputProps={"maxLength": LONGEST_NAME}, **_FOCUSED
    )
    rename = html.Button("Rename", id=_CONFIRM_RENAME, className="button primary")
    limits: dict[str, Any] = {
        "data-max-bytes": MAX_BYTES,
        "data-too-large": f"{uploads.TOO_LARGE} Import it with 'paretoscope unpack FILE'.",
    }
    head = [
        html.H1("Runs"),
        html.Span(className="spacer"),
        html.Span(dcc.Link(id=_COMPARE, href="/library", className="button"), id=_COMPARING, hidden=True),
        html.Button(_IMPORT_LABEL, id=_IMPORT, className="button", **limits),
    ]
    return html.Div(
        [
            html.Div(head, className="runs-head"),
            html.Div(id=_PROBLEM, className="notice error", role="alert"),
            html.Div(id=_NEWS, className="notice", role="status"),
            dmc.CheckboxGroup(html.Div(id=_LIST), id=_TICKED, value=[]),
            dmc.Modal([name, html.Div(rename, className="choices")], id=_RENAME, title="Rename this run"),
            _question(_DELETE, "Delete", _WARNING, _KEEP, _CONFIRM_DELETE),
            _question(_SHRINK, "Shrink", _LOSS, _LEAVE, _CONFIRM_SHRINK),
            dcc.Interval(id=_TICK, interval=_REFRESH_MS),
            *(dcc.Store(id=id) for id in (_LISTED, _SUBJECT, _CHANGED, _UPLOAD, _AGAIN)),
        ],
        className="page runs-page",
    )


def _question(id: str, verb: str, warning: str, no: str, yes: str) -> Component:
    choices = [
        html.Button("Keep it", id=no, className="button", **_FOCUSED),
        html.Button(verb, id=yes, className="button danger"),
    ]
    body = [html.P(id=warning, className="warning-text"), html.Div(choices, className="choices")]
    return dmc.Modal(body, id=id, title=f"{verb} this run?")


clientside_callback(
    ClientsideFunction("runs", "compare"),
    Output(_COMPARE, "href"),
    Output(_COMPARE, "children"),
    Output(_COMPARING, "hidden"),
    Input(_TICKED, "value"),
    Input(_LISTED, "data"),
    prevent_initial_call=True,
)


@callback(
    Output(_LIST, "children"),
    Output(_LISTED, "data"),
    Input(_TICK, "n_intervals"),
    Input(_CHANGED, "data"),
    State(_LISTED, "data"),
)
def show_runs(_: int, __: Any, listed: list[Any] | None) -> tuple[Any, Any]:
    runs = list_runs()
    listing = [
        [run.id, run.name, run.state.status, run.state.live or [run.state.rounds, run.disk_bytes // 10**6]]
        if isinstance(run, Summary)
        else [run.id]
        for run in runs
    ]
    if listing != listed or ctx.triggered_id == _CHANGED:
        return table(runs) if runs else _welcome(), listing
    # Only the cells that change are replaced, so that the buttons keep their focus.
    for run in runs:
        if isinstance(run, Summary) and run.state.live:
            for id, content in changing_cells(run).items():
                set_props(id, {"children": content})
    return no_update, no_update


def _welcome() -> Component:
    text = (
        "Give paretoscope a table and name the column to explain. It searches for formulas, "
        "from the simplest to the most accurate, and you choose among them."
    )
    start = dcc.Link("Start with your own table or an example", href="/new", className="button primary")
    return html.Div([html.H1("No runs yet"), html.P(text), start], className="panel empty")


def _report(error: Exception) -> None:
    if not isinstance(error, UserError):
        raise error
    set_props(_PROBLEM, {"children": str(error)})
    set_props(_NEWS, {"children": None})


def _changed(news: Any = None) -> None:
    set_props(_PROBLEM, {"children": None})
    set_props(_NEWS, {"children": news})
    set_props(_CHANGED, {"data": time.time()})


# Not part of `act`: the new run's own buttons would trigger that again, and Dash would drop the launch.
@callback(
    Input(_AGAIN, "data"),
    prevent_initial_call=True,
    on_error=_report,
    running=[(Output(PAGE, "aria-busy"), "true", "false")],
)
def run_again(asked: dict[str, Any]) -> None:
    set_props(LAUNCH, {"data": create_again(open_run(asked["run"])).id})


@callback(Input({"action": ALL, "run": ALL}, "n_clicks"), prevent_initial_call=True, on_error=_report)
def act(_: list[int | None]) -> None:
    # New buttons trigger this too, before anyone has clicked them.
    if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
        return
    action, run_id = ctx.triggered_id["action"], ctx.triggered_id["run"]
    set_props(_SUBJECT, {"data": run_id})
    if action == "rename":
        set_props(_NAME, {"value": open_run(run_id).summary().name})
        set_props(_RENAME, {"opened": True})
    elif action == "shrink":
        run = open_run(run_id)
        warning = (
            f"This frees about {size_text(spare_bytes(run))} of {size_text(run.disk_bytes())}. "
            f"“{run.summary().name}” keeps its data, counts, models, pins and notes. Its single guesses and "
            "populations go for good: zooming will end at counts, and it would resume from its models."
        )
        set_props(_LOSS, {"children": warning})
        set_props(_SHRINK, {"opened": True})
    else:
        found = next((run for run in list_runs() if run.id == run_id and isinstance(run, Summary)), None)
        fate = "stopped, and gone" if found and found.state.live else "gone"
        warning = (
            f"“{found.name if found else run_id}” will be {fate} for good, with its models and its copy of "
            "the data. Your file and your saved ensembles stay."
        )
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
def rename(_: int, __: int, name: str, run_id: str) -> None:
    set_props(_RENAME, {"opened": False})
    open_run(run_id).rename(name)
    _changed()


@callback(
    Input(_CONFIRM_DELETE, "n_clicks"),
    Input(_KEEP, "n_clicks"),
    State(_SUBJECT, "data"),
    prevent_initial_call=True,
    on_error=_report,
)
def delete(confirmations: int | None, _: int, run_id: str) -> None:
    set_props(_DELETE, {"opened": False})
    if ctx.triggered_id == _CONFIRM_DELETE and confirmations:
        delete_run(run_id)
        _changed()


@callback(
    Input(_CONFIRM_SHRINK, "n_clicks"),
    Input(_LEAVE, "n_clicks"),
    State(_SUBJECT, "data"),
    prevent_initial_call=True,
    on_error=_report,
    running=[(Output(_CONFIRM_SHRINK, "disabled"), True, False)],
)
def shrink_run(confirmations: int | None, _: int, run_id: str) -> None:
    set_props(_SHRINK, {"opened": False})
    if ctx.triggered_id == _CONFIRM_SHRINK and confirmations:
        run = open_run(run_id)
        before = run.disk_bytes()
        shrink(run)
        _changed(f"Shrank {run_id} from {size_text(before)} to {size_text(run.disk_bytes())}.")


@callback(Input(_UPLOAD, "data"), prevent_initial_call=True, on_error=_report)
def import_run(upload: dict[str, str]) -> None:
    set_props(_IMPORT, {"disabled": False, "children": _IMPORT_LABEL})
    path = uploads.path_of(upload["key"])
    try:
        run = unpack(path, upload["name"])
    finally:
        uploads.discard(upload["key"])
    news = [f"Imported {upload['name']} as ", dcc.Link(run.id, href=f"/runs/{run.id}"), "."]
    _changed(news)
