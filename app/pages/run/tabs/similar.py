"""Other forms that are about as good as the selected model."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.boosting.outline import outline
from srcore.diagnostics.similar import WORSE_AT_MOST, Filter, similar
from srcore.expressions.operators import OPERATORS
from srcore.expressions.printing import short_text
from srcore.problem.model import Model
from srcore.store.run import Run

from ....views import wording
from ....views.scales import digits, floor
from ....views.subject import scored
from .. import ids
from ..reading import leave_as_it_is, subject
from .frame import shown

SHOWN = shown("Similar")
REFERENCE = "similar-reference"
"""The selected model, unless it was picked from this list: the list then stays as it is."""
WITH, WITHOUT, LARGEST = "similar-with", "similar-without", "similar-largest"
REFRESH = "similar-refresh"
ROWS = "similar-rows"
LIST = "similar-list"
HINT = "similar-hint"


def _menu(id: str, label: str) -> Component:
    # Mantine's MultiSelect draws itself again at every update anywhere on the page, which slows each click.
    menu = dcc.Dropdown(id=id, options=[], value=[], multi=True, placeholder="input or operator")
    return html.Div([html.Label(label, htmlFor=id), menu], className="grows filter-menu")


def layout() -> list[Component]:
    filters = [
        _menu(WITH, "With"),
        _menu(WITHOUT, "Without"),
        dmc.NumberInput(
            id=LARGEST, label="Most nodes", size="xs", w=84, min=1, allowDecimal=False, debounce=300
        ),
        html.Button(
            "Refresh", id=REFRESH, className="button", title="Look again among what the search has found"
        ),
    ]
    columns = ("Complexity", "Formula", "Training", "Validation")
    return [
        html.Div(filters, className="tab-head filters"),
        html.Div([html.Span(column) for column in columns], className="similar-row heading"),
        html.Div(id=LIST, className="scrolls"),
        html.P("Looking for similar models…", id=HINT, className="caption"),
        dcc.Store(id=REFERENCE),
        dcc.Store(id=ROWS),
    ]


@callback(
    Output(WITH, "options"),
    Output(WITHOUT, "options"),
    Input(REFERENCE, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def offer_filters(model_id: str, run_id: str) -> tuple[Any, Any]:
    inputs = subject(run_id, model_id).dataset.inputs
    choices = [
        *({"value": str(at), "label": name} for at, name in enumerate(inputs)),
        *({"value": each.name, "label": f"operator {each.label}"} for each in OPERATORS),
    ]
    return choices, choices


@callback(
    Output(ROWS, "data"),
    Output(HINT, "children"),
    Input(REFERENCE, "data"),
    Input(WITH, "value"),
    Input(WITHOUT, "value"),
    Input(LARGEST, "value"),
    Input(REFRESH, "n_clicks"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_similar(
    model_id: str, needed: list[str], banned: list[str], largest: Any, _: int, run_id: str
) -> tuple[list[dict[str, Any]], str]:
    judged = subject(run_id, model_id)
    if judged.is_long_sum:
        return [], "A long boosted sum has no other forms. The shorter sums are on the front."
    run = judged.run
    wanted = Filter(
        with_inputs=frozenset(int(each) for each in needed if each.isdigit()),
        without_inputs=frozenset(int(each) for each in banned if each.isdigit()),
        with_operators=frozenset(filter(str.isalpha, needed)),
        without_operators=frozenset(filter(str.isalpha, banned)),
        largest=int(largest) if largest else None,
    )
    with run.snapshot():
        front = run.summary().front
        found = similar(
            judged.model, run.runners_up(), front, run.dataset, judged.settings, floor(run), wanted
        )
        run.keep(found)
    rows = [_row(run, model) for model in (judged.model, *(scored(run, id) for id in found))]
    if found:
        hint = f"Other forms behind the front, nearest to {model_id} in size and error first."
    else:
        hint = (
            f"The search has kept no other form with at most {WORSE_AT_MOST:g} times the error of {model_id}"
        )
        hint += "." if wanted == Filter() else " that passes these filters."
    return rows, hint


def _row(run: Run, model: Model) -> dict[str, Any]:
    names = run.about.inputs
    formula = outline(model.tree, names, run.about.settings) or short_text(
        model.tree, names, digits(run, model.tree)
    )
    errors = wording.errors(model, bool(run.about.validation_rows))
    return {"id": model.id, "cells": [model.complexity, formula, *errors]}


clientside_callback(
    ClientsideFunction("tabs", "reference"),
    Output(REFERENCE, "data"),
    Input(SHOWN, "data"),
    State(ROWS, "data"),
)
clientside_callback(
    ClientsideFunction("tabs", "similar"), Input(ROWS, "data", allow_optional=True), Input(SHOWN, "data")
)
