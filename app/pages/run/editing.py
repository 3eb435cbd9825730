"""Pinning and editing the selected model, and the line that says what an edit changed.

A control names its action in data attributes. `assets/run/editing.js` sends them here, as one request.
"""

from typing import Any

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html, set_props
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.expressions.parsing import FormulaError
from srcore.expressions.tree import Parameter, constants_of
from srcore.fitting.template import Template
from srcore.fitting.typed import misspelt, without_target
from srcore.problem.model import Model
from srcore.runs.creation import create_from
from srcore.store.catalog import open_run
from srcore.store.own import OwnModel
from srcore.store.run import Run
from srcore.workbench import editing

from ...views import wording
from .. import ids as shell_ids
from . import ids

REQUEST = "edit-request"
ANSWER = "edit-answer"
CHANGE = "model-change"
PIN = "pin"


def action(label: str, name: str, title: str = "", kind: str = "", **details: Any) -> Component:
    """A button whose request holds the action's name and these details."""
    data: dict[str, Any] = {f"data-{key}": value for key, value in {"action": name, **details}.items()}
    return html.Button(label, className=f"button {kind}".strip(), title=title, **data)


def stores(run: Run) -> list[Component]:
    return [dcc.Store(id=ids.SAVED, data=_saved(run)), dcc.Store(id=REQUEST), dcc.Store(id=ANSWER)]


def buttons() -> list[Component]:
    return [
        html.Button("Pin", id=PIN, className="button", title="Keep this model, with a note, under Pins"),
        html.Button("Edit", id="edit", className="button", title="Change this formula, or type your own"),
    ]


def node_buttons() -> list[Component]:
    return [action("Prune", "prune-node", "Make a model without this part, and refit it")]


def change_line() -> Component:
    return html.Div(id=CHANGE, className="change", role="status")


@callback(Output(ANSWER, "data"), Input(REQUEST, "data"), State(ids.RUN, "data"), prevent_initial_call=True)
def act(request: dict[str, Any], run_id: str) -> dict[str, Any]:
    try:
        run = open_run(run_id)
        answer = _answer(run, request)
        set_props(ids.SAVED, {"data": _saved(run)})
    except UserError as error:
        answer = {
            "error": str(error),
            "position": error.position if isinstance(error, FormulaError) else None,
        }
    return answer | {"request": request}


def _answer(run: Run, request: dict[str, Any]) -> dict[str, Any]:
    before = model = run.model(request["model"])
    if "text" in request:
        model = editing.typed(run, request["text"], model)
    match request["action"]:
        case "pin":
            run.pin(model.id)
        case "unpin":
            run.unpin(model.id)
        case "discard":
            run.discard_own(model.id)
            return {"select": model.parent if isinstance(model, OwnModel) else None}
        case "search" | "search-pins" as name:
            seeds = [model.id] if name == "search" else run.pinned()
            set_props(shell_ids.LAUNCH, {"data": create_from(run, seeds).id})
        case "refit" | "refit-all" if model is before and (reason := _why_no_refit(model)):
            return {"select": model.id, "remark": reason}
        case name:
            edited = _edited(run, model, request)
            typos = _typos(run, request)
            remark = _unchanged(before, name) if edited.id == before.id and not typos else typos
            return {"select": edited.id, "remark": remark, "keepText": bool(typos)}
    return {}


def _edited(run: Run, model: Model, request: dict[str, Any]) -> Model:
    match request["action"]:
        case "refit" | "refit-all" as name:
            return editing.refitted(run, model, all_rows=name == "refit-all")
        case "free":
            return editing.with_constant_fixed(run, model, int(request["place"]), None)
        case "fix" | "round":
            return editing.with_constant_fixed(run, model, int(request["place"]), _number(request["value"]))
        case "prune":
            return editing.pruned(run, model, request["path"])
    return model


def _why_no_refit(model: Model) -> str:
    constants = constants_of(model.tree).values()
    if not constants:
        return "This formula has no constant to fit. To give it one, type a new name, as in k*(…)."
    if not any(isinstance(each, Parameter) for each in constants):
        return "Every constant is fixed, so there is nothing to refit. Press Free beside one to fit it."
    return ""


def _number(typed: str) -> float:
    try:
        return float(typed.replace("−", "-"))
    except ValueError:
        raise UserError(f"A constant must be a number such as 2.5, not {typed[:60]!r}.") from None


def _unchanged(model: Model, action: str) -> str:
    cause = "Its constants already fit best" if action.startswith("refit") else "Nothing changed"
    return f"{cause}, so this is still {model.id}."


def _typos(run: Run, request: dict[str, Any]) -> str:
    if "text" not in request:
        return ""
    names = Template.typed(without_target(request["text"], run.about.target), run.about.inputs).names
    return " ".join(misspelt(names, run.about.inputs))


def _saved(run: Run) -> dict[str, list[str]]:
    return {"own": [model.id for model in run.own_models()], "pinned": run.pinned()}


def change_of(run: Run, model: Model) -> list[Component | str] | None:
    """What the change line says of a user's own model."""
    if not isinstance(model, OwnModel) or not model.parent:
        return None
    name = run.about.settings.objective.name
    before = editing.scores_of(run, run.model(model.parent).tree, model.all_rows)
    train, validation = before.train_error, before.validation_error
    errors = {f"{name} on all rows" if model.all_rows else f"Training {name}": (train, model.train_error)}
    # A parent that was fitted on all rows has no validation error to compare with.
    compared = run.model(model.parent).validation_error is not None
    if compared and validation is not None and model.validation_error is not None:
        errors["Validation"] = validation, model.validation_error
    amounts = wording.changes(errors.values())
    changes = [_change(label, *errors[label], amount) for label, amount in zip(errors, amounts, strict=True)]
    if model.all_rows:
        changes.append(html.Span("No rows are left to validate it."))
    parent = action(model.parent, "select", f"Go back to {model.parent}", "link", model=model.parent)
    return [html.Div(["From ", parent, f": {model.change}"], title=model.change), html.Div(changes)]


def _change(label: str, before: float, after: float, amount: str) -> Component:
    trend = html.B(amount, className="worse" if after > before else "better")
    return html.Span([f"{label} {wording.error(before)} → {wording.error(after)} ", trend])


clientside_callback(
    ClientsideFunction("editing", "answered"), Input(ANSWER, "data"), prevent_initial_call=True
)
clientside_callback(
    ClientsideFunction("editing", "follow"),
    Output(PIN, "children"),
    Input(ids.SELECTED, "data"),
    Input(ids.SAVED, "data"),
    Input(ids.NODE, "data"),
)
