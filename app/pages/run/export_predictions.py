"""The dialog that predicts the rows of an uploaded file. `assets/shared/export.js` sends the file."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, ctx, dcc, html
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.exports.subject import Subject
from srcore.expressions.printing import short_number
from srcore.expressions.tree import group_parameters
from srcore.store.catalog import open_answer
from srcore.store.system import System
from srcore.tables.encoding import Encoding
from srcore.tables.limits import MAX_BYTES
from srcore.tables.phrases import counted, named
from srcore.tables.reading import read_table, sheet_names
from srcore.tables.table import DATE_ORDERS, DECIMALS, Column, Kind, Reading, Table
from srcore.workbench.exporting import subjects_of
from srcore.workbench.prediction import Prediction, predict_each

from .. import uploads
from ..new.fields import options, worded

DIALOG = "export-predictions"
_FILE, _NEEDS, _RESULT = "predict-file", "predict-needs", "predict-result"
_MENUS = {"sheet": "predict-sheet", "decimal": "predict-decimal", "date_order": "predict-dates"}
"""By the field of `Reading` that each sets."""
_DOUBTS = {"decimal": Kind.NUMBER, "date_order": Kind.DATE}
"""The kind of column whose doubt a menu settles."""
_STATE = "predict-state"
_NEW_GROUPS, _FIT_FILE = "predict-new-groups", "predict-fit-file"
_SHOWN_ROWS, _SHOWN_COLUMNS = 8, 5


def layout() -> list[Component]:
    limit: dict[str, Any] = {"data-max-bytes": MAX_BYTES, "data-too-large": uploads.TOO_LARGE}
    choice = [
        html.Button("Choose a file", id="predict-choose", className="button", **limit),
        html.Span(id=_STATE, className="hint", role="status"),
    ]
    fitting = [
        html.Button("Fit new groups…", id="predict-fit-choose", className="button", **limit),
        html.Span(
            "Choose a file with a few of their rows, and their targets.",
            id="predict-fit-state",
            className="hint",
            role="status",
        ),
    ]
    marks = {mark: name for name, mark in DECIMALS.items()}
    menus = [
        _menu("sheet", "Sheet", {}, allowDeselect=False),
        _menu("decimal", "Decimal mark", marks, placeholder="automatic"),
        _menu("date_order", "Dates", DATE_ORDERS, placeholder="automatic"),
    ]
    return [
        html.P(id=_NEEDS, className="hint"),
        html.Div(choice, className="export-foot"),
        html.Div(fitting, id=_NEW_GROUPS, className="export-foot", hidden=True),
        html.Div(menus, className="export-reading"),
        dcc.Loading(html.Div(id=_RESULT), type="dot", color="var(--accent)", delay_show=300),
        dcc.Store(id=_FILE),
        dcc.Store(id=_FIT_FILE),
    ]


def _menu(name: str, label: str, choices: Mapping[str, str], **more: Any) -> Component:
    return dmc.Select(id=_MENUS[name], label=label, data=options(choices), size="xs", display="none", **more)


@callback(
    Output(_NEEDS, "children"),
    Input(f"{DIALOG}-model", "data"),
    prevent_initial_call=True,
)
def show_needs(chosen: dict[str, str]) -> str:
    try:
        subjects = subjects_of(open_answer(chosen["run"]), chosen["model"])
    except UserError as error:
        return str(error)
    columns, who = _columns(subjects), "The set of models" if subjects[1:] else "The model"
    needs = f"needs {named(columns, 20)}, in any order" if columns else "is a constant, and needs no column"
    return f"Choose a table in any format that a search reads. {who} {needs}."


def _columns(subjects: Iterable[Subject]) -> list[str]:
    return list(dict.fromkeys(name for each in subjects for name in each.columns))


@callback(
    output={
        "result": Output(_RESULT, "children"),
        "typed": {name: Output(id, "value") for name, id in _MENUS.items()},
        "display": {name: Output(id, "display") for name, id in _MENUS.items()},
        "sheets": Output(_MENUS["sheet"], "data"),
        "no_groups": Output(_NEW_GROUPS, "hidden"),
    },
    inputs={
        "file": Input(_FILE, "data"),
        "fit_file": Input(_FIT_FILE, "data"),
        "typed": {name: Input(id, "value") for name, id in _MENUS.items()},
        "chosen": Input(f"{DIALOG}-model", "data"),
    },
    prevent_initial_call=True,
)
def show_predictions(
    file: dict[str, str] | None,
    fit_file: dict[str, str] | None,
    typed: dict[str, Any],
    chosen: dict[str, Any],
) -> dict[str, Any]:
    typed = dict.fromkeys(_MENUS) if ctx.triggered_id == _FILE else dict(typed)
    sheets: list[str] = []
    result: list[Component] = []
    offered = {name for name in _DOUBTS if typed[name]}
    has_groups = False
    try:
        if file:
            path, run = _uploaded(file), open_answer(chosen["run"])
            has_groups = any(group_parameters(each.tree) for each in subjects_of(run, chosen["model"]))
            fit_on = _uploaded(fit_file) if fit_file and has_groups else None
            sheets, reading = list(sheet_names(path)), Reading(**typed)
            call = {"threshold": chosen["threshold"]} if chosen.get("threshold") is not None else {}
            try:
                predictions = predict_each(run, path, reading, chosen["model"], fit_on=fit_on, **call)
            except UserError:
                about = (run.members[0] if isinstance(run, System) else run).about
                known = Encoding.from_json(about.source.encoding).spellings
                offered |= _open_to_choice(read_table(path, reading, known=known))
                raise
            offered |= _open_to_choice(predictions[0].table)
            typed["sheet"] = predictions[0].table.reading.sheet
            asked = {name: value for name, value in typed.items() if value}
            asked |= {"fit_on": fit_file["key"]} if fit_file and fit_on else {}
            query = urlencode({"model": chosen["model"]} | asked | call)
            link = f"/downloads/{run.id}/predictions/{file['key']}?{query}"
            result = _result(predictions, link)
    except UserError as error:
        result = [html.Div(worded(error), className="notice error", role="alert")]
    if sheets[1:]:
        offered.add("sheet")
    display = {name: "block" if name in offered else "none" for name in _MENUS}
    return {
        "result": result,
        "typed": typed,
        "display": display,
        "sheets": sheets,
        "no_groups": not has_groups,
    }


def _uploaded(file: Mapping[str, str]) -> Path:
    if "error" in file:
        raise UserError(file["error"])
    return uploads.path_of(file["key"])


def _open_to_choice(table: Table) -> set[str]:
    """The menus for what the reader had to decide, or could not."""
    return {
        name
        for name, kind in _DOUBTS.items()
        if getattr(table.reading, name) or any(each.kind is kind and each.doubt for each in table.columns)
    }


def _results(prediction: Prediction) -> dict[str, list[str]]:
    """The first rows' cells, by heading."""

    def numbers(values: np.ndarray, digits: int) -> list[str]:
        return [short_number(value, digits) for value in values[:_SHOWN_ROWS]]

    results = {"Prediction": numbers(prediction.values, 6)}
    if prediction.called is not None and (classes := prediction.subject.classes):
        labels = [classes.labels[int(each)] for each in prediction.called[:_SHOWN_ROWS]]
        results = {"Prediction": labels, f"P({classes.positive})": numbers(prediction.values, 4)}
    if prediction.band:
        results |= {
            "Lowest member": numbers(prediction.band[0], 4),
            "Highest member": numbers(prediction.band[1], 4),
        }
    return results


def _as_written(column: Column, row: int) -> str:
    return column.cell(row) if column.written is None else column.written[row].as_py()


def _badge(predictions: list[Prediction], row: int) -> Component | None:
    if any(each.outside[row] for each in predictions):
        return html.Span("outside range", className="badge", title="An input is outside its training range")
    if any(each.far is not None and each.far[row] for each in predictions):
        return html.Span("far from rows", className="badge", title="No training row is near these inputs")
    return None


def _result(predictions: list[Prediction], link: str) -> list[Component]:
    table, values = predictions[0].table, np.array([each.values for each in predictions])
    columns = [table.column(name) for name in _columns(each.subject for each in predictions)[:_SHOWN_COLUMNS]]
    results = {
        heading + f" of {each.subject.target}" * bool(predictions[1:]): np.where(
            np.isnan(each.values[:_SHOWN_ROWS]), "–", cells
        ).tolist()
        for each in predictions
        for heading, cells in _results(each).items()
    }
    notes = dict.fromkeys(note for each in predictions for note in each.notes)
    head = html.Tr([html.Th(name) for name in ("Row", *results, *(each.name for each in columns))])
    rows = [
        html.Tr(
            [
                html.Td([int(table.row_numbers[row]), _badge(predictions, row)]),
                *(html.Td(each[row]) for each in results.values()),
                *(html.Td(_as_written(column, row)) for column in columns),
            ]
        )
        for row in range(min(table.rows, _SHOWN_ROWS))
    ]
    shown = f" The first {_SHOWN_ROWS} are shown." if table.rows > _SHOWN_ROWS else ""
    foot = [
        html.Span(
            f"Predicted {np.isfinite(values).all(axis=0).sum():,} of {counted(table.rows, 'row')}.{shown}",
            className="hint",
        ),
        html.A("Download as CSV", id="predict-download", href=link, download="", className="button primary"),
    ]
    return [
        html.Div(html.Table([html.Thead(head), html.Tbody(rows)]), className="export-rows"),
        html.Div([html.Div(worded(note)) for note in notes], className="notice"),
        html.Div(foot, className="export-foot"),
    ]
