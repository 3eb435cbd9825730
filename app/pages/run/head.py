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
    set_props,
)
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.runs.creation import create_again
from srcore.store.about import About
from srcore.store.catalog import open_run
from srcore.store.run import Summary
from srcore.store.state import Status

from ...views import wording
from .. import ids as shell_ids
from . import ids, outlook, race_menu, selection, steering

_REFRESH_MS = 750
"""Between one refresh and the start of the next."""
_FIRST_REFRESH_MS = 350
"""Until the first guesses are in."""
_NO_ANSWER = (
    "paretoscope is not answering, so this page may be out of date. If it has quit, start it again "
    "and open the address that it prints. The run is kept."
)


def layout(summary: Summary, notes: Sequence[str]) -> list[Component]:
    settings = [
        html.Summary("Settings", className="button quiet"),
        html.Div(id=ids.SETTINGS, className="panel"),
    ]
    controls = [
        *outlook.layout(),
        html.Details(settings, className="run-details"),
        race_menu.layout(),
        html.Button("Run again", id=ids.AGAIN, className="button", hidden=True),
        *steering.buttons(),
    ]
    bar = html.Div(
        [
            html.H1(summary.name, title=summary.name),
            html.Span(f"from {summary.about.source.file}", className="hint file"),
            html.Span(id=ids.STATUS, className="badge"),
            html.Span(id=ids.PROGRESS, className="hint progress"),
            html.Span(className="spacer"),
            html.Div(controls, className="run-controls"),
        ],
        className="run-head",
    )
    return [
        dcc.Interval(id=ids.TICK, disabled=True),
        dcc.Store(id=ids.PULSE, data=_pulse(summary)),
        dcc.Store(id=ids.ANSWERED),
        dcc.Store(id=ids.STEERED),
        steering.dialog(),
        bar,
        html.Div(id=ids.MESSAGE, className="notice error", role="alert"),
        html.Div(_NO_ANSWER, id=ids.NO_ANSWER, className="notice error", role="alert", hidden=True),
        html.Ul([html.Li(note) for note in notes], id="run-notes", className="notice notes", tabIndex=0),
    ]


def _facts(run_id: str, about: About) -> str:
    facts = {
        "Run": run_id,
        "File": about.source.file,
        "Target": about.target,
        "Inputs": ", ".join(about.inputs),
        "Rows": f"{about.train_rows:,} for training, {about.validation_rows:,} for validation",
    }
    facts |= wording.settings(about.settings)
    return "\n".join(f"{label}: {value}" for label, value in facts.items())


def _pulse(summary: Summary) -> dict[str, Any]:
    state = summary.state
    stage = [state.status, state.phase, state.rounds > 0, state.requests, summary.pausing, summary.stopping]
    return {"stage": [*stage, state.message], "rounds": state.rounds, "scored_from": state.scored_from}


# The pulse and the picks are no outputs, or on opening the page every panel would wait for this answer.
@callback(
    Output(ids.ANSWERED, "data"),
    Output(ids.PROGRESS, "children"),
    Output(ids.STATUS, "children"),
    Input(ids.TICK, "n_intervals"),
    Input(ids.STEERED, "data"),
    State(ids.RUN, "data"),
    State(ids.PULSE, "data"),
    State(ids.PICKS, "data"),
    State(ids.SELECTED, "data"),
    State(ids.ANSWERED, "data"),
)
def poll(
    tick: int,
    _: Any,
    run_id: str,
    seen: dict[str, Any],
    seen_picks: dict[str, str | None],
    selected: str | None,
    answered: dict[str, Any] | None,
) -> tuple[dict[str, Any], str, str]:
    try:
        summary = open_run(run_id).summary()
    except UserError as error:
        set_props(ids.MESSAGE, {"children": str(error)})
        set_props(ids.TICK, {"disabled": True})
        steering.show_buttons(None)
        return {"tick": tick, "title": "paretoscope"}, "", ""
    state, pulse, picks = summary.state, _pulse(summary), selection.picks(summary)
    is_new_stage = seen["stage"] != pulse["stage"]
    if is_new_stage or not answered:
        _show_stage(summary)
    # At first the panels are still drawing the round that the page came with. The next tick brings them on.
    if is_new_stage or answered or not state.live:
        if pulse != seen:
            set_props(ids.PULSE, {"data": pulse})
        if picks != seen_picks:
            set_props(ids.PICKS, {"data": picks})
        if seen["scored_from"] != state.scored_from and selected:
            set_props(ids.SELECTED, {"data": selected})  # the same model has other scores now
    ending = state.message.removesuffix(".") if state.status == Status.FINISHED else ""
    progress = " · ".join(filter(None, [wording.progress(summary), ending[:1].lower() + ending[1:]]))
    return {"tick": tick, "title": wording.tab_title(summary)}, progress, wording.status(summary)


def _show_stage(summary: Summary) -> None:
    state = summary.state
    # A live run has a message when it has refused a change.
    troubled = state.live or state.status in (Status.FAILED, Status.INTERRUPTED)
    set_props(
        ids.TICK, {"disabled": not state.live, "interval": _REFRESH_MS if state.rounds else _FIRST_REFRESH_MS}
    )
    set_props(ids.STATUS, {"className": f"badge {state.status}"})
    set_props(ids.MESSAGE, {"children": state.message if troubled and state.message else None})
    set_props(ids.AGAIN, {"hidden": state.live})
    set_props(ids.OUTLOOK, {"children": "Worth waiting?" if state.live else "Worth resuming?"})
    set_props(ids.SETTINGS, {"children": _facts(summary.id, summary.about)})
    set_props(ids.MODEL_EMPTY, {"children": None if summary.front else wording.why_empty(summary)})
    steering.show_buttons(summary)


clientside_callback(
    ClientsideFunction("run", "isAnswering"),
    Output(ids.NO_ANSWER, "hidden"),
    Input(ids.TICK, "n_intervals"),
    Input(ids.ANSWERED, "data"),
    State(ids.NO_ANSWER, "hidden"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("run", "resetTitle"), Input(shell_ids.URL, "pathname"), prevent_initial_call=True
)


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
