"""The library's ensemble: its members, its response curves with their disagreement, and taking it away."""

from collections import Counter
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from srcore.diagnostics.ensembles import FEWEST_MEMBERS, MOST_MEMBERS, USUAL_MEMBERS
from srcore.diagnostics.factors import Factor, factors_used
from srcore.diagnostics.response import Response, around_the_curves, response_of
from srcore.errors import UserError
from srcore.expressions.outputs import probability
from srcore.library.ensembles import Gathering, member_text, save
from srcore.library.models import Library
from srcore.problem.model import Model
from srcore.store import ensembles
from srcore.store.catalog import has_run
from srcore.store.ensembles import Ensemble
from srcore.store.run import LONGEST_NAME
from srcore.store.saved_ensembles import SavedEnsemble, list_ensembles
from srcore.tables.phrases import counted

from ...figures.response import CURVE_HEIGHT, curves_figure
from ...figures.theme import Figure, message_figure, theme_named
from ...views import wording
from ...views.wording import number
from ..ids import THEME
from ..run import export_formula, export_menu, export_predictions
from . import ensemble_experiments, reading
from .ensemble_reading import REOPENED, SIZE, choices, control_key, gathered, has_rows, output_name
from .parts import Sliders, control, graph, table, views

_MEMBERS, _SAVED, _SAVES, _PROBLEM = (
    "ensemble-members",
    "ensemble-saved",
    "ensemble-saves",
    "ensemble-problem",
)
_BODY, _CURVES, _PLOT, _HINT = "ensemble-body", "ensemble-curves", "ensemble-plot", "ensemble-hint"
_SLIDERS = Sliders("ensemble-sliders")
_SLIDERS.connect()
_ACTIONS = {
    "Export": (export_formula.DIALOG, "Export"),
    "Predict": (export_predictions.DIALOG, "Predict with"),
}
_MOST_CURVES = 8
_VIEW, _BAND_ALONE = "ensemble-view", "Band alone"
_NAME = "ensemble-name"
_NO_ROWS = (
    "This ensemble came without its rows, and the runs that had some of its inputs are not here. "
    "It predicts as before, but the curves show no rows and no experiments are suggested."
)


def layout(saved: SavedEnsemble | None = None) -> Component:
    """Of the library's models, or of a saved ensemble."""
    actions = [views(_VIEW, ["Curves", _BAND_ALONE]), *(_buttons(saved.id) if saved else _saving())]
    head = [
        html.H2("Ensemble", className="panel-title"),
        None if saved else _size(),
        html.Span("The median of accurate models whose errors differ.", className="hint"),
        html.Span(className="spacer"),
        html.Span(actions, className="actions"),
    ]
    curves = html.Div(
        [*_SLIDERS.layout(), html.Div(graph(_PLOT), className="plot")], id=_CURVES, className="curves"
    )
    body = [
        html.Div(id=_MEMBERS),
        html.Div([html.Div(curves, className="scrolls"), html.P(id=_HINT, className="hint")]),
    ]
    panel = [
        html.Div(head, className="panel-head"),
        html.Div(id=_PROBLEM, className="notice", role="status"),
        html.Div(id=_SAVED),
        html.Div(body, id=_BODY, hidden=True),
    ]
    return html.Div(
        [
            html.Section(panel, className="panel"),
            None if saved and not saved.about.train_rows else ensemble_experiments.layout(),
            dcc.Store(id=REOPENED, data=saved.id if saved else None),
            dcc.Store(id=_SAVES),
            *export_menu.model_dialogs(),
        ],
        className="ensemble",
    )


def _size() -> Component:
    sizes = [{"value": str(n), "label": f"{n} members"} for n in range(FEWEST_MEMBERS, MOST_MEMBERS + 1, 2)]
    aria: dict[str, Any] = {"aria-label": "The number of members"}
    return dmc.Select(
        id=SIZE, data=sizes, value=str(USUAL_MEMBERS), size="xs", w=120, allowDeselect=False, **aria
    )


def _saving() -> list[Component]:
    more: dict[str, Any] = {"aria-label": "The ensemble's name", "inputProps": {"maxLength": LONGEST_NAME}}
    name = dmc.TextInput(id=_NAME, placeholder="Name", size="xs", w=140, **more)
    return [name, html.Button("Save", id=_action("Save"), className="button"), *_buttons()]


def _action(name: Any, saved_id: Any = "") -> dict[str, Any]:
    """Without an id, it acts on the ensemble on show, which it saves first."""
    return {"ensemble-action": name, "saved": saved_id}


def _buttons(saved_id: str = "", kind: str = "button") -> list[Component]:
    return [html.Button(f"{name}…", id=_action(name, saved_id), className=kind) for name in _ACTIONS]


@callback(
    Output(_MEMBERS, "children"),
    Output(_SLIDERS.wanted, "data"),
    Output(_CURVES, "style"),
    Output(_BODY, "hidden"),
    Output(_PROBLEM, "children"),
    inputs={"chosen": choices()},
)
def show_members(chosen: list[Any]) -> tuple[Any, ...]:
    try:
        library, found = gathered(chosen)
    except UserError as error:
        return [], [], {}, True, str(error)
    sliders = [
        control(factor, f"in {users} of {len(found.members)} members", rank) | {"key": control_key(factor)}
        for rank, (factor, users) in enumerate(list(_users(found).items())[:_MOST_CURVES])
    ]
    height = {"--curves": f"{len(sliders) * CURVE_HEIGHT}px"}
    scored = has_rows(chosen)
    return _members(library, found, scored), sliders, height, False, found.doubt if scored else _NO_ROWS


def _users(found: Gathering) -> dict[Factor, int]:
    """How many members use each factor, the commonest first. Ties go by relevance to the target."""
    factors = sorted(found.factors, key=lambda factor: -factor.relevance)
    users = Counter(dict.fromkeys(factors, 0))
    users.update(factor for member in found.members for factor in factors_used(member.tree, factors))
    return dict(users.most_common())


def _members(library: Library, found: Gathering, scored: bool) -> Component:
    validated = found.ensemble.validation_error is not None
    titles = ["Training", *["Validation"] * validated]

    def row(name: Any, model: Model) -> list[Any]:
        return [name, *wording.errors(model, validated)]

    rows = [row("Their median", found.ensemble)]
    for each in found.members:
        address = f"/runs/{each.run}?model={each.id_in_run}"
        source = (
            dcc.Link(each.id, href=address) if has_run(each.run) else html.Span(each.id, className="hint")
        )
        name = [source, html.Div(member_text(library, each))]
        rows.append(row(name, each) if scored else [name, *["–"] * len(titles)])
    kind = "Members, as log-odds" if library.settings.classifies else "Members"
    members = table([f"{kind}. Errors are {found.ensemble.error_name}.", *titles], rows)
    legend = library.symbols.legend_text(found.ensemble.tree)
    return html.Div([members, html.P(legend, className="hint")]) if legend else members


@callback(
    Output(_PLOT, "figure"),
    Output(_HINT, "children"),
    inputs={
        "chosen": choices(),
        "values": Input(_SLIDERS.values, "data"),
        "view": Input(_VIEW, "value"),
        "theme": Input(THEME, "data"),
    },
    on_error=reading.leave_as_it_is,
)
def show_curves(chosen: list[Any], values: dict[str, float], view: str, theme: str) -> tuple[Figure, str]:
    library, found = gathered(chosen)
    if not (factors := list(_users(found))):
        return message_figure("Every member is a constant.", theme_named(theme)), ""
    held = {each.key: values[key] for each in factors[:_MOST_CURVES] if (key := control_key(each)) in values}
    tree, *members = (
        probability(model.tree) if library.settings.classifies else model.tree
        for model in (found.ensemble, *found.members)
    )
    name = output_name(library)
    response = response_of(tree, replace(library.dataset, target=name), factors, held, members)
    response = replace(response, curves=response.curves[:_MOST_CURVES])
    hint = f"{name} at the sliders: {number(response.predicted)}. "
    if view == _BAND_ALONE:
        response = around_the_curves(response, tree)
        hint += "The members less their median, beside the rows' residuals."
    else:
        hint += "The band runs from the lowest member to the highest, and leaves out the noise."
    if not has_rows(chosen):
        response = _without_rows(response)
    if rarer := len(factors[_MOST_CURVES:]):
        hint += f" Held at typical values: {counted(rarer, 'rarer input')}."
    return curves_figure(response, theme_named(theme)), f"{hint} Grey: beyond the data."


def _without_rows(response: Response) -> Response:
    """They only stand for the ranges, so they are neither drawn nor allowed to stretch the axis."""
    curves = [replace(each, at_rows=each.at_rows * np.nan) for each in response.curves]
    rows = replace(response.rows, y=np.full_like(response.rows.y, response.predicted))
    return replace(response, rows=rows, curves=curves)


@callback(
    Output(_SAVES, "data"),
    Output(_PROBLEM, "children", allow_duplicate=True),
    inputs={"clicks": Input(_action(ALL, ALL), "n_clicks")},
    state={"chosen": choices(State), "name": State(_NAME, "value", allow_optional=True)},
    prevent_initial_call=True,
)
def act(clicks: list[int | None], chosen: list[Any], name: str | None) -> tuple[Any, Any]:
    if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
        return no_update, no_update
    action, id = ctx.triggered_id["ensemble-action"], ctx.triggered_id["saved"]
    try:
        if not id:
            library, found = gathered(chosen)
            id = save(library, found, name or "")[0].id
    except UserError as error:
        return no_update, str(error)
    if action in _ACTIONS:
        dialog, title = _ACTIONS[action]
        export_menu.open_dialog(dialog, f"{title} {id}", id, id)
    return no_update if ctx.triggered_id["saved"] else [id, name], no_update


@callback(
    Output(_SAVED, "children"),
    inputs={"chosen": choices(), "_": Input(_SAVES, "data")},
    on_error=reading.leave_as_it_is,
)
def show_saved(chosen: list[Any], _: Any) -> list[Component]:
    if (pool := chosen[0]) is None:
        return []
    try:
        on_show = gathered(chosen)[1].ensemble
    except UserError:
        on_show = None
    rows: list[Component] = []
    for each in list_ensembles():
        if isinstance(each, SavedEnsemble) and any(run in pool["runs"] for run, _ in each.model.sources):
            is_on_show = on_show is not None and ensembles.alike(each.model, on_show)
            cells = [
                html.Span([f"Saved as {each.id}: ", dcc.Link(each.name, href=f"/ensembles/{each.id}")]),
                html.Span("on show" * is_on_show, className="badge pick"),
                html.Span(scores(each.model), className="hint"),
                html.Span(_buttons(each.id, "button quiet"), className="actions"),
            ]
            rows.append(html.Div(cells))
    return rows


def scores(ensemble: Ensemble) -> str:
    errors = f"{ensemble.error_name} {wording.error(ensemble.train_error)} in training"
    if ensemble.validation_error is not None:
        errors += f", {wording.error(ensemble.validation_error)} in validation"
    return f"{len(ensemble.sources)} members, {errors}"
