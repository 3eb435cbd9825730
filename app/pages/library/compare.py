"""Comparing runs as they ran: the standings, the best so far, the fronts, and every guess."""

from collections import Counter
from collections.abc import Callable, Sequence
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
    ctx,
    dcc,
    html,
    no_update,
)
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.library.standings import Entrant, Spread, entrants_of, outcome, terms_of
from srcore.store.run import Summary

from ...figures.races import MOST_PLOTS, colour_of, fronts_figure, guesses_figure, medians_figure
from ...figures.theme import GRAPH_CONFIG, LIGHT, Theme, message_figure, theme_named
from ...views import lanes, wording
from ..ids import THEME

_RUNS, _SEEN, _TICK, _COLUMNS = "compare-runs", "compare-seen", "compare-tick", "compare-columns"
_BY, _TERMS, _STOP, _PROGRESS = "compare-by", "compare-terms", "stop-race", "compare-progress"
_NOTES, _STANDINGS = "compare-notes", "standings"
_MEDIANS, _FRONTS, _GUESSES = "median-plot", "fronts-plot", "guess-plots"
_REFRESH_MS = 1500


def layout(run_ids: Sequence[str]) -> Component:
    counted = Counter(terms_of(run.about) for run in lanes.readable(run_ids))
    terms: Any = [{"value": each, "label": f"{each} ({count})"} for each, count in counted.most_common()]
    axes: Any = [{"value": "time", "label": "By time"}, {"value": "guesses", "label": "By guess number"}]
    head = [
        html.H2("Compare", className="panel-title"),
        html.Span(id=_PROGRESS, className="hint"),
        html.Span(className="spacer"),
        html.Button("Stop all", id=_STOP, className="button", hidden=True),
        dmc.SegmentedControl(id=_BY, data=axes, value="time", size="xs", transitionDuration=0),
    ]
    choice = dmc.Select(
        id=_TERMS,
        label="These runs measure different things, so they cannot share axes. Compare those on:",
        data=terms,
        value=terms[0]["value"] if terms else None,
        size="xs",
        allowDeselect=False,
    )
    pair = [
        _plot("Best so far", "each group's median, with the least and most", _MEDIANS),
        _plot("Fronts", "click a point to open its model", _FRONTS),
    ]
    return html.Section(
        [
            html.Div(head, className="panel-head"),
            html.Div(choice, className="terms", hidden=len(terms) < 2),
            html.Div(id=_NOTES, className="notice"),
            html.Div(id=_STANDINGS, className="standings"),
            html.Div(pair, className="pair"),
            _plot("Every guess", "on shared axes: zoom in one and all follow", _GUESSES),
            dcc.Store(id=_RUNS, data=list(run_ids)),
            dcc.Store(id=_SEEN),
            dcc.Store(id=_COLUMNS),
            dcc.Interval(id=_TICK, interval=_REFRESH_MS, disabled=True),
        ],
        id="compare",
        className="panel compare",
    )


def _plot(title: str, hint: str, id: str) -> Component:
    config = GRAPH_CONFIG | {"doubleClick": "reset"}
    graph = dcc.Graph(
        id=id, figure=message_figure("", LIGHT), config=config, responsive=True, style={"height": 270}
    )
    return html.Div([html.H3([title, html.Span(hint, className="hint")]), graph])


clientside_callback(ClientsideFunction("races", "columns"), Output(_COLUMNS, "data"), Input(_RUNS, "data"))
clientside_callback(
    ClientsideFunction("races", "openModel"), Input(_FRONTS, "clickData"), prevent_initial_call=True
)


@callback(
    output={
        "seen": Output(_SEEN, "data"),
        "over": Output(_TICK, "disabled"),
        "no_stop": Output(_STOP, "hidden"),
        "progress": Output(_PROGRESS, "children"),
        "notes": Output(_NOTES, "children"),
        "standings": Output(_STANDINGS, "children"),
        "medians": Output(_MEDIANS, "figure"),
        "fronts": Output(_FRONTS, "figure"),
        "guesses": Output(_GUESSES, "figure"),
        "room": Output(_GUESSES, "style"),
    },
    inputs=[
        Input(_TICK, "n_intervals"),
        Input(_BY, "value"),
        Input(_TERMS, "value"),
        Input(_COLUMNS, "data"),
        Input(THEME, "data"),
        State(_RUNS, "data"),
        State(_SEEN, "data"),
    ],
    # Dash drops an answer when the next request overtakes it, so the clock waits for a slow one.
    running=[(Output(_TICK, "max_intervals"), 0, -1)],
)
def compare(_: Any, by: str, terms: str, columns: int, theme_name: str, run_ids: list[str], seen: Any) -> Any:
    theme, runs = theme_named(theme_name), lanes.readable(run_ids)
    everyone = [run.summary() for run in runs]
    now = [by, terms, columns, theme_name, *([wording.status(run), run.state.rounds] for run in everyone)]
    if now == seen:
        return dict.fromkeys(ctx.outputs_grouping, no_update)
    live = sum(run.state.live for run in everyone)
    summaries = {run.id: run for run in everyone if terms_of(run.about) == terms}
    alike, recounting = lanes.counted_alike(list(summaries.values()))
    runs, entrants = [run for run in runs if run.id in summaries], entrants_of(alike)
    shown: dict[str, Any] = {
        "seen": now,
        "over": not live,
        "no_stop": not live,
        "progress": f"{len(everyone) - live} of {len(everyone)} runs have ended" if live else "",
        "notes": " ".join([*lanes.cautions(runs), recounting]).strip() or None,
        "standings": _standings(entrants, theme) if entrants else None,
    }
    course = lanes.course_of(runs, summaries, by_guesses=by == "guesses")
    if course is None:
        why = wording.why_empty(entrants[0].runs[0]) if entrants else "There are no runs to compare."
        blank = message_figure("", theme)
        return shown | {"medians": blank, "fronts": blank, "guesses": blank, "room": no_update, "notes": why}
    drawn = {
        run.id: lane for run in runs if (lane := lanes.lane_of(run, summaries[run.id], course.scale.span))
    }
    notes = {id: _note(summary) for id, summary in summaries.items()}
    guesses = guesses_figure(entrants, drawn, notes, course, columns or 4, theme)
    if len(runs) > MOST_PLOTS:
        shown["notes"] = f"{shown['notes'] or ''} Every guess is drawn for up to {MOST_PLOTS} of the runs."
    ended = any(entrant.counted for entrant in entrants)
    return shown | {
        "medians": medians_figure(entrants, drawn, course, theme)
        if ended
        else message_figure("No run has ended yet.", theme),
        "fronts": fronts_figure(entrants, course.scale, theme),
        "room": {"height": guesses["layout"].pop("height")},
        "guesses": guesses,
    }


def _note(run: Summary) -> str:
    word = wording.status(run).partition(" · ")[0].lower()
    return "" if word == "finished" else word


def _standings(entrants: Sequence[Entrant], theme: Theme) -> list[Component]:
    error = entrants[0].runs[0].about.settings.objective.name
    validated = any(run.about.validation_rows for entrant in entrants for run in entrant.runs)
    headings = [
        "Group",
        "Runs",
        f"Best training {error}",
        *[f"Validation {error}"] * validated,
        "Complexity",
        "Guesses",
        "Time",
    ]
    rows = []
    for number, entrant in enumerate(entrants):
        ended, runs = len(entrant.counted), len(entrant.runs)
        cells = [
            html.Td(entrant.name, className="swatch", style={"--colour": colour_of(number, theme)}),
            html.Td(str(runs) if ended == runs else f"{ended} of {runs}"),
            _cell(entrant.best_error, wording.error),
            *[_cell(entrant.validation_error, wording.error)] * validated,
            _cell(entrant.complexity, "{:g}".format),
            html.Td(wording.count(entrant.guesses.median) if entrant.guesses else "–"),
            html.Td(wording.duration(entrant.seconds.median) if entrant.seconds else "–"),
        ]
        rows.append(html.Tr(cells))
    picked = "Validation and complexity are" if validated else "Complexity is"
    meaning = f"Medians, then the least and most. {picked} of the recommended models."
    table = html.Table([html.Thead(html.Tr(list(map(html.Th, headings)))), html.Tbody(rows)])
    verdict = html.Div(outcome(entrants), id="outcome", className="outcome", role="status")
    return [verdict, html.Div(table, className="wide-table", tabIndex=0), html.P(meaning, className="hint")]


def _cell(spread: Spread | None, word: Callable[[float], str]) -> Component:
    if spread is None:
        return html.Td("–")
    least, most = word(spread.least), word(spread.most)
    return html.Td([html.B(word(spread.median)), html.Span("" if least == most else f"{least} to {most}")])


@callback(Input(_STOP, "n_clicks"), State(_RUNS, "data"), prevent_initial_call=True)
def stop_all(_: int, run_ids: list[str]) -> None:
    # The newest first, so that none starts in the place of one that has just stopped.
    for run in sorted(lanes.readable(run_ids), key=lambda run: -run.about.created):
        with suppress(UserError):
            if run.summary().state.live:
                run.request_stop()
