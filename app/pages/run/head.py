"""The head of a run's page: its name, state and notes. It is the only part that polls."""

from collections.abc import Sequence
from typing import Any

from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
    set_props,
)
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.runs.creation import create_again
from srcore.store.about import About
from srcore.store.catalog import open_run
from srcore.store.run import Summary
from srcore.store.state import Status

from ... import ids as shell_ids
from .. import wording
from . import ids
from .reading import leave_as_it_is

_REFRESH_MS = 750
"""Between one refresh and the start of the next."""
_FIRST_REFRESH_MS = 350
"""Until the first guesses are in."""
_NO_ANSWER = (
    "paretoscope is not answering, so this page may be out of date. If it has quit, start it again "
    "and open the address that it prints. The run is kept."
)


def layout(summary: Summary, notes: Sequence[str]) -> list[Component]:
    bar = html.Div(
        [
            html.H1(summary.name, title=summary.name),
            html.Span(f"from {summary.about.source.file}", className="hint file"),
            html.Span(id=ids.STATUS, className="badge"),
            html.Span(id=ids.PROGRESS, className="hint progress"),
            html.Span(className="spacer"),
            _details(summary.id, summary.about),
            html.Button("Run again", id=ids.AGAIN, className="button", hidden=True),
            html.Button("Stop", id=ids.STOP, className="button", hidden=True),
        ],
        className="run-head",
    )
    return [
        dcc.Interval(id=ids.TICK, disabled=True),
        dcc.Store(id=ids.PULSE),
        dcc.Store(id=ids.ANSWERED),
        bar,
        html.Div(id=ids.MESSAGE, className="notice error", role="alert"),
        html.Div(_NO_ANSWER, id=ids.NO_ANSWER, className="notice error", role="alert", hidden=True),
        html.Ul([html.Li(note) for note in notes], id="run-notes", className="notice notes", tabIndex=0),
    ]


def _details(run_id: str, about: About) -> Component:
    facts = {
        "Run": run_id,
        "Target": about.target,
        "Inputs": ", ".join(about.inputs),
        "Rows": f"{about.train_rows:,} for training, {about.validation_rows:,} for validation",
    }
    facts |= wording.settings(about.settings)
    text = "\n".join(f"{label}: {value}" for label, value in facts.items())
    summary = html.Summary("Settings", className="button quiet")
    return html.Details([summary, html.Div(text, className="panel")], className="run-details")


@callback(
    output={
        "answered": Output(ids.ANSWERED, "data"),
        "pulse": Output(ids.PULSE, "data"),
        "picks": Output(ids.PICKS, "data"),
        "progress": Output(ids.PROGRESS, "children"),
        "status": Output(ids.STATUS, "children"),
    },
    inputs=[
        Input(ids.TICK, "n_intervals"),
        State(ids.RUN, "data"),
        State(ids.PULSE, "data"),
        State(ids.PICKS, "data"),
    ],
)
def poll(
    tick: int, run_id: str, seen: dict[str, Any] | None, seen_picks: dict[str, str] | None
) -> dict[str, Any]:
    try:
        summary = open_run(run_id).summary()
    except UserError as error:
        set_props(ids.MESSAGE, {"children": str(error)})
        set_props(ids.TICK, {"disabled": True})
        set_props(ids.STOP, {"hidden": True})
        return {"answered": tick, "pulse": no_update, "picks": no_update, "progress": "", "status": ""}
    state = summary.state
    stage = [state.status, state.phase, state.rounds > 0]
    if seen is None or seen["stage"] != stage:
        _show_stage(summary)
    pulse = {"stage": stage, "rounds": state.rounds}
    picks = {"elbow": state.elbow, "recommended": state.recommended}
    ending = state.message.removesuffix(".") if state.status == Status.FINISHED else ""
    return {
        "answered": tick,
        "pulse": no_update if pulse == seen else pulse,
        "picks": no_update if picks == seen_picks else picks,
        "progress": " · ".join(filter(None, [wording.progress(summary), ending[:1].lower() + ending[1:]])),
        "status": wording.status(summary),
    }


def _show_stage(summary: Summary) -> None:
    state = summary.state
    live = state.status in (Status.RUNNING, Status.PAUSED)
    broken = state.status in (Status.FAILED, Status.INTERRUPTED)
    set_props(
        ids.TICK, {"disabled": not live, "interval": _REFRESH_MS if state.rounds else _FIRST_REFRESH_MS}
    )
    set_props(ids.STATUS, {"className": f"badge {state.status}"})
    set_props(ids.MESSAGE, {"children": state.message if broken else None})
    set_props(ids.STOP, {"hidden": not live})
    set_props(ids.AGAIN, {"hidden": live})
    set_props(ids.MODEL_EMPTY, {"children": None if summary.front else wording.why_empty(summary)})


clientside_callback(
    ClientsideFunction("run", "isAnswering"),
    Output(ids.NO_ANSWER, "hidden"),
    Input(ids.TICK, "n_intervals"),
    Input(ids.ANSWERED, "data"),
    State(ids.NO_ANSWER, "hidden"),
    prevent_initial_call=True,
)


@callback(
    Output(ids.STOP, "disabled"),
    Input(ids.STOP, "n_clicks"),
    State(ids.RUN, "data"),
    prevent_initial_call=True,
    on_error=leave_as_it_is,
)
def stop(_: int, run_id: str) -> bool:
    open_run(run_id).request_stop()
    return True


@callback(
    Output(ids.AGAIN, "disabled"),
    Input(ids.AGAIN, "n_clicks"),
    State(ids.RUN, "data"),
    prevent_initial_call=True,
    running=[(Output(ids.AGAIN, "disabled"), True, False)],
)
def run_again(_: int, run_id: str) -> bool:
    try:
        set_props(shell_ids.LAUNCH, {"data": create_again(open_run(run_id)).id})
    except UserError as error:
        set_props(ids.MESSAGE, {"children": str(error)})
    return False
