"""The list of runs."""

import math
import time
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import dash_mantine_components as dmc
from dash import (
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
from srcore.runs.systems import again
from srcore.store.catalog import delete_run, has_run, list_runs, open_any
from srcore.store.digests import stamp
from srcore.store.listing import entries, matching
from srcore.store.packing import unpack
from srcore.store.run import Summary
from srcore.store.shrinking import shrink, spare_bytes
from srcore.store.system import runs_of
from srcore.tables.limits import MAX_BYTES
from srcore.tables.phrases import counted

from ..views.sizes import size_text
from . import uploads
from .ids import LAUNCH, PAGE
from .parts import question, rename_dialog
from .runs_table import changing_cells, table

_TICK, _LIST, _LISTED, _PROBLEM = "runs-tick", "runs", "runs-listed", "runs-problem"
_SUBJECT, _CHANGED, _AGAIN = "runs-subject", "runs-changed", "runs-again"
_RENAME, _NAME, _CONFIRM_RENAME = "rename-dialog", "new-name", "confirm-rename"
_DELETE, _WARNING, _CONFIRM_DELETE, _KEEP = "delete-dialog", "delete-warning", "confirm-delete", "keep-run"
_SHRINK, _LOSS, _CONFIRM_SHRINK, _LEAVE = "shrink-dialog", "shrink-warning", "confirm-shrink", "leave-run"
_TICKED, _COMPARE, _COMPARING, _UNTICK = "runs-ticked", "compare-runs", "runs-comparing", "untick-runs"
_IMPORT, _UPLOAD, _NEWS = "import-run", "runs-upload", "runs-news"
_FIND, _PAGES, _COUNT, _ASKED = "find-run", "runs-pages", "runs-count", "runs-asked"
_RUNS_A_PAGE = 25
_IMPORT_LABEL = "Import a run"
_REFRESH_MS = 2000


def layout(query: Mapping[str, str], ticked: list[str]) -> Component:
    number = query.get("page", "")
    page = max(int(number), 1) if number.isdecimal() and len(number) < 9 else 1
    aria: dict[str, Any] = {"aria-label": "Find a run"}
    find = dmc.TextInput(
        id=_FIND,
        value=query.get("find", ""),
        placeholder="Find a run",
        size="xs",
        w=150,
        debounce=250,
        **aria,
    )
    limits: dict[str, Any] = {
        "data-max-bytes": MAX_BYTES,
        "data-too-large": f"{uploads.TOO_LARGE} Import it with 'paretoscope unpack FILE'.",
    }
    head = [
        html.H1("Runs"),
        html.Span(id=_COUNT, className="hint"),
        html.Span(className="spacer"),
        html.Span(dcc.Link(id=_COMPARE, href="/library", className="button"), id=_COMPARING, hidden=True),
        html.Button("Untick", id=_UNTICK, className="button quiet", hidden=True),
        find,
        html.Button(_IMPORT_LABEL, id=_IMPORT, className="button", **limits),
    ]
    return html.Div(
        [
            html.Div(head, className="runs-head"),
            html.Div(id=_PROBLEM, className="notice error", role="alert"),
            html.Div(id=_NEWS, className="notice", role="status"),
            dmc.CheckboxGroup(html.Div(id=_LIST), id=_TICKED, value=list(filter(has_run, ticked))),
            dmc.Pagination(id=_PAGES, value=page, total=page, size="sm", hideWithOnePage=True, mt=12),
            rename_dialog(_RENAME, "run", _NAME, _CONFIRM_RENAME),
            question(_DELETE, "Delete", "run", _WARNING, _KEEP, _CONFIRM_DELETE),
            question(_SHRINK, "Shrink", "run", _LOSS, _LEAVE, _CONFIRM_SHRINK),
            dcc.Interval(id=_TICK, interval=_REFRESH_MS),
            *(dcc.Store(id=id) for id in (_LISTED, _SUBJECT, _CHANGED, _UPLOAD, _AGAIN, _ASKED)),
        ],
        className="page runs-page",
    )


clientside_callback(
    ClientsideFunction("runs", "compare"),
    Output(_COMPARE, "href"),
    Output(_COMPARE, "children"),
    Output(_COMPARING, "hidden"),
    Output(_UNTICK, "hidden"),
    Input(_TICKED, "value"),
)
clientside_callback(
    ClientsideFunction("runs", "address"),
    Input(_FIND, "value"),
    Input(_PAGES, "value"),
    prevent_initial_call=True,
)


@callback(
    Output(_LIST, "children"),
    Output(_LISTED, "data"),
    Output(_PAGES, "value"),
    Input(_TICK, "n_intervals"),
    Input(_CHANGED, "data"),
    Input(_FIND, "value"),
    Input(_PAGES, "value"),
    State(_LISTED, "data"),
    State(_TICKED, "value"),
    # Dash drops an answer when the next request overtakes it, so the clock waits for a slow one.
    running=[(Output(_TICK, "max_intervals"), 0, -1)],
)
def show_runs(_: int, __: Any, words: str, page: int, before: str | None, ticked: list[str]) -> Any:
    found = matching(everything := entries(), words)
    pages = max(math.ceil(len(found) / _RUNS_A_PAGE), 1)
    page = 1 if ctx.triggered_id == _FIND else min(page, pages)
    shown = found[(page - 1) * _RUNS_A_PAGE :][:_RUNS_A_PAGE]
    runs = list_runs(shown)
    live = {run.id: run for run in runs if isinstance(run, Summary) and run.state.live}
    rows = [(run.id, run.name, run.state.status) if isinstance(run, Summary) else run.id for run in runs]
    stamps = [stamp(each.folder) for each in shown if each.id not in live]
    listing = sha256(repr((len(everything), len(found), page, rows, stamps)).encode()).hexdigest()
    if listing == before:
        # Only the cells that change are replaced, so that the buttons keep their focus.
        for run in live.values():
            for id, content in changing_cells(run).items():
                set_props(id, {"children": content})
        return no_update, no_update, no_update
    count = f"{len(found):,} of " * bool(words.strip()) + counted(len(everything), "run")
    set_props(_COUNT, {"children": count if everything else None})
    set_props(_PAGES, {"total": pages})
    if (still := list(filter(has_run, ticked))) != ticked:
        set_props(_TICKED, {"value": still})
    nothing = html.P("No run has these words.", className="panel empty hint") if everything else _welcome()
    return table(runs) if runs else nothing, listing, page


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


@callback(
    Input(_AGAIN, "data"),
    prevent_initial_call=True,
    on_error=_report,
    running=[(Output(PAGE, "aria-busy"), "true", "false")],
)
def run_again(asked: dict[str, Any]) -> None:
    set_props(LAUNCH, {"data": again(open_any(asked["run"])).id})


@callback(Input(_ASKED, "data"), prevent_initial_call=True, on_error=_report)
def ask(asked: dict[str, Any]) -> None:
    action, run_id = asked["action"], asked["run"]
    set_props(_SUBJECT, {"data": run_id})
    if action == "rename":
        set_props(_NAME, {"value": open_any(run_id).summary().name})
        set_props(_RENAME, {"opened": True})
    elif action == "shrink":
        run = open_any(run_id)
        spare = sum(map(spare_bytes, runs_of(run)))
        warning = (
            f"This frees about {size_text(spare)} of {size_text(run.disk_bytes())}. "
            f"“{run.summary().name}” keeps its data, counts, models, pins and notes. Its single guesses and "
            "populations go for good: zooming will end at counts, and it would resume from its models."
        )
        set_props(_LOSS, {"children": warning})
        set_props(_SHRINK, {"opened": True})
    else:
        runs = list_runs(each for each in entries() if each.id == run_id)
        found = next((run for run in runs if isinstance(run, Summary)), None)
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
    open_any(run_id).rename(name)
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
        run = open_any(run_id)
        before = run.disk_bytes()
        for each in runs_of(run):
            shrink(each)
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
