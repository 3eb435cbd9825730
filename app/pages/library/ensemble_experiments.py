"""What to measure next: a range for each input, and the settings within them to try."""

import codecs
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from srcore.diagnostics.experiments import USUAL_EXPERIMENTS, Experiments, Limits, ends_of
from srcore.diagnostics.questions import Question, questions_of
from srcore.errors import UserError
from srcore.library.ensembles import Gathering
from srcore.library.experiments import experiments_csv, experiments_for
from srcore.library.models import Library

from ...views.factors import answer_text
from ...views.subject import remembered
from ...views.wording import digits_to_resolve, number
from . import reading
from .ensemble_reading import choices, control_key, gathered, output_name
from .parts import table

_PANEL, _RANGES, _COUNT, _TABLE = "experiments", "experiment-ranges", "experiment-count", "experiment-table"
_DOWNLOAD, _FILE = "experiment-download", "experiment-file"
_COUNTS = (5, USUAL_EXPERIMENTS, 20, 50, 100)


def _field(key: Any, part: Any) -> dict[str, Any]:
    return {"experiment-limit": part, "input": key}


def _asked(kind: type[Input] | type[State]) -> dict[str, Any]:
    return {
        "chosen": choices(kind),
        "count": kind(_COUNT, "value"),
        "values": kind(_field(ALL, ALL), "value"),
        "fields": State(_field(ALL, ALL), "id"),
    }


def layout() -> Component:
    counts = [{"value": str(count), "label": f"{count} settings"} for count in _COUNTS]
    aria: dict[str, Any] = {"aria-label": "The number of settings"}
    head = [
        html.H2("What to measure next", className="panel-title"),
        dmc.Select(
            id=_COUNT,
            data=counts,
            value=str(USUAL_EXPERIMENTS),
            size="xs",
            w=120,
            allowDeselect=False,
            **aria,
        ),
        html.Span("Where the members disagree most, apart from your rows and each other.", className="hint"),
        html.Span(className="spacer"),
        html.Button("Download as CSV", id=_DOWNLOAD, className="button", disabled=True),
    ]
    hint = "A blank limit is that of the training rows. Columns that no member needs are not listed."
    body = [html.Div([html.Div(id=_RANGES), html.P(hint, className="hint")]), html.Div(id=_TABLE)]
    parts = [html.Div(head, className="panel-head"), html.Div(body, className="body"), dcc.Download(id=_FILE)]
    return html.Section(parts, id=_PANEL, className="panel", hidden=True)


@callback(
    Output(_RANGES, "children"),
    Output(_PANEL, "hidden"),
    inputs={"chosen": choices()},
    state={"fields": State(_field(ALL, ALL), "id"), "values": State(_field(ALL, ALL), "value")},
)
def show_ranges(chosen: list[Any], fields: list[dict[str, str]], values: list[Any]) -> tuple[Any, bool]:
    try:
        factors = _questions(*gathered(chosen))
    except UserError:
        return no_update, True
    if {each["input"] for each in fields} == set(map(control_key, factors)):
        return no_update, not factors
    typed = _typed(fields, values)
    return [_range(factor, typed.get(control_key(factor), {})) for factor in factors], not factors


def _questions(library: Library, found: Gathering) -> list[Question]:
    questions = remembered(
        library.dataset, "questions", lambda: questions_of(library.dataset, library.encoding)
    )
    return questions.behind([found.ensemble.tree])


def _typed(fields: list[dict[str, str]], values: list[Any]) -> dict[str, dict[str, Any]]:
    typed: dict[str, dict[str, Any]] = {}
    for field, value in zip(fields, values, strict=True):
        typed.setdefault(field["input"], {})[field["experiment-limit"]] = value
    return typed


def _range(factor: Question, typed: dict[str, Any]) -> Component:
    def common(part: str, label: str) -> dict[str, Any]:
        return {
            "id": _field(control_key(factor), part),
            "size": "xs",
            "aria-label": f"{factor.name}, {label}",
        }

    def end(part: str, label: str, usual: float) -> Component:
        placeholder = answer_text(factor, usual)
        return dmc.TextInput(
            value=typed.get(part, ""), placeholder=placeholder, debounce=400, **common(part, label)
        )

    name = html.Span(factor.name, className="name", title=factor.name)
    if not factor.levels:
        return html.Div(
            [name, end("low", "from", factor.low), "to", end("high", "to", factor.high)],
            key=control_key(factor),
        )
    levels = [{"value": str(code), "label": level} for code, level in enumerate(factor.levels)]
    menu = dmc.MultiSelect(
        data=levels, value=typed.get("levels", []), placeholder="any", **common("levels", "values")
    )
    return html.Div([name, menu], key=control_key(factor))


def _suggested(
    library: Library, found: Gathering, count: str, fields: list[dict[str, str]], values: list[Any]
) -> Experiments:
    typed, limits = _typed(fields, values), dict[str, Limits]()
    for factor in _questions(library, found):
        given = typed.get(control_key(factor), {})
        if not factor.levels:
            limits[factor.key] = ends_of(factor, given.get("low") or "", given.get("high") or "")
        elif given.get("levels"):
            limits[factor.key] = list(map(int, given["levels"]))
    return experiments_for(library, found, limits, int(count))


@callback(Output(_TABLE, "children"), Output(_DOWNLOAD, "disabled"), inputs=_asked(Input))
def show_experiments(chosen: list[Any], **asked: Any) -> tuple[list[Component], bool]:
    try:
        library, found = gathered(chosen)
        experiments = _suggested(library, found, **asked)
    except UserError as error:
        return [html.Div(str(error), className="notice error", role="alert")], True
    rows = []
    for place, settings in enumerate(experiments.settings.T):
        low, middle, high = (
            each[place] for each in (experiments.lowest, experiments.predicted, experiments.highest)
        )
        digits = digits_to_resolve(middle, high - low)
        cells = [
            factor.written(value) if factor.levels or factor.dated else number(value, 15)
            for factor, value in zip(experiments.factors, settings, strict=True)
        ]
        rows.append(
            [place + 1, *cells, number(middle, digits), f"{number(low, digits)} to {number(high, digits)}"]
        )
    headings = ["", *(factor.name for factor in experiments.factors), output_name(library), "members"]
    notes = [html.Div(note, className="notice") for note in experiments.notes]
    return [*notes, html.Div(table(headings, rows), className="scrolls", tabIndex=0)], False


@callback(
    Output(_FILE, "data"),
    inputs={"_": Input(_DOWNLOAD, "n_clicks")},
    state=_asked(State),
    prevent_initial_call=True,
    on_error=reading.leave_as_it_is,
)
def download(_: int, chosen: list[Any], **asked: Any) -> dict[str, Any]:
    """Without the byte order mark, Excel does not read a CSV file as UTF-8."""
    library, found = gathered(chosen)
    experiments = _suggested(library, found, **asked)
    content = codecs.BOM_UTF8 + experiments_csv(experiments, library.settings.classifies).encode()
    return dcc.send_bytes(content, "measure-next.csv", "text/csv")
