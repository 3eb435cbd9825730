"""A boosted sum: its error by round, and each term's formula and tree."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from srcore.boosting.sums import terms_of
from srcore.expressions.tree import Tree, evaluate, size
from srcore.store.catalog import open_run

from ....figures.rounds import rounds_figure
from ....figures.theme import Figure, message_figure, theme_named
from ....figures.tree import tree_figure
from ....views.scales import digits, floor
from ....views.subject import Subject
from ...ids import THEME
from .. import ids
from ..live_plot import graph
from ..reading import leave_as_it_is, subject
from .frame import connect_typeset, number, shown, typeset, typeset_row, views

SHOWN = shown("Terms")
ROUNDS, ROUNDS_DUE, LEGEND = "rounds-plot", "rounds-due", "rounds-legend"
VIEW, NUMBER, FORMULAS, TREE, ROOM = "terms-view", "term-number", "term-formulas", "term-tree", "term-room"
ONE, ALL = "One term", "All terms"
_ROWS = 2000
connect_typeset(FORMULAS)


def layout() -> list[Component]:
    head = [html.H3("Error by round", className="panel-title"), html.Span(id=LEGEND, className="hint legend")]
    pages = dmc.Pagination(id=NUMBER, total=1, value=1, size="sm", siblings=1, className="for-one")
    return [
        html.Div(head, className="panel-head"),
        html.Div(graph(ROUNDS), className="plot"),
        html.Div([views(VIEW, [ONE, ALL]), html.Span(className="spacer"), pages], className="tab-head"),
        html.Div(typeset(FORMULAS), className="scrolls", tabIndex=0),
        html.Div(graph(TREE, responsive=False), className="term-tree for-one", tabIndex=0),
        dcc.Store(id=ROOM),
        dcc.Store(id=ROUNDS_DUE),
    ]


@callback(
    Output(ROUNDS, "figure"),
    Output(LEGEND, "children"),
    Input(ROUNDS_DUE, "data"),
    State(ids.RUN, "data"),
    prevent_initial_call=True,
    on_error=leave_as_it_is,
)
def show_rounds(due: dict[str, Any], run_id: str) -> tuple[Figure, str]:
    run = open_run(run_id)
    settings = run.about.settings
    sums = {len(terms_of(model.tree, settings.log_target)): model for model in run.summary().front}
    selected = len(terms_of(subject(run_id, due["model"]).tree, settings.log_target))
    figure = rounds_figure(sums, selected, settings.objective.name, floor(run), theme_named(due["theme"]))
    return figure, "● training" + "   ○ validation" * bool(
        run.about.validation_rows
    ) + "   Click to choose a sum"


@callback(
    Output(FORMULAS, "data"),
    Output(TREE, "figure"),
    Output(NUMBER, "total"),
    Output(NUMBER, "value"),
    Input(SHOWN, "data"),
    Input(NUMBER, "value"),
    Input(VIEW, "value"),
    Input(ROOM, "data"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_terms(
    model_id: str, place: int, view: str, room: tuple[float, float] | None, theme: str, run_id: str
) -> tuple[list[dict[str, str]], Figure, int, Any]:
    if room is None:
        raise PreventUpdate
    judged, blank = subject(run_id, model_id), message_figure("", theme_named(theme))
    terms = terms_of(judged.tree, judged.settings.log_target)
    if not terms:
        return (
            [{"note": "This is the constant that boosting starts from. It has no terms."}],
            blank,
            0,
            no_update,
        )
    # An answer that is late must not undo a newer click, so the number is set only if it is too high.
    place, moved = (len(terms),) * 2 if place > len(terms) else (place, no_update)
    shown_digits = digits(judged.run, judged.tree)
    if view == ALL:
        return (
            [_row(judged, term, at, shown_digits) for at, term in enumerate(terms, 1)],
            blank,
            len(terms),
            moved,
        )
    term = terms[place - 1]
    figure = tree_figure(term, judged.dataset.inputs, shown_digits, room, theme_named(theme))
    return [_row(judged, term, place, shown_digits)], figure, len(terms), moved


def _row(judged: Subject, term: Tree, place: int, shown_digits: int) -> dict[str, str]:
    dataset = judged.dataset
    step = -(-len(dataset.y) // _ROWS)
    deviation = float(evaluate(term, dataset.x[:, ::step][:, ~dataset.held_out[::step]]).std())
    note = f"{size(term)} nodes; standard deviation {number(deviation, 3)}"
    return typeset_row(term, dataset.inputs, shown_digits, title=f"Term {place}", note=note)


clientside_callback(
    ClientsideFunction("terms", "due"),
    Output(ROUNDS_DUE, "data"),
    Input(ids.TAB, "value"),
    Input(SHOWN, "data"),
    Input(ids.PULSE, "data"),
    Input(THEME, "data"),
    State(ROUNDS_DUE, "data"),
)
