"""How the model responds to each input: curves, a surface, and derivatives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dash import Input, Output, State, callback, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from srcore.diagnostics.factors import Factor
from srcore.diagnostics.response import Sensitivity, response_of, sensitivities, surface_of

from ....figures.response import CURVE_HEIGHT, curves_figure, surface_figure
from ....figures.theme import Figure, message_figure, theme_named
from ....views.scales import digits
from ....views.subject import Subject
from ...ids import THEME
from .. import ids, pole_wait
from ..live_plot import graph
from ..reading import leave_as_it_is, subject
from .controls import Controls, control
from .frame import connect_typeset, number, select, shown, typeset, typeset_row, views

SHOWN = shown("Response")
VIEW = "response-view"
PLOT = "response-plot"
BODY = "response-body"
HINT = "response-hint"
ACROSS, UP = "surface-across", "surface-up"
DERIVATIVES = "derivatives"
SLIDERS = Controls("response-sliders", "sliders")
SLIDERS.connect()
connect_typeset(DERIVATIVES)
_NO_INPUTS = "This model is a constant: no input moves it."
_SENSITIVITY_HELP = (
    "Sensitivity is how much the prediction varies as that input alone runs over its values, "
    "in standard deviations of the target."
)


def layout() -> list[Component]:
    axes = [select(ACROSS, "Horizontal axis", w=140), select(UP, "Vertical axis", w=140)]
    head = [
        views(VIEW, ["Curves", "Surface", "Derivatives"]),
        html.Span(className="spacer"),
        html.Span(axes, className="menus for-surface"),
    ]
    body = html.Div([*SLIDERS.layout(), html.Div(graph(PLOT), className="plot")], id=BODY, className="curves")
    plots = [html.Div(body, className="scrolls"), html.P(id=HINT, className="caption")]
    derivatives = [
        html.Div(typeset(DERIVATIVES), className="scrolls", tabIndex=0),
        html.P(_SENSITIVITY_HELP, className="caption"),
    ]
    return [
        html.Div(head, className="tab-head"),
        html.Div(plots, className="view for-plots"),
        html.Div(derivatives, className="view for-derivatives"),
    ]


def _by_relevance(factors: Sequence[Factor]) -> list[Factor]:
    return sorted(factors, key=lambda factor: -factor.relevance)


def _sensitivities(judged: Subject) -> list[Sensitivity]:
    """For classes, the slopes are of the log-odds, and the sizes are of the probability."""

    def work_out() -> list[Sensitivity]:
        found = sensitivities(judged.tree, judged.dataset, judged.factors)
        if not judged.classes:
            return found
        sized = sensitivities(*judged.as_predicted, judged.factors)
        return [replace(each, size=other.size) for each, other in zip(found, sized, strict=True)]

    return judged.result("sensitivities", work_out)


@callback(
    Output(SLIDERS.wanted, "data"),
    Output(DERIVATIVES, "data"),
    Output(BODY, "style"),
    Input(SHOWN, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_inputs(model_id: str, run_id: str) -> tuple[list[Any], list[Any], dict[str, str]]:
    judged = subject(run_id, model_id).written_out
    found, names, shown_digits = (
        _sensitivities(judged),
        judged.dataset.inputs,
        digits(judged.run, judged.tree),
    )
    ranks = {factor: rank for rank, factor in enumerate(_by_relevance(judged.all_factors))}
    sliders = [
        control(each.factor, f"sensitivity {number(each.size, 2)}", ranks[each.factor]) for each in found
    ]
    label = "slope of the log-odds =" if judged.classes else "slope ="
    brief = judged.is_long_sum
    rows = [
        typeset_row(
            None if brief else each.derivative,
            names,
            shown_digits,
            title=each.factor.name,
            note=_summary(each),
            label=label,
        )
        for each in sorted(found, key=lambda each: -each.size)
    ]
    return sliders, rows or [{"note": _NO_INPUTS}], {"--curves": f"{len(found) * CURVE_HEIGHT}px"}


def _summary(found: Sensitivity) -> str:
    if found.rising is None or found.falling is None:
        direction = "a category has no slope"
    elif (most := max(found.rising, found.falling)) >= 0.995:
        direction = f"{'rises' if found.rising == most else 'falls'} at {'almost ' * (most < 1)}every row"
    else:
        direction = f"rises at {found.rising:.0%} of rows, falls at {found.falling:.0%}"
    return f"sensitivity {number(found.size, 2)} · {direction}"


@callback(
    Output(ACROSS, "data"),
    Output(UP, "data"),
    Output(ACROSS, "value"),
    Output(UP, "value"),
    Input(SHOWN, "data"),
    Input(ACROSS, "value"),
    Input(UP, "value"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def offer_axes(model_id: str, across: str | None, up: str | None, run_id: str) -> tuple[Any, ...]:
    judged = subject(run_id, model_id).written_out
    choices = [{"value": factor.key, "label": factor.name} for factor in judged.factors if not factor.levels]
    keys = [factor.key for factor in _axes(judged, across, up)]
    return choices, choices, *[*keys, None, None][:2]


def _axes(judged: Subject, *chosen: str | None) -> list[Factor]:
    """The user's two while the model has them, and otherwise the inputs that move it most."""
    ranked = sorted(_sensitivities(judged), key=lambda each: -each.size)
    free = {each.factor.key: each.factor for each in ranked if not each.factor.levels}
    kept = [free.pop(key or "", None) for key in chosen]
    others = iter(free.values())
    return [factor for factor in (each or next(others, None) for each in kept) if factor]


@callback(
    Output(PLOT, "figure"),
    Output(HINT, "children"),
    Input(SHOWN, "data"),
    Input(VIEW, "value"),
    Input(SLIDERS.values, "data"),
    Input(ACROSS, "value"),
    Input(UP, "value"),
    Input(THEME, "data"),
    pole_wait.READY,
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_response(
    model_id: str,
    view: str,
    held: dict[str, float],
    across: str,
    up: str,
    theme_name: str,
    ready: bool,
    run_id: str,
) -> tuple[Figure, str]:
    if view == "Derivatives":
        raise PreventUpdate
    judged, theme = subject(run_id, model_id).written_out, theme_named(theme_name)
    if not (factors := _by_relevance(judged.factors)):
        return message_figure(_NO_INPUTS, theme), ""
    tree, dataset = judged.as_predicted
    if view == "Curves":
        if not ready:
            return message_figure("Preparing the check for poles…", theme), ""
        response = response_of(tree, dataset, factors, held)
        hint = f"{dataset.target} at the sliders: {number(response.predicted)}. Shaded: beyond the data."
        hint += " Dotted: a pole." * any(curve.poles.size for curve in response.curves)
        return curves_figure(response, theme), hint + " Strong dots: nearby rows." * (len(factors) > 1)
    if len(axes := _axes(judged, across, up)) < 2:
        return message_figure("A surface needs two numeric inputs.", theme), ""
    surface = surface_of(tree, dataset, factors, held, (axes[0], axes[1]))
    x, y = (held.get(factor.key, factor.typical) for factor in axes)
    hint = "Dots: your rows. Faded: beyond the data." + " Other inputs are at their sliders." * (
        len(factors) > 2
    )
    return surface_figure(surface, (x, y), theme), hint
