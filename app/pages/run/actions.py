"""What a button on a run's page can do to the run. Each action gives its outcome to `assets/run/page.js`."""

from typing import Any

from srcore.errors import UserError
from srcore.expressions.tree import Parameter, constants_of
from srcore.fitting.typed import misspelt
from srcore.library.races import CONTENDERS, replicated
from srcore.problem.model import Model
from srcore.runs import systems
from srcore.runs.creation import create_again
from srcore.runs.follow_ups import create_for_branch, create_for_relation
from srcore.store.own import OwnModel
from srcore.store.run import Run
from srcore.store.system import runs_of
from srcore.workbench import editing

from ...views.parent import whole_of
from . import telling

REPLICATES, HEATS = 5, 3


def act(run: Run, request: dict[str, Any]) -> dict[str, Any]:
    """The outcome may name the runs to `launch`, or the model to `select` and a `remark` on it."""
    whole = whole_of(run)
    match request["action"]:
        case "stop":
            whole.request_stop()
        case "pause":
            systems.pause(whole)
        case "go-on":
            return {"launch": whole.id} if systems.resume(whole) else {}
        case "again":
            return {"launch": systems.again(whole).id}
        case "replicate":
            return {"launch": [each.id for each in replicated(create_again(run), REPLICATES)]}
        case "race":
            return {"launch": [each.id for each in replicated(create_again(run), HEATS, CONTENDERS)]}
        case "mark" | "leave-out" | "unmark" | "search-marks":
            return telling.act(run, request)
        case "rename":
            for each in (run, *runs_of(whole)):
                each.set_symbols(request["symbols"])
        case _:
            return _on_a_model(run, request)
    return {}


def _on_a_model(run: Run, request: dict[str, Any]) -> dict[str, Any]:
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
            return {"launch": systems.again(whole_of(run), {run.id: seeds}).id}
        case "search-branch":
            return {"launch": create_for_branch(run, model.id, path_from(request["path"])).id}
        case "search-relation":
            traits = [request["trait"]] if "trait" in request else None
            return {"launch": create_for_relation(run, model.id, request["parameter"], traits).id}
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
        case "share" | "unshare" as name:
            return editing.with_constant_own(run, model, int(request["place"]), own=name == "unshare")
        case "prune":
            return editing.pruned(run, model, path_from(request["path"]))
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
    return " ".join(misspelt(editing.typed_template(run, request["text"]).names, run.about.inputs))


def path_from(text: str) -> tuple[int, ...]:
    """A part's path is written as `0.1` in the page."""
    return tuple(int(step) for step in text.split(".") if step)
