"""The panel of the selected model: its formula, verdict and scores, above the tabs."""

from typing import Any

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from srcore.boosting.outline import abridged
from srcore.diagnostics.poles import Finding, Gravity
from srcore.expressions.printing import short_text
from srcore.expressions.tree import columns_used, size
from srcore.store.about import About
from srcore.store.catalog import open_run
from srcore.tables.encoding import Encoding
from srcore.tables.expansion import expansion_of

from ...figures.formula import formula_html
from ...views import wording
from ...views.goodness import headline
from ...views.scales import digits, floor
from ...views.subject import Subject, remembered
from . import editing, export_menu, ids, pole_wait, tabs
from .reading import leave_as_it_is, subject

EXPANDED = "model-expanded"
_LONGEST_EXPANSION = 200
_KINDS = {"g": "Guess", "u": "Your model"}
_POLES = {
    None: "None",
    Gravity.POLE_AMONG_DATA: "Yes",
    Gravity.POLE: "Yes",
    Gravity.UNDEFINED: "Undefined",
    Gravity.NOT_RULED_OUT: "Possible",
}


def layout(about: About) -> Component:
    actions = [*editing.buttons(), export_menu.layout()]
    head = [
        html.H2("Model", id=ids.MODEL_TITLE, className="panel-title"),
        html.Span(id=ids.MODEL_BADGE, className="badge pick"),
        html.Span(className="spacer"),
        html.Span(actions, className="model-actions"),
    ]
    return html.Section(
        [
            html.Div(head, className="panel-head"),
            html.P(id=ids.MODEL_EMPTY, className="hint waiting"),
            html.Div(id=ids.MODEL_FORMULA, className="formula", role="math"),
            html.Div(id=EXPANDED, className="expanded hint"),
            html.Div(id=ids.MODEL_VERDICT, className="verdict"),
            html.Div(id=ids.MODEL_SCORES, className="scores"),
            editing.change_line(),
            tabs.layout(about),
            dcc.Store(id=ids.MODEL),
            pole_wait.layout(),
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
    model, target = run.model(model_id), run.about.left_side
    shown_digits, error = digits(run, model.tree), max(model.train_error, floor(run))
    tree, names = abridged(model.tree, run.about.inputs, run.about.settings)
    return {
        "id": model_id,
        "title": f"{_KINDS.get(model_id[0], 'Model')} {model_id}",
        "html": formula_html(tree, names, target, shown_digits),
        "spoken": short_text(tree, names, shown_digits),
        "places": {
            ids.GUESS_PLOT: (run.found_at(model_id), error),
            ids.FRONT_PLOT: (model.complexity, error),
        },
    }


@callback(
    Output(ids.MODEL_SCORES, "children"),
    Output(editing.CHANGE, "children"),
    Output(EXPANDED, "children"),
    Input(ids.SELECTED, "data"),
    pole_wait.READY,
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_scores(model_id: str | None, ready: bool, run_id: str) -> tuple[list[Component], Any, str | None]:
    judged = subject(run_id, model_id)
    model, error = judged.model, judged.settings.objective.name
    name, train, validation = headline(judged)
    if judged.dataset.held_out.any():
        scores = {
            f"{name}, validation": validation,
            f"{error}, validation": wording.error(model.validation_error),
        }
    else:
        scores = {f"{name}, training": train}
    scores |= {
        ("training" if len(error) > 4 and len(scores) > 1 else f"{error}, training"): wording.error(
            model.train_error
        ),
        "complexity": str(model.complexity),
        "inputs": f"{len(columns_used(model.tree))} of {len(judged.dataset.inputs)}",
    }
    tiles = [_tile(value, label) for label, value in scores.items()]
    tiles.append(_poles(judged.poles) if ready else _tile("Checking…", "poles in range"))
    return tiles, editing.change_of(judged.run, model), _expanded(judged)


@callback(
    Output(ids.MODEL_VERDICT, "children"),
    Input(ids.SELECTED, "data"),
    Input(ids.PICKS, "data"),
    Input(ids.STATUS, "className"),
    pole_wait.READY,
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_verdict(model_id: str | None, picks: Any, status: str, ready: bool, run_id: str) -> list[Component]:
    """It weighs the model against the front, so it is made again when the picks move or the search ends."""
    judged = subject(run_id, model_id)
    if not ready:
        return [html.P(pole_wait.NOT_YET, className="hint")]
    verdict = judged.verdict
    lead, rest = verdict.lead_and_rest
    return [
        html.P([html.B(lead, className=None if verdict.trusted else "untrusted"), rest]),
        *(html.P(each, className="warning") for each in verdict.warnings),
    ]


def _tile(value: str, label: str) -> Component:
    return html.Div([html.B(value), label])


def _expanded(judged: Subject) -> str | None:
    """The formula in the file's own columns, if it uses a derived one."""
    about = judged.run.about
    expansion = remembered(
        judged.dataset,
        "expansion",
        lambda: expansion_of(about.inputs, Encoding.from_json(about.source.encoding)),
    )
    if (tree := expansion.of(judged.tree)) == judged.tree or size(tree) > _LONGEST_EXPANSION:
        return None
    return f"Expanded: {short_text(tree, expansion.inputs, digits(judged.run, judged.tree))}"


def _poles(findings: list[Finding]) -> Component:
    gravest = findings[0].gravity if findings else None
    kind = "poles" if gravest in (None, Gravity.NOT_RULED_OUT) else "poles proven"
    return html.Button([html.B(_POLES[gravest]), "poles in range"], className=kind, title="Open Checks")


clientside_callback(
    ClientsideFunction("model", "show"),
    Output(ids.MODEL_TITLE, "children"),
    Output(ids.MODEL_BADGE, "children"),
    Input(ids.MODEL, "data"),
    Input(ids.PICKS, "data"),
    State(ids.PICK_LABELS, "data"),
)
