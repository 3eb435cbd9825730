"""The panel of the selected model: its formula and scores, above an overview of its tree and fit."""

from typing import Any

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from srcore.analysis.fit import Fit, fit_of
from srcore.formulas.latex import latex, latex_name
from srcore.formulas.printing import short_text, text
from srcore.formulas.tree import columns_used
from srcore.search.rounds import Model
from srcore.search.scoring import error_name
from srcore.store.about import About
from srcore.store.catalog import open_run

from ...figures.fit import fit_figure
from ...figures.formula import formula_html
from ...figures.theme import Figure, theme_named
from ...figures.tree import tree_figure
from ...ids import THEME
from .. import wording
from . import ids
from .live_plot import graph
from .reading import digits, floor, leave_as_it_is


def layout() -> Component:
    head = [
        html.H2("Model", id=ids.MODEL_TITLE, className="panel-title"),
        html.Span(id=ids.MODEL_BADGE, className="badge pick"),
        html.Span(className="spacer"),
        html.Button("Copy as text", id="copy-text", className="button copy", value="text"),
        html.Button("Copy as LaTeX", id="copy-latex", className="button copy", value="latex"),
    ]
    fit_head = [html.H3("Fit", className="panel-title"), html.Span(id=ids.FIT_HINT, className="hint legend")]
    overview = [
        html.Div(graph(ids.TREE_PLOT, responsive=False), className="tree"),
        html.Div(fit_head, className="panel-head"),
        html.Div(graph(ids.FIT_PLOT), className="plot"),
    ]
    return html.Section(
        [
            html.Div(head, className="panel-head"),
            html.P(id=ids.MODEL_EMPTY, className="hint waiting"),
            html.Div(id=ids.MODEL_FORMULA, className="formula", role="math"),
            html.Div(id=ids.MODEL_SCORES, className="scores"),
            html.Div(overview, className="overview"),
            dcc.Store(id=ids.MODEL),
            dcc.Store(id=ids.TREE_ROOM),
        ],
        className="panel model-panel",
    )


@callback(
    Output(ids.MODEL, "data"), Input(ids.SELECTED, "data"), State(ids.RUN, "data"), on_error=leave_as_it_is
)
def show_formula(model_id: str | None, run_id: str) -> dict[str, Any]:
    if model_id is None:
        raise PreventUpdate
    run = open_run(run_id)
    model, names, target = run.model(model_id), run.about.inputs, run.about.target
    shown_digits, error = digits(run, model.tree), max(model.train_error, floor(run))
    return {
        "id": model_id,
        "title": f"{'Guess' if model_id.startswith('g') else 'Model'} {model_id}",
        "html": formula_html(model.tree, names, target, shown_digits),
        "spoken": short_text(model.tree, names, shown_digits),
        "text": text(model.tree, names),
        "latex": f"{latex_name(target)} = {latex(model.tree, names)}",
        "places": {
            ids.GUESS_PLOT: (run.found_at(model_id), error),
            ids.FRONT_PLOT: (model.complexity, error),
        },
    }


@callback(
    Output(ids.TREE_PLOT, "figure"),
    Input(ids.SELECTED, "data"),
    Input(ids.TREE_ROOM, "data"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_tree(model_id: str | None, room: tuple[float, float] | None, theme: str, run_id: str) -> Figure:
    if model_id is None or room is None:
        raise PreventUpdate
    run = open_run(run_id)
    tree = run.model(model_id).tree
    return tree_figure(tree, run.about.inputs, digits(run, tree), room, theme_named(theme))


@callback(
    Output(ids.FIT_PLOT, "figure"),
    Output(ids.FIT_HINT, "children"),
    Output(ids.MODEL_SCORES, "children"),
    Input(ids.SELECTED, "data"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_fit(model_id: str | None, theme: str, run_id: str) -> tuple[Figure, str, list[Component]]:
    if model_id is None:
        raise PreventUpdate
    run = open_run(run_id)
    model = run.model(model_id)
    fit = fit_of(model.tree, run.dataset)
    figure = fit_figure(fit, theme_named(theme))
    figure["layout"]["uirevision"] = model_id
    hint = "● training   ○ validation" if run.about.validation_rows else "● training"
    if len(fit.observed) < fit.rows:
        hint += f"   {len(fit.observed):,} of {fit.rows:,} rows, with the worst"
    scores = _scores(model, fit, run.about)
    return figure, hint, [html.Div([html.B(value), label]) for label, value in scores.items()]


def _scores(model: Model, fit: Fit, about: About) -> dict[str, str]:
    error = error_name(about.settings)
    if about.validation_rows:
        scores = {
            "R², validation": wording.r_squared(fit.validation_r2),
            f"{error}, validation": wording.error(model.validation_error),
        }
    else:
        scores = {"R², training": wording.r_squared(fit.train_r2)}
    return scores | {
        f"{error}, training": wording.error(model.train_error),
        "complexity": str(model.complexity),
        "inputs": f"{len(columns_used(model.tree))} of {len(about.inputs)}",
    }


clientside_callback(
    ClientsideFunction("model", "show"),
    Output(ids.MODEL_TITLE, "children"),
    Output(ids.MODEL_BADGE, "children"),
    Input(ids.MODEL, "data"),
    Input(ids.PICKS, "data"),
)
