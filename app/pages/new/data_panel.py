"""Choosing a table, and seeing how it was read."""

import io
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.tables.headings import split_heading
from srcore.tables.limits import MAX_BYTES
from srcore.tables.phrases import counted
from srcore.tables.reading import sheet_names
from srcore.tables.table import (
    DATE_ORDERS,
    DECIMALS,
    HIDDEN_ROWS,
    PLACEHOLDERS,
    SEPARATORS,
    Column,
    Kind,
    Reading,
    Table,
)

from ...examples import EXAMPLES
from .. import uploads
from . import ids, sources
from .fields import note_items, number_from, options, worded

PREVIEW_ROWS = 5
PREVIEW_COLUMNS = 60
_LONGEST_HEADING = 24

_LABELS = {
    "sheet": "Sheet",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header_row": "Header row (0: none)",
    "date_order": "Dates",
    "encoding": "Encoding",
    "hidden_rows": "Hidden rows",
    "placeholders": "Placeholders (-999)",
}
_CHOICES: dict[str, Mapping[str, str]] = {
    "sheet": {},
    "separator": {sign: name for name, sign in SEPARATORS.items()},
    "decimal": {sign: name for name, sign in DECIMALS.items()},
    "date_order": DATE_ORDERS,
    "hidden_rows": HIDDEN_ROWS,
    "placeholders": PLACEHOLDERS,
}
PROPS = {ids.SOURCE: "data"} | {ids.reading(name): "value" for name in _LABELS}


def typed_for(reading: Reading) -> dict[str, Any]:
    def typed(name: str, value: str | int | None) -> Any:
        return value if name in _CHOICES else "" if value is None else str(value)

    return {ids.reading(name): typed(name, getattr(reading, name)) for name in _LABELS}


def layout() -> Component:
    limit: Any = {"data-max-bytes": MAX_BYTES, "data-too-large": uploads.TOO_LARGE}
    drop_zone = [
        html.Button("Choose a file", id=ids.CHOOSE_FILE, className="button", **limit),
        html.Span("or drop one here, or paste cells", className="hint"),
        html.Span(
            "CSV, text, Excel, OpenDocument or Parquet, with a row for each case", className="hint wide"
        ),
    ]
    return html.Section(
        [
            dcc.Store(id=ids.SOURCE),
            dcc.Store(id=ids.OPENED),
            html.Div(
                [
                    html.H2("Data", id=ids.FILE_NAME, className="panel-title"),
                    html.Span(id=ids.SHAPE, className="hint"),
                ],
                className="panel-head",
            ),
            html.Div(drop_zone, className="drop-zone"),
            html.Div(
                [html.Span("Examples", className="hint"), *map(_example_button, EXAMPLES)],
                className="examples",
            ),
            html.Progress(id=ids.UPLOAD_PROGRESS, max="1", hidden=True, title="Upload"),
            html.Div(id=ids.READ_ERROR, className="notice error", role="alert"),
            html.Div(id=ids.PREVIEW, className="preview", tabIndex=0),
            html.Div(list(map(_control, _LABELS)), className="reading"),
            html.Ul(id=ids.READ_NOTES, className="remarks"),
        ],
        className="panel data-panel",
    )


def _example_button(key: str) -> Component:
    example = EXAMPLES[key]
    origin = "simulated" if example.simulated else "measured"
    return html.Button(
        [
            html.B(example.title),
            html.Span(origin, className="badge"),
            html.Span(example.about, className="hint"),
            html.Small(example.credit, className="hint"),
        ],
        id=ids.part("example", key),
        className="example",
        title=f"{example.about} ({example.credit or origin})",
    )


def _control(name: str) -> Component:
    """Blank while the reader decides. Its placeholder then shows what the reader took."""
    shared: Any = {"id": ids.reading(name), "label": _LABELS[name], "size": "xs", "disabled": True}
    if name in _CHOICES:
        return dmc.Select(data=options(_CHOICES[name]), clearable=True, **shared)
    return dmc.TextInput(debounce=True, **shared)


def _options(choices: Mapping[str, str], chosen: Any) -> Any:
    return options({**choices, **({chosen: choices.get(chosen, chosen)} if chosen else {})})


def controls(dependency: type, prop: str = "value") -> dict[str, Any]:
    return {name: dependency(ids.reading(name), prop) for name in _LABELS}


def reading_from(typed: Mapping[str, Any]) -> Reading:
    choices: dict[str, Any] = {name: typed[name] or None for name in _LABELS}
    choices["header_row"] = number_from(typed["header_row"], "The header row", whole=True)
    return Reading(**choices)


@callback(Output(ids.SOURCE, "data"), Input(ids.part("example", ALL), "n_clicks"), prevent_initial_call=True)
def choose_example(clicks: list[int | None]) -> Any:
    if not any(clicks):
        return no_update
    example = EXAMPLES[chosen := ctx.triggered_id["index"]]
    return {"key": uploads.keep(io.BytesIO(example.to_csv())), "name": example.name, "example": chosen}


@callback(
    output={
        "opened": Output(ids.OPENED, "data"),
        "stage": Output(ids.PAGE, "className"),
        "name": Output(ids.FILE_NAME, "children"),
        "shape": Output(ids.SHAPE, "children"),
        "error": Output(ids.READ_ERROR, "children"),
        "preview": Output(ids.PREVIEW, "children"),
        "notes": Output(ids.READ_NOTES, "children"),
        "typed": controls(Output),
        "taken": controls(Output, "placeholder"),
        "moot": controls(Output, "disabled"),
        "sheets": Output(ids.reading("sheet"), "data"),
    },
    inputs={"source": Input(ids.SOURCE, "data"), "typed": controls(Input)},
)
def open_table(source: dict[str, Any] | None, typed: dict[str, Any]) -> Any:
    if source is None:
        return no_update
    is_new = f"{ids.SOURCE}.data" in ctx.triggered_prop_ids and source["key"] is not None
    if is_new:
        typed = {name: None if name in _CHOICES else "" for name in _LABELS}
    shown = {"name": str(source["name"]), "typed": typed if is_new else dict.fromkeys(_LABELS, no_update)}
    try:
        reading = reading_from(typed)
        table = sources.table_of(source, reading)
    except UserError as error:
        return shown | _failure(error, source, typed)
    taken = table.reading.to_json()
    arises = {name: taken[name] is not None for name in _LABELS}
    for name, kind in (("date_order", Kind.DATE), ("decimal", Kind.NUMBER)):
        if any(column.kind is kind and column.doubt for column in table.columns):
            arises[name], taken[name] = True, None
    return shown | {
        "opened": {"source": source, "reading": reading.to_json()},
        "stage": "page new-page chosen opened",
        "shape": f"{counted(table.rows, 'row')} × {counted(len(table.columns), 'column')}",
        "error": None,
        "preview": _preview(table),
        "notes": note_items(table.notes),
        "taken": {
            name: "choose"
            if taken[name] is None
            else str(_CHOICES.get(name, {}).get(taken[name], taken[name]))
            for name in _LABELS
        },
        "moot": {name: not (arises[name] or typed[name]) for name in _LABELS},
        "sheets": _options({sheet: sheet for sheet in table.sheets}, typed["sheet"]),
    }


def _failure(error: UserError, source: dict[str, Any], typed: dict[str, Any]) -> dict[str, Any]:
    """Every control stays open with which another reading may mend it."""
    sheets: tuple[str, ...] = ()
    with suppress(UserError):
        sheets = tuple(sheet_names(sources.path_of(source)))
    moot = {"hidden_rows", "placeholders", *(() if sheets else ("sheet",))}
    return {
        "opened": None,
        "stage": "page new-page chosen",
        "shape": None,
        "error": worded(error),
        "preview": None,
        "notes": None,
        "taken": dict.fromkeys(_LABELS, "automatic"),
        "moot": {name: name in moot and not typed[name] for name in _LABELS},
        "sheets": _options({sheet: sheet for sheet in sheets}, typed["sheet"]),
    }


def _preview(table: Table) -> Component:
    columns = table.columns[:PREVIEW_COLUMNS]
    head = [html.Th("row"), *map(_heading, columns)]
    if len(table.columns) > len(columns):
        head.append(html.Th(f"and {len(table.columns) - len(columns):,} more"))
    body = [
        html.Tr([html.Td(int(number)), *(html.Td(_cell(column, row)) for column in columns)])
        for row, number in enumerate(table.row_numbers[:PREVIEW_ROWS])
    ]
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(body)])


def _cell(column: Column, row: int) -> str:
    """Numbers have a spreadsheet's 15 digits, which hide the rounding of its arithmetic."""
    text = column.cell(row)
    return f"{float(text):.15g}" if text and column.kind is Kind.NUMBER else text[:80]


def _heading(column: Column) -> Component:
    """The table of columns, just below, has the whole name."""
    facts = [str(column.kind), column.unit, f"{column.missing:,} missing" if column.missing else ""]
    label = column.name if len(column.name) <= _LONGEST_HEADING else split_heading(column.name).label
    return html.Th([label, html.Small(" · ".join(filter(None, facts)))], title=column.name)
