"""The library: the choice of runs, their joint front, and the sections under it."""

import math
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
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
from srcore.library.pooling import MOST_RUNS, runs_like
from srcore.store.catalog import open_run
from srcore.store.listing import Entry, with_fronts
from srcore.tables.headings import split_heading
from srcore.tables.phrases import counted

from . import again, compare, ensemble, front, ids, metavariables, reading, variables

_VIEWS = {"variables": "Variables", "ensemble": "Ensemble", "compare": "Compare"}
_USUAL_RUNS = 20
_POLL_MS = 2000
_MOST_OPTIONS = 200
_WANTS_RUNS, _SUBJECT = "library-wants-runs", "library-subject"
_PAGE, _TOKEN, _LIVE, _TICK = "library-page", "library-token", "library-live", "library-tick"
_STATUS, _NOTES, _PROBLEM = "library-status", "library-notes", "library-problem"
_POOLED, _SEARCHING, _UPDATE = "library-pooled", "library-searching", "library-update"
_ENSEMBLE, _COMPARE, _OPENED = "library-ensemble", "library-compare", "library-opened"


def layout(query: Mapping[str, str], memory: Mapping[str, Any]) -> Component:
    """`memory` has the user's ticks and names for each table."""
    listed = with_fronts()
    chosen = reading.named_in(query.get("runs", ""))
    if not listed and not chosen:
        return _no_runs()
    chosen = chosen or runs_like(listed, _USUAL_RUNS)
    own = [each for each in listed if each.id in chosen]
    ticks = memory.get(_subject(own, chosen), {})
    view = query["view"] if query.get("view") in _VIEWS else "variables"
    aria: dict[str, Any] = {"aria-label": "Runs in the library"}
    runs = dmc.MultiSelect(
        id=ids.RUNS,
        data=_options(own, chosen),
        value=chosen,
        placeholder="Add a run",
        nothingFoundMessage="No other run",
        maxValues=MOST_RUNS,
        searchable=True,
        clearable=True,
        hidePickedOptions=True,
        limit=_MOST_OPTIONS,
        comboboxProps={"keepMounted": False},
        **aria,
    )
    views: Any = [{"value": value, "label": label} for value, label in _VIEWS.items()]
    head = [
        html.H1("Library"),
        html.Div(runs, className="library-runs"),
        dmc.SegmentedControl(id=ids.VIEW, data=views, value=view, transitionDuration=0),
    ]
    searching = [html.Span(id=_SEARCHING), html.Button("Update", id=_UPDATE, className="button")]
    pooled = [
        front.layout(),
        html.Div(
            [variables.layout(ticks), metavariables.layout(ticks), again.layout()], className="view-variables"
        ),
        html.Div(id=_ENSEMBLE, className="view-ensemble"),
    ]
    pooling = [
        html.P("Pooling the models…", id=_STATUS, className="panel empty hint"),
        html.Div(id=_PROBLEM, className="notice error", role="alert"),
        html.Div(searching, className="notice searching"),
        html.Div(id=_NOTES, className="notice"),
        html.Div(pooled, id=_POOLED, className="pooled", hidden=True),
    ]
    return html.Div(
        [
            html.Div(head, className="library-head"),
            html.Div(pooling, className="view-pooling"),
            html.Div(id=_COMPARE, className="view-compare"),
            dcc.Store(id=_SUBJECT, data=_subject(own, chosen)),
            dcc.Store(id=ids.REGION, data=_region(query.get("region", ""))),
            dcc.Store(id=ids.MODEL, data=query.get("model")),
            *(dcc.Store(id=id) for id in (ids.POOL, _TOKEN, _LIVE, _OPENED, _WANTS_RUNS)),
            dcc.Interval(id=_TICK, interval=_POLL_MS, disabled=True),
        ],
        id=_PAGE,
        className=f"library-page {view}-view",
        key=secrets.token_hex(8),
    )


def _no_runs() -> Component:
    text = "A library pools the models of several runs on one table, and shows what keeps turning up in them."
    link = dcc.Link("New search", href="/new", className="button primary")
    return html.Div(
        html.Div([html.H1("No runs yet"), html.P(text), link], className="panel empty"), className="page"
    )


def _subject(listed: Sequence[Entry], chosen: Sequence[str]) -> str:
    return next((_title(each) for each in listed if each.id in chosen[:1]), "")


def _title(run: Entry) -> str:
    return f"{split_heading(run.target).label} in {run.file}" if run.target else "Unreadable"


def _options(listed: Sequence[Entry], chosen: Sequence[str]) -> Any:
    """By table and target, those of the chosen runs first."""
    groups: dict[str, list[dict[str, str]]] = {}
    for run in sorted(listed, key=lambda run: run.id not in chosen):
        # The group's title has the target already.
        name = f"{run.name} ".removeprefix(f"{run.target} ").removeprefix(" ".join(run.target.split()))
        label = f"{name.strip('· ')} ({run.id})" if name.strip("· ") else run.id
        groups.setdefault(_title(run), []).append({"value": run.id, "label": label})
    if unknown := set(chosen) - {run.id for run in listed}:
        groups["Not found"] = [{"value": id, "label": id} for id in sorted(unknown)]
    return [{"group": title, "items": options} for title, options in groups.items()]


@callback(
    Output(ids.RUNS, "data"), Input(_WANTS_RUNS, "data"), State(ids.RUNS, "value"), prevent_initial_call=True
)
def offer_runs(_: bool, chosen: list[str]) -> Any:
    """Only once the user turns to the field, since there may be a thousand."""
    return _options(with_fronts(), chosen)


def _region(text: str) -> list[float] | None:
    with suppress(ValueError):
        if len(ends := [float(each) for each in text.split(",")]) == 4 and all(map(math.isfinite, ends)):
            return ends
    return None


@callback(
    Output(ids.POOL, "data"),
    Output(_POOLED, "hidden"),
    Output(_STATUS, "children"),
    Output(_PROBLEM, "children"),
    Output(_NOTES, "children"),
    Output(_SEARCHING, "children"),
    Output(_LIVE, "data"),
    Output(_TICK, "disabled"),
    Input(ids.RUNS, "value"),
    Input(ids.VIEW, "value"),
    Input(_TOKEN, "data"),
    State(ids.POOL, "data"),
)
def gather(run_ids: list[str], view: str, token: str | None, before: reading.Pool | None) -> Any:
    """Not while the user watches a race, which needs the cores."""
    if view == "compare" or (before and (before["runs"], before["asked"]) == (run_ids, token)):
        return no_update
    pool = reading.pool_of(run_ids) | {"asked": token}
    set_props(_SUBJECT, {"data": _subject(with_fronts(), run_ids)})
    if not run_ids:
        return None, True, "Choose some runs on one table above.", None, None, None, None, True
    try:
        library = reading.library_of(pool)
    except UserError as problem:
        return None, True, None, str(problem), None, None, None, True
    live = [run.id for run in library.runs if run.live]
    watched = {"runs": live, "empty": not library.models}
    if not library.models:
        status = "Waiting for the first models…" if live else "These runs ended before they had any models."
        return None, True, status, None, None, None, watched, not live
    searching = f"Not ended yet: {counted(len(live), 'run')}. Models come in as each ends." if live else None
    return pool, False, None, None, " ".join(library.notes) or None, searching, watched, not live


@callback(
    Output(_TOKEN, "data"),
    Input(_TICK, "n_intervals"),
    State(_LIVE, "data"),
    State(ids.VIEW, "value"),
    prevent_initial_call=True,
)
def watch(_: int, watched: dict[str, Any] | None, view: str) -> Any:
    """Shares that moved with every round could not be read, so only a run's end brings new ones."""
    if not watched or view == "compare":
        return no_update
    with suppress(UserError):  # a run that was deleted has ended too
        summaries = (open_run(id).summary() for id in watched["runs"])
        if all(run.state.live and not (watched["empty"] and run.front) for run in summaries):
            return no_update
    return secrets.token_hex(8)


@callback(
    Output(_ENSEMBLE, "children"),
    Output(_COMPARE, "children"),
    Output(_OPENED, "data"),
    Input(ids.VIEW, "value"),
    Input(ids.RUNS, "value"),
    State(_OPENED, "data"),
)
def open_view(view: str, run_ids: list[str], opened: dict[str, Any] | None) -> Any:
    """A section is made when it is first shown, and then keeps what the user set in it."""
    opened = opened or {}
    if view == "ensemble" and view not in opened:
        return ensemble.layout(), no_update, opened | {view: True}
    if view == "compare" and opened.get(view) != run_ids:
        empty = html.P("Choose some runs above.", className="panel empty hint")
        return no_update, compare.layout(run_ids) if run_ids else empty, opened | {view: run_ids}
    return no_update


clientside_callback(
    ClientsideFunction("library", "update"),
    Output(_TOKEN, "data", allow_duplicate=True),
    Input(_UPDATE, "n_clicks"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("library", "address"),
    Output(_PAGE, "className"),
    Input(ids.RUNS, "value"),
    Input(ids.VIEW, "value"),
    Input(ids.REGION, "data"),
    Input(ids.MODEL, "data"),
)
clientside_callback(
    ClientsideFunction("library", "remember"),
    Input(ids.VARIABLES, "value"),
    Input(ids.METAVARIABLES, "value"),
    Input(metavariables.NAMES, "value"),
    Input(metavariables.SUMS, "checked"),
    State(metavariables.NAMES, "id"),
    State(metavariables.ADDED, "data"),
    State(variables.SUGGESTED, "data"),
    State(_SUBJECT, "data"),
    prevent_initial_call=True,
)
