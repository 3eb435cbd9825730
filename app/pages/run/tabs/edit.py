"""The Edit tab: the formula as text, its constants, and its parts."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from srcore.boosting.outline import is_long_sum
from srcore.expressions.paths import parts
from srcore.expressions.printing import short_number, short_text, text
from srcore.expressions.tree import Constant, constants_of, nodes
from srcore.fitting.template import Template
from srcore.fitting.uncertainty import uncertainty
from srcore.problem.model import Model
from srcore.store.catalog import open_run
from srcore.store.own import OwnModel
from srcore.store.run import Run
from srcore.workbench.edits import roundest

from ....views import wording
from ....views.subject import Subject
from .. import ids
from ..editing import action
from ..reading import leave_as_it_is
from .frame import shown

TEXT = "edit-text"
ACTIONS = "edit-actions"
PARTS = "edit-parts"
_HELP = "Numbers stay as typed. Names that are not columns, as in a*x^b, are fitted."
_TOO_LONG = (
    "A long boosted sum is not pruned or refitted. For fewer terms, choose a shorter sum on the front."
)
_LONGEST_PART = 70


def layout() -> list[Component]:
    aria: dict[str, Any] = {"aria-label": "Formula"}
    apply = action("Apply", "apply", "Score this formula as a model of your own (Enter)", "primary")
    editor = [
        html.Textarea(id="edit-formula", spellCheck="false", rows=3, **aria),
        html.Div(className="notice edit-notice", role="alert"),
        html.Div([html.Span(_HELP, className="hint"), apply], className="edit-row"),
        html.Div(id=ACTIONS, className="edit-row edit-actions"),
        html.Div(id=PARTS),
        dcc.Store(id=TEXT),
    ]
    return [html.Div(editor, className="editor")]


@callback(
    Output(TEXT, "data"),
    Output(ACTIONS, "children"),
    Output(PARTS, "children"),
    Input(shown("Edit"), "data"),
    State(ids.RUN, "data"),
    prevent_initial_call=True,
    on_error=leave_as_it_is,
)
def show_editor(model_id: str | None, run_id: str) -> tuple[dict[str, str], list[Component], Component]:
    if model_id is None:
        raise PreventUpdate
    run = open_run(run_id)
    model = run.model(model_id)
    formula = {"id": model.id, "text": text(model.tree, run.about.inputs)}
    if is_long_sum(model.tree, run.about.settings) and not isinstance(model, OwnModel):
        return formula, [], html.P(_TOO_LONG, className="caption")
    return (
        formula,
        _actions(run, model),
        html.Div([*_pruning(run, model), *_constants(run, model)], key=model.id),
    )


def _actions(run: Run, model: Model) -> list[Component]:
    buttons = [action("Refit", "refit", "Fit every constant that is not fixed")]
    if model.validation_error is not None:
        buttons.append(
            action("Refit on all rows", "refit-all", "Use the validation rows too, for a final fit")
        )
    buttons.append(action("Search from this", "search", "Start a new search from this model"))
    if isinstance(model, OwnModel):
        buttons.append(action("Discard", "discard", "Take this model off the plot and the table", "quiet"))
    return buttons


def _pruning(run: Run, model: Model) -> list[Component]:
    options = []
    for path, part in parts(model.tree):
        if path and not isinstance(part, Constant):
            label = short_text(part, run.about.inputs)
            label = "\u2003" * (len(path) - 1) + label[:_LONGEST_PART] + "…" * (len(label) > _LONGEST_PART)
            options.append(html.Option(label, value=json.dumps(path)))
    if not options:
        return []
    aria: dict[str, Any] = {"aria-label": "Part to prune"}
    prune = action("Prune", "prune", "Make a model without this part, and refit it")
    row = html.Div([html.Select(options, id="edit-part", **aria), prune], className="edit-row")
    return [html.H3("Parts", className="panel-title"), row]


def _constants(run: Run, model: Model) -> list[Component]:
    if not (constants := constants_of(model.tree)):
        return []
    judged, template = (
        Subject(run, model, run.dataset_for(model)),
        Template.of(model.tree, len(run.about.inputs)),
    )
    margins = uncertainty(template, judged.dataset, judged.settings, judged.is_balanced).margins()
    numbers = enumerate(map(template.number_of, nodes(template.tree)))
    by_place = {place: float(margins[number]) for place, number in numbers if number is not None}
    rows = [_constant(place, each, by_place.get(place)) for place, each in constants.items()]
    hint = html.Span("fixing or freeing one refits the free ones", className="hint")
    return [html.Div([html.H3("Constants", className="panel-title"), hint], className="panel-head"), *rows]


def _constant(place: int, constant: Constant, margin: float | None) -> Component:
    """One without a margin is fixed."""
    value = constant.value
    aria: dict[str, Any] = {"aria-label": f"Constant {short_number(value)}"}
    field = dmc.TextInput(value=repr(value).removesuffix(".0"), size="xs", autoComplete="off", **aria)
    cells = [field, action("Fix", "fix", "Fix the constant at the value in the field", place=place)]
    if margin is None:
        cells.append(action("Free", "free", "Let this constant be fitted again", place=place))
        symbols = wording.symbols(constant)
        cells.append(html.Span(f"fixed at {symbols}" if symbols else "fixed", className="badge"))
    elif (rounded := roundest(value, margin)) != value:
        label = f"Round to {short_number(rounded)}"
        cells.append(
            action(label, "round", "Fix the constant at this value", place=place, value=repr(rounded))
        )
    return html.Div(cells, className="edit-row constant")


clientside_callback(ClientsideFunction("editing", "fill"), Input(TEXT, "data"))
