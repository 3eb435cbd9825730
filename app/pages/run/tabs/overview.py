"""The live tree, above the fit or the part that was clicked."""

from typing import Any

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from srcore.diagnostics.parts import Worth, part_values, worths
from srcore.expressions.paths import Path, part_at
from srcore.expressions.tree import columns_used

from ....figures.part import part_figure
from ....figures.theme import Figure, message_figure, theme_named
from ....figures.tree import tree_figure
from ....views import wording
from ....views.goodness import picture
from ....views.scales import digits, floor
from ....views.subject import Subject
from ...ids import THEME
from .. import editing, ids
from ..live_plot import graph
from ..reading import leave_as_it_is, subject
from .frame import shown

SHOWN = shown("Overview")
TITLE = "fit-title"
PART_BUTTONS = "part-buttons"
WHOLE = "show-whole"
TREE_HELP = "tree-help"
_TREE_HELP = "The stronger a node's colour, the more the error grows without it. Click one to plot it."


def layout() -> list[Component]:
    buttons = [*editing.node_buttons(), html.Button("Show the fit", id=WHOLE, className="button quiet")]
    head = [
        html.H3("Fit", id=TITLE, className="panel-title"),
        html.Span(id=ids.FIT_HINT, className="hint legend"),
        html.Span(buttons, id=PART_BUTTONS, className="part-buttons", hidden=True),
    ]
    aria: dict[str, Any] = {"aria-label": "The formula's tree. The arrow keys select a part."}
    return [
        html.Div(graph(ids.TREE_PLOT, responsive=False), className="tree", tabIndex=0, role="group", **aria),
        html.P(_TREE_HELP, id=TREE_HELP, className="caption tree-help"),
        html.Div(head, className="panel-head"),
        html.Div(graph(ids.FIT_PLOT), className="plot"),
        dcc.Store(id=ids.TREE_ROOM),
        dcc.Store(id=ids.NODE),
    ]


def _path(node: dict[str, Any] | None, model_id: str) -> Path | None:
    return tuple(node["path"]) if node and node["model"] == model_id else None


def _worths(judged: Subject) -> dict[Path, Worth]:
    return judged.result(
        "worths", lambda: worths(judged.tree, judged.dataset, judged.settings, floor(judged.run))
    )


@callback(
    Output(ids.TREE_PLOT, "figure"),
    Input(SHOWN, "data"),
    Input(ids.NODE, "data"),
    Input(ids.TREE_ROOM, "data"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_tree(
    model_id: str, node: dict[str, Any] | None, room: tuple[float, float] | None, theme: str, run_id: str
) -> Figure:
    if room is None:
        raise PreventUpdate
    judged = subject(run_id, model_id)
    if judged.is_long_sum:
        figure = message_figure("A long sum is drawn term by term, under Terms.", theme_named(theme))
        figure["layout"] |= {"width": room[0], "height": room[1]}
        return figure
    names, shown_digits = judged.dataset.inputs, digits(judged.run, judged.tree)
    figure = tree_figure(
        judged.tree, names, shown_digits, room, theme_named(theme), _worths(judged), _path(node, model_id)
    )
    figure["layout"]["meta"] = {"model": model_id}
    return figure


@callback(Output(TREE_HELP, "hidden"), Input(SHOWN, "data"), State(ids.RUN, "data"), on_error=leave_as_it_is)
def hide_tree_help(model_id: str, run_id: str) -> bool:
    """A long sum has no tree here, so assets/run/terms.css gives its room to the fit."""
    return subject(run_id, model_id).is_long_sum


@callback(
    Output(ids.FIT_PLOT, "figure"),
    Output(TITLE, "children"),
    Output(ids.FIT_HINT, "children"),
    Output(PART_BUTTONS, "hidden"),
    Input(SHOWN, "data"),
    Input(ids.NODE, "data"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_fit(
    model_id: str, node: dict[str, Any] | None, theme: str, run_id: str
) -> tuple[Figure, str, str, bool]:
    judged = subject(run_id, model_id)
    if (path := _path(node, model_id)) is not None:
        return *_part(judged, path, theme), False
    figure, drawn = picture(judged, theme_named(theme))
    figure["layout"]["uirevision"] = model_id
    hint = "● training   ○ validation" if judged.dataset.held_out.any() else "● training"
    if drawn < len(judged.dataset.y):
        hint += f"   {drawn:,} of {len(judged.dataset.y):,} rows, with the worst"
    return figure, "Fit", hint, True


def _part(judged: Subject, path: Path, theme: str) -> tuple[Figure, str, str]:
    part, worth = part_at(judged.tree, path), _worths(judged).get(path)
    if columns_used(part):
        figure = part_figure(part_values(part, judged.dataset), theme_named(theme), judged.classes)
    else:
        figure = message_figure("A constant is the same on every row.", theme_named(theme))
    hint = judged.text(part)
    if worth:
        hint = f"{judged.settings.objective.name} {wording.error(worth.error)} without {hint}"
    return figure, "Part", hint


clientside_callback(
    ClientsideFunction("model", "leavePart"),
    Output(ids.NODE, "data"),
    Input(WHOLE, "n_clicks"),
    Input(ids.SELECTED, "data"),
    State(ids.NODE, "data"),
    prevent_initial_call=True,
)
