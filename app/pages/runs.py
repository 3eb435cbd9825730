"""The list of runs."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.formulas.printing import short_text
from srcore.runs.creation import create_again
from srcore.search.scoring import error_name
from srcore.store.catalog import Unreadable, delete_run, list_runs, open_run
from srcore.store.run import LONGEST_NAME, Summary
from srcore.store.state import Status

from ..ids import LAUNCH
from . import wording

_TICK, _LIST, _LISTED, _PROBLEM = "runs-tick", "runs", "runs-listed", "runs-problem"
_SUBJECT, _CHANGED = "runs-subject", "runs-changed"
_RENAME, _NAME, _CONFIRM_RENAME = "rename-dialog", "new-name", "confirm-rename"
_DELETE, _WARNING, _CONFIRM_DELETE, _KEEP = "delete-dialog", "delete-warning", "confirm-delete", "keep-run"
_REFRESH_MS = 2000
_FOCUSED: dict[str, Any] = {"data-autofocus": True}


def layout() -> Component:
    # Debounced, the field sends its text with the Enter key. Otherwise the last letters can come later.
    name = dmc.TextInput(
        id=_NAME, label="Name", debounce=True, inputProps={"maxLength": LONGEST_NAME}, **_FOCUSED
    )
    rename = html.Button("Rename", id=_CONFIRM_RENAME, className="button primary")
    choices = [
        html.Button("Keep it", id=_KEEP, className="button", **_FOCUSED),
        html.Button("Delete", id=_CONFIRM_DELETE, className="button danger"),
    ]
    return html.Div(
        [
            html.Div(id=_PROBLEM, className="notice error", role="alert"),
            html.Div(id=_LIST),
            dmc.Modal([name, html.Div(rename, className="choices")], id=_RENAME, title="Rename this run"),
            dmc.Modal(
                [html.P(id=_WARNING), html.Div(choices, className="choices")],
                id=_DELETE,
                title="Delete this run?",
            ),
            dcc.Interval(id=_TICK, interval=_REFRESH_MS),
            *(dcc.Store(id=id) for id in (_LISTED, _SUBJECT, _CHANGED)),
        ],
        className="page runs-page",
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
    listing = [[run.id, run.name, run.state.status] if isinstance(run, Summary) else [run.id] for run in runs]
    if listing != listed:
        return _table(runs) if runs else _welcome(), listing
    # Only the cells that change are replaced, so that the buttons keep their focus.
    for run in runs:
        if isinstance(run, Summary) and run.state.status == Status.RUNNING:
            set_props(f"state-{run.id}", {"children": _state(run)})
            set_props(f"best-{run.id}", {"children": _best(run)})
    return no_update, no_update


def _welcome() -> Component:
    text = (
        "Give paretoscope a table and name the column to explain. It searches for formulas, "
        "from the simplest to the most accurate, and you choose among them."
    )
    start = dcc.Link("Start with your own table or an example", href="/new", className="button primary")
    return html.Div([html.H1("No runs yet"), html.P(text), start], className="panel empty")


def _table(runs: list[Summary | Unreadable]) -> list[Component]:
    heading = html.Div(
        [html.Span(text) for text in ("Run", "Status", "Recommended formula")], className="run-row heading"
    )
    return [html.H1("Runs"), html.Div([heading, *map(_row, runs)], className="panel")]


def _row(run: Summary | Unreadable) -> Component:
    cells: list[Component]
    if isinstance(run, Unreadable):
        actions = {"delete": "Delete"}
        cells = [
            html.Div(run.id),
            html.Div(html.Span("Unreadable", className="badge failed")),
            html.Div(run.message),
        ]
    else:
        actions = {"rename": "Rename", "again": "Run again", "delete": "Delete"}
        created = time.strftime("%d %b %Y, %H:%M", time.localtime(run.about.created))
        link = dcc.Link(run.name, href=f"/runs/{run.id}", className="run-name")
        details = f"{run.id} · {run.about.source.file} · {created}"
        cells = [
            html.Div([link, html.Div(details, className="hint run-details")]),
            html.Div(_state(run), id=f"state-{run.id}"),
            html.Div(_best(run), id=f"best-{run.id}"),
        ]
    buttons = [
        html.Button(label, id={"action": action, "run": run.id}, className=f"button quiet {action}")
        for action, label in actions.items()
    ]
    return html.Div([*cells, html.Div(buttons, className="actions")], className="run-row", key=run.id)


def _state(run: Summary) -> list[Component]:
    return [
        html.Span(wording.status(run), className=f"badge {run.state.status}"),
        html.Div(f"{wording.count(run.state.guesses)} guesses", className="hint"),
    ]


def _best(run: Summary) -> list[Component]:
    model = run.recommended
    if model is None:
        return [html.Div(run.state.message or "None yet", className="hint")]
    formula = f"{run.about.target} = {short_text(model.tree, run.about.inputs)}"
    rows, error = (
        ("training", model.train_error)
        if model.validation_error is None
        else ("validation", model.validation_error)
    )
    score = f"{rows} {error_name(run.about.settings)} {wording.error(error)} · complexity {model.complexity}"
    return [html.Div(formula, title=formula), html.Div(score, className="hint")]


def _report(error: Exception) -> None:
    if not isinstance(error, UserError):
        raise error
    set_props(_PROBLEM, {"children": str(error)})


@callback(Input({"action": ALL, "run": ALL}, "n_clicks"), prevent_initial_call=True, on_error=_report)
def act(_: list[int | None]) -> None:
    # New buttons trigger this too, before anyone has clicked them.
    if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
        return
    action, run_id = ctx.triggered_id["action"], ctx.triggered_id["run"]
    set_props(_SUBJECT, {"data": run_id})
    if action == "again":
        set_props(LAUNCH, {"data": create_again(open_run(run_id)).id})
    elif action == "rename":
        set_props(_NAME, {"value": open_run(run_id).summary().name})
        set_props(_RENAME, {"opened": True})
    else:
        name = next(
            (run.name for run in list_runs() if run.id == run_id and isinstance(run, Summary)), run_id
        )
        warning = (
            f"“{name}” will be gone for good, with its models and its copy of the data. Your file stays."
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
    set_props(_CHANGED, {"data": time.time()})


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
        set_props(_CHANGED, {"data": time.time()})
