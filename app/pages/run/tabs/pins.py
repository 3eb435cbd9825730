"""The Pins tab: the pinned models side by side, each with its note."""

import re
from dataclasses import replace
from typing import Any

from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from srcore.expressions.printing import short_text
from srcore.expressions.tree import columns_used
from srcore.store.catalog import open_run
from srcore.store.own import Pin, has_seen_all_rows
from srcore.store.run import LONGEST_NOTE, Run

from ....figures.theme import GRAPH_CONFIG, Theme, theme_named
from ....views import wording
from ....views.goodness import headline, picture
from ....views.scales import digits
from ...ids import THEME
from .. import ids
from ..editing import action
from ..reading import leave_as_it_is, subject

PINS = "pins"
DRAWN = "pins-drawn"
_EMPTY = "Nothing is pinned yet. Press Pin to keep the selected model here, with a note, beside others."


def layout() -> list[Component]:
    notice = html.Div(className="notice edit-notice", role="alert")
    return [notice, html.Div(id=PINS), dcc.Store(id=DRAWN)]


@callback(
    Output(PINS, "children"),
    Output(DRAWN, "data"),
    Input(ids.TAB, "value"),
    Input(ids.SAVED, "data"),
    Input(THEME, "data"),
    State(DRAWN, "data"),
    State(ids.SELECTED, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_pins(tab: str, _: Any, theme: str, drawn: Any, selected: str, run_id: str) -> tuple[Any, Any]:
    run = open_run(run_id)
    if tab != "Pins" or drawn == (wanted := [run.pinned(), theme, repr(run.about.settings)]):
        raise PreventUpdate
    if not (pins := run.pins()):
        return html.P(_EMPTY, className="hint"), wanted
    cards = [_card(run, pin, pin.model.id == selected, theme_named(theme)) for pin in pins]
    title = "Start a new search from the pinned models"
    search = action("Search from these", "search-pins", title, model=pins[0].model.id)
    return [html.Div(cards, className="pin-cards"), search], wanted


def _card(run: Run, pin: Pin, selected: bool, theme: Theme) -> Component:
    model, inputs, error = pin.model, run.about.inputs, run.about.settings.objective.name
    judged, whole = subject(run.id, model.id), has_seen_all_rows(model)
    name, train, validation = headline(judged)
    facts = {"Complexity": str(model.complexity)}
    for rows, score, headlined in (
        ("all rows" if whole else "training", model.train_error, train),
        ("validation", model.validation_error, validation),
    )[: 1 + bool(run.about.validation_rows)]:
        facts[f"{error}, {rows}"] = wording.error(score)
        facts[f"{name}, {rows}"] = headlined
    facts["Inputs"] = f"{len(columns_used(model.tree))} of {len(inputs)}"
    head = [
        action(model.id, "select", f"Select {model.id}", "link", model=model.id),
        action("Unpin", "unpin", "The note is kept, in case you pin it again", "quiet", model=model.id),
    ]
    figure, _ = picture(judged, replace(theme, selected=theme.accent))
    figure["layout"] |= {
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
        "font": figure["layout"]["font"] | {"size": 10},
    }
    note: dict[str, Any] = {
        "aria-label": f"Note on {model.id}",
        "placeholder": "Note",
        "maxLength": LONGEST_NOTE,
        "data-address": f"/notes/{run.id}/{model.id}",
    }
    state: dict[str, Any] = {"data-model": model.id, "aria-current": str(selected).lower()}
    return html.Div(
        [
            html.Div(head, className="pin-head"),
            html.Div(
                _breakable(short_text(model.tree, inputs, digits(run, model.tree))), className="pin-formula"
            ),
            html.Div(
                [html.Div([label, html.B(value)]) for label, value in facts.items()], className="pin-facts"
            ),
            dcc.Graph(figure=figure, config=GRAPH_CONFIG, responsive=True, style={"height": 150}),
            html.Textarea(pin.note, className="pin-note", rows=2, **note),
        ],
        className="pin-card",
        key=model.id,
        **state,
    )


def _breakable(formula: str) -> list[Any]:
    """Lines may break after a product's or a fraction's sign, rather than inside a name."""
    return [each for piece in re.split(r"(?<=[·/(])", formula) for each in (piece, html.Wbr())]
