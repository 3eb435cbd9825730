"""The metavariables of a library, each with its plot, and the user's own."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.expressions.printing import short_text, text
from srcore.expressions.tree import Tree, evaluate
from srcore.library.metavariables import Census, Metavariable
from srcore.library.models import Library, runs_of
from srcore.library.reframing import LONGEST_NAME, metavariable, suggested_name
from srcore.problem.rows import some_rows, spans_decades, subset, training_sample

from ...figures.thumbnail import ends, thumbnail
from . import ids, reading

NAMES = {"type": ids.METAVARIABLE_NAME, "index": ALL}
_CARDS, SUMS, _MORE = "metavariable-cards", "metavariable-sums", "more-metavariables"
_OWN, _ADD, ADDED = "own-metavariable", "add-metavariable", "added-metavariables"
_NAMED = "named-metavariables"
"""A store with the names that they had on the last visit."""
_AT_A_TIME = 8
_ROWS_PLOTTED = 250


def layout(ticks: Mapping[str, Any]) -> Component:
    aria: dict[str, Any] = {"aria-label": "Your own metavariable"}
    own = [
        dmc.TextInput(
            id=_OWN,
            placeholder="Your own, such as a/b",
            value="",
            size="xs",
            spellCheck=False,
            debounce=True,
            **aria,
        ),
        html.Button("Add", id=_ADD, className="button"),
    ]
    head = [
        html.H2("Metavariables", className="panel-title"),
        html.Span(
            "The commonest parts, without their constants. Tick those that make sense.", className="hint"
        ),
        html.Span(className="spacer"),
        dmc.Checkbox(id=SUMS, label="With sums", checked=ticks.get("sums", True), size="xs"),
        html.Div(own, className="own"),
    ]
    cards = html.Div(id=_CARDS, className="metavariables")
    return html.Section(
        [
            html.Div(head, className="panel-head"),
            dmc.CheckboxGroup(id=ids.METAVARIABLES, value=ticks.get("metavariables", []), children=cards),
            html.Button("Show more", id=_MORE, className="button quiet", hidden=True),
            dcc.Store(id=ADDED, data=ticks.get("added", [])),
            dcc.Store(id=_NAMED, data=ticks.get("names", {})),
        ],
        className="panel",
    )


def names_by_key(names: list[str], fields: list[dict[str, str]]) -> dict[str, str]:
    return {field["index"]: name or "" for field, name in zip(fields, names, strict=True)}


@callback(
    Output(ADDED, "data"),
    Output(ids.METAVARIABLES, "value", allow_duplicate=True),
    Output(_OWN, "value"),
    Output(_OWN, "error"),
    Input(_ADD, "n_clicks"),
    Input(_OWN, "n_submit"),
    State(_OWN, "value"),
    State(ADDED, "data"),
    State(ids.METAVARIABLES, "value"),
    State(ids.POOL, "data"),
    prevent_initial_call=True,
)
def add_own(
    clicks: int, submits: int, typed: str, added: list[str], chosen: list[str], pool: reading.Pool | None
) -> tuple[Any, ...]:
    try:
        library = reading.library_of(pool)
        formula = text(metavariable(library, library.symbols.spelt_out(typed)), library.dataset.inputs)
    except UserError as problem:
        return no_update, no_update, no_update, str(problem)
    return [formula, *added], list(dict.fromkeys([*chosen, formula])), "", None


@callback(
    Output(_CARDS, "children"),
    Output(_MORE, "hidden"),
    Output(ids.METAVARIABLES, "value"),
    Input(ids.POOL, "data"),
    Input(ids.REGION, "data"),
    Input(ADDED, "data"),
    Input(SUMS, "checked"),
    Input(_MORE, "n_clicks"),
    State(ids.METAVARIABLES, "value"),
    State(NAMES, "value"),
    State(NAMES, "id"),
    State(_NAMED, "data"),
    on_error=reading.leave_as_it_is,
)
def show_metavariables(
    pool: reading.Pool | None,
    region: list[float] | None,
    added: list[str],
    with_sums: bool,
    more: int | None,
    chosen: list[str],
    names: list[str],
    fields: list[dict[str, str]],
    named: dict[str, str],
) -> tuple[Any, ...]:
    """Those that the user typed or ticked stay on show, with their names, whatever the region."""
    library, models = reading.counted(pool, region)
    census, inputs, wanted = Census(library, models), library.dataset.inputs, _AT_A_TIME * (1 + (more or 0))
    found = list(islice((each for each in census.commonest() if with_sums or not each.is_sum), wanted + 1))
    common = {text(each.tree, inputs): (each.tree, each) for each in found[:wanted]}
    own: dict[str, tuple[Tree, Metavariable | None]] = {}
    for formula in (*added, *chosen):
        if formula not in common:
            with suppress(UserError):  # it was chosen for other runs
                own[formula] = (tree := metavariable(library, formula)), census.of(tree)
    given, voters = named | names_by_key(names, fields), len(runs_of(models))
    cards = [
        _card(library, formula, tree, count, voters, given.get(reading.key_of(formula), ""))
        for formula, (tree, count) in (own | common).items()
    ]
    still = [formula for formula in chosen if formula in own or formula in common]
    none = html.P("These models have no such parts. You can type your own.", className="hint")
    return cards or none, len(found) <= wanted, no_update if still == chosen else still


def _card(
    library: Library,
    formula: str,
    tree: Tree,
    count: Metavariable | None,
    voters: int,
    name: str,
) -> Component:
    sample = training_sample(library.dataset)
    rows = subset(sample, some_rows(len(sample.y), _ROWS_PLOTTED))
    shown, key = short_text(tree, library.symbols.names), reading.key_of(formula)
    aria: dict[str, Any] = {"aria-label": f"Name for {shown}"}
    field = dmc.TextInput(
        id={"type": ids.METAVARIABLE_NAME, "index": key},
        value=name,
        placeholder=suggested_name(library, tree) or "optional",
        leftSection="Name",
        leftSectionWidth=48,
        inputProps={"maxLength": LONGEST_NAME},
        size="xs",
        **aria,
    )
    head = [
        dmc.Checkbox(value=formula, label=shown, size="xs"),
        html.B(f"{count.share:.0%}" if count else ""),
    ]
    runs = (
        f"In {count.runs} of {voters} {'run' if voters == 1 else 'runs'}"
        if count
        else "Too long to be counted"
    )
    return html.Div(
        [
            html.Div(head, className="title", title=formula),
            _plot(evaluate(tree, rows.x), rows.y, library.symbols.target.name),
            html.Div([html.Span(runs, className="hint"), field], className="naming"),
        ],
        className="metavariable",
        key=key,
    )


def _plot(x: np.ndarray, y: np.ndarray, target: str) -> Component:
    def placed(values: np.ndarray) -> np.ndarray:
        return np.log(values) if spans_decades(values) else values

    def axis(values: np.ndarray, title: str) -> list[Component]:
        least, most = ends(values)
        return list(map(html.Span, (least, title + " (log)" * spans_decades(values), most)))

    dots = html.Div(className="dots", style={"maskImage": f'url("{thumbnail(placed(x), placed(y))}")'})
    parts = [
        html.Div(axis(y, target), className="up"),
        html.Div(dots),
        html.Div(axis(x, ""), className="across"),
    ]
    return html.Div(parts, className="scatter")
