"""The variables of a library: their shares, their presence along complexity, and which go together."""

import json
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from srcore.library.models import Library, runs_of
from srcore.library.variables import Usage, suggested, usage
from srcore.problem.symbols import Symbol
from srcore.tables.phrases import counted

from . import ids, reading

_ROWS, _SCALE, SUGGESTED = "variable-rows", "variable-scale", "suggested-variables"
_TOGETHER, _SETS, _HINT = "together", "variable-sets", "variables-hint"
_MOST_ROWS = 60
_MOST_TOGETHER = 8
_MOST_SETS = 5


def layout(ticks: Mapping[str, Any]) -> Component:
    head = [
        html.H2("Variables", className="panel-title"),
        html.Span(id=_HINT, className="hint"),
    ]
    titles = [
        *map(html.Span, ("Variable", "Share of models", "", "Runs")),
        html.Span(id=_SCALE, className="scale"),
    ]
    shares = [
        html.Div(titles, className="variable heading"),
        html.Div(
            dmc.CheckboxGroup(
                id=ids.VARIABLES, value=ticks.get("variables", []), children=html.Div(id=_ROWS)
            ),
            className="variable-rows",
        ),
    ]
    together = [
        html.H3("Share of models that use both"),
        html.Div(id=_TOGETHER),
        html.H3("The commonest sets. A click ticks one."),
        html.Div(id=_SETS, className="sets"),
    ]
    body = html.Div([html.Div(shares), html.Div(together)], className="variables")
    return html.Section(
        [html.Div(head, className="panel-head"), body, dcc.Store(id=SUGGESTED, data=ticks.get("suggested"))],
        className="panel",
    )


@callback(
    Output(_HINT, "children"),
    Output(_ROWS, "children"),
    Output(_TOGETHER, "children"),
    Output(_SCALE, "children"),
    Output(_SETS, "children"),
    Output(ids.VARIABLES, "value"),
    Output(SUGGESTED, "data"),
    Input(ids.POOL, "data"),
    Input(ids.REGION, "data"),
    State(ids.VARIABLES, "value"),
    State(SUGGESTED, "data"),
    on_error=reading.leave_as_it_is,
)
def show_variables(
    pool: reading.Pool | None, region: list[float] | None, chosen: list[str], offered: list[str] | None
) -> tuple[Any, ...]:
    """The ticks follow the shares until the user changes one."""
    library, models = reading.counted(pool, region)
    if not models:
        return (
            None,
            html.P("No model lies in this region.", className="hint"),
            None,
            None,
            None,
            no_update,
            no_update,
        )
    used, voters = usage(models, library.dataset.inputs), len(runs_of(models))
    if set(chosen) == set(offered or ()) or not set(chosen) <= set(used.names):
        chosen = offered = suggested(library, used)
    shown = [at for at, name in enumerate(used.names) if at < _MOST_ROWS or name in chosen]
    symbols = _symbols(library)
    rows = [_row(used, at, voters, symbols[used.names[at]]) for at in shown]
    if rest := len(used.names) - len(shown):
        most = used.shares[_MOST_ROWS]
        rows.append(
            html.P(
                f"{counted(rest, 'more variable')}, each in {most:.0%} of models at most.", className="hint"
            )
        )
    scale = [html.Span(each) for each in (used.bands[0][0], "By complexity", used.bands[-1][1])]
    hint = f"In {counted(len(models), 'model')}, with one vote for each run."
    if not region and len(models) < len(library.models):
        hint += " The faint ones, over twice as complex as their run's recommended model, are left out."
    hint += " Tick the variables for a new search."
    sets = [_set(*each, symbols) for each in used.sets(_MOST_SETS)]
    return hint, rows, _together(used, symbols), scale, sets, chosen, offered


def _symbols(library: Library) -> dict[str, Symbol]:
    return {each.column: each for each in library.symbols.inputs}


def _row(used: Usage, at: int, voters: int, symbol: Symbol) -> Component:
    name, share = used.names[at], used.shares[at]
    # One gradient with hard stops: a component for each cell would take a second to draw.
    stops = (
        ("transparent" if np.isnan(each) else f"color-mix(in srgb, var(--accent) {each:.0%}, var(--hover))")
        + f" 0 {(band + 1) / len(used.bands):.2%}"
        for band, each in enumerate(used.presence[at])
    )
    present = [band for band, each in zip(used.bands, used.presence[at], strict=True) if each > 0]
    span = f"In models of complexity {present[0][0]} to {present[-1][1]}" if present else "In no model"
    label = name if symbol.name == name else f"{symbol.name}: {symbol.label}"
    return html.Div(
        [
            dmc.Checkbox(value=name, label=label, size="xs"),
            html.Span(className="bar", style={"backgroundSize": f"{share:.1%} 100%"}),
            html.Span("<1%" if 0 < share < 0.005 else f"{share:.0%}"),
            html.Span(f"{used.runs[at]} of {voters}", className="hint"),
            html.Span(
                className="presence",
                title=span,
                style={"background": f"linear-gradient(90deg, {', '.join(stops)})"},
            ),
        ],
        className="variable",
        title=name,
    )


def _set(names: tuple[str, ...], share: float, symbols: Mapping[str, Symbol]) -> Component:
    data: dict[str, Any] = {"data-names": json.dumps(names)}
    text = ", ".join(symbols[name].name for name in names)
    return html.Button(
        [html.Span(text), html.B(f"{share:.0%}")], className="button quiet", title=text, **data
    )


def _together(used: Usage, symbols: Mapping[str, Symbol]) -> Component:
    """The lower half of the square of `Usage.together`."""
    if len(shares := used.together(_MOST_TOGETHER)) < 2:
        return html.P("These models use fewer than two variables.", className="hint")
    shown = [symbols[name] for name in used.names[: len(shares)]]
    heads = [html.Th(each.name, title=each.label) for each in shown]
    rows = [
        html.Tr(
            [heads[row], *(html.Td(f"{each:.0%}", style={"--share": each}) for each in shares[row, :row])]
        )
        for row in range(1, len(shares))
    ]
    return html.Table(html.Tbody([*rows, html.Tr([html.Th(), *heads[:-1]])]))
