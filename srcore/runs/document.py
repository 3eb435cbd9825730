"""The run document: what `--json` prints."""

import sqlite3
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from srcore.errors import UserError
from srcore.expressions.printing import formulas_by_group, sympy_text, values_by_group
from srcore.expressions.tree import Parameter, nodes
from srcore.fitting.forms import form_for
from srcore.json_text import json_text
from srcore.problem.front import are_rivals, front_of
from srcore.problem.model import Model
from srcore.runs.verdicts import verdict_on
from srcore.selection.pick_names import PICKS
from srcore.store import marks
from srcore.store.damage import Unreadable
from srcore.store.digests import digest
from srcore.store.rates import has_rates, record_of, solution_of
from srcore.store.run import Run, Summary
from srcore.store.state import Status
from srcore.store.system import System, SystemSummary, runs_of
from srcore.units.account import account_of, units_document
from srcore.units.columns import ColumnUnits, column_units


def document(run: Run | System) -> dict[str, Any]:
    if isinstance(run, System):
        return system_document(run)
    with run.snapshot():
        summary, totals, marked = run.summary(), run.stream.totals(), marks.read(run.results)
    about, state = summary.about, summary.state
    units = column_units(about.inputs, about.target, about.settings.unit)
    return {
        "id": run.id,
        "name": summary.name,
        "status": state.status,
        "message": state.message,
        "created": datetime.fromtimestamp(about.created, UTC).isoformat(timespec="seconds"),
        "file": about.source.file,
        "target": about.target,
        "inputs": about.inputs[:-1] if about.groups else about.inputs,
        "rows": {"train": about.train_rows, "validation": about.validation_rows},
        "notes": about.notes,
        "settings": about.settings.to_json(),
        "seconds": state.seconds,
        "guesses": state.guesses,
        "guesses_plotted": totals.guesses,
        "guesses_failed": totals.failed,
        "single_guesses_since": totals.singles_since,
        "disk_bytes": run.disk_bytes(),
        "error": about.settings.objective.name,
        "linear_error": state.linear_error,
        "random_error": state.random_error,
        "random_guesses": state.random_guesses,
        "improved_at": state.improved_at,
        "marks": [asdict(mark) for mark in marked],
        "units": units and units_document(units),
        "front": [_model(model, run, units) for model in summary.front],
        **state.picks,
        "verdict": summary.recommended and asdict(verdict_on(run, summary, summary.recommended)),
    }


def listed_text(folder: Path) -> str:
    """The document of the run in a folder, as JSON. It is worked out once for each state of the run."""
    return f'{{\n  "id": "{folder.name}",' + digest(folder, _without_id).removeprefix("{")


def keep_for_lists(run: Run | System) -> None:
    """Once a run has come to rest, so that no list has to open it."""
    if any(each.first.groups for each in runs_of(run)):
        return  # a formula for each group of each model can take seconds, and may never be asked for
    with suppress(UserError, sqlite3.Error):  # a list will say what is wrong
        # Or the last process to close the run would fold the journals, and so change its files.
        for each in {run, *runs_of(run)}:
            each.results.empty_journal()
            each.user.empty_journal()
        listed_text(run.folder)


def _without_id(run: Run | System) -> str:
    """The id is the folder's name, which can change while the files do not."""
    return json_text({key: value for key, value in document(run).items() if key != "id"})


def system_document(system: System) -> dict[str, Any]:
    """What is about one front, such as `target` and `recommended`, is of the first member."""
    members, summary, names = list(map(document, system.members)), system.summary(), system.outline.names
    state, sums = summary.state, ("guesses", "guesses_plotted", "guesses_failed")
    formulas = (
        model and sympy_text(model.tree, member.about.inputs)
        for member, model in zip(summary.members, summary.models, strict=True)
    )
    return {
        **members[0],
        "id": system.id,
        "name": summary.name,
        "status": state.status,
        "message": state.message,
        "notes": system.outline.notes,
        "seconds": state.seconds,
        **{key: sum(member[key] for member in members) for key in sums},
        "disk_bytes": summary.disk_bytes,
        "targets": names,
        "equations": dict(zip(names, formulas, strict=True)),
        "members": members,
        **(_of_rates(system, summary) if has_rates(system) else {}),
    }


def _of_rates(system: System, summary: SystemSummary) -> dict[str, object]:
    from srcore.exports.motion import described  # it loads every language

    record, equation = record_of(system), summary.models[0]
    motion = described(record.names, record.dates, solution_of(system))
    return motion | (_recommending(equation, system.members[0], summary.members[0]) if equation else {})


def _recommending(equation: Model, run: Run, summary: Summary) -> dict[str, object]:
    """An equation that was fitted on the trajectory takes the place of its rivals on the front."""
    units = column_units(summary.about.inputs, summary.about.target, summary.about.settings.unit)
    others = {
        each.id: each
        for each in summary.front
        if not are_rivals(each, equation.complexity, equation.train_error)
    }
    front = front_of((*others.values(), equation))
    picks = {name: id if id in others else equation.id for name, id in summary.state.picks.items()}
    return {"front": [_model(each, run, units) for each in front], **picks, "recommended": equation.id}


def unreadable_document(run: Unreadable) -> dict[str, Any]:
    """It has the keys that scripts rely on, so that one such run does not break them."""
    unknown = ("target", "rows", "seconds", "guesses", "guesses_plotted", *PICKS, "verdict")
    return {"id": run.id, "status": Status.FAILED, "message": run.message, "front": []} | dict.fromkeys(
        unknown
    )


def _model(model: Model, run: Run, units: ColumnUnits | None) -> dict[str, Any]:
    return {
        "id": model.id,
        "formula": sympy_text(model.tree, run.first.inputs),
        "size": model.size,
        "complexity": model.complexity,
        **model.finite_errors,
        **({"units": asdict(account_of(model.tree, units))} if units else {}),
        **_parts(model, run),
    }


def _parts(model: Model, run: Run) -> dict[str, Any]:
    """What a model has for each group, and in each hole and named parameter of a form."""
    about, tree, parts = run.first, model.tree, dict[str, Any]()
    if about.groups:
        parts["groups"] = formulas_by_group(tree, about.inputs, about.groups)
        parts["group_values"] = values_by_group(tree, about.groups)
    if about.settings.form and (form := form_for(run.dataset, about.settings)):
        found = form.parts_of(tree) or {}
        names = {hole: form.argument_names(hole, about.inputs) for hole in form.holes if hole in found}
        parts["holes"] = {
            hole: {"arguments": each, "formula": sympy_text(found[hole], each)}
            for hole, each in names.items()
        }
        parts["parameters"] = {
            each.name: each.value
            for each in nodes(tree)
            if type(each) is Parameter and each.name in form.parameters
        }
    return parts
