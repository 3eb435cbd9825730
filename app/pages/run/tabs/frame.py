"""What the tabs share."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.expressions.printing import short_number
from srcore.expressions.tree import Tree

from ....figures.formula import expression_html
from .. import ids

UNMOUNTED = "unmounted-tabs"
"""A store with the contents of tabs, by their panels' ids. Each mounted part slows every update."""


def slug(name: str) -> str:
    return name.lower().replace(" ", "-")


def panel(name: str) -> str:
    return f"panel-of-{slug(name)}"


def shown(name: str) -> str:
    """A store with the selected model's id. It changes only while that tab is open."""
    return f"shown-in-{slug(name)}"


def connect(names: Collection[str]) -> None:
    clientside_callback(
        ClientsideFunction("tabs", "mount"),
        [Output(panel(name), "children") for name in names],
        Input(ids.TAB, "value"),
        State(UNMOUNTED, "data"),
    )
    # One callback, and no outputs: Dash would prepare every tab's callbacks on each click.
    clientside_callback(
        ClientsideFunction("tabs", "follow"),
        Input(ids.SELECTED, "data"),
        Input(ids.TAB, "value"),
        *(State(shown(name), "data") for name in names),
    )


def views(id: str, names: Sequence[str]) -> Component:
    return dmc.SegmentedControl(id=id, data=list(names), value=names[0], size="xs", transitionDuration=0)


def select(id: str, label: str, **more: Any) -> Component:
    aria: dict[str, Any] = {"aria-label": label}
    return dmc.Select(id=id, size="xs", allowDeselect=False, **aria, **more)


def table(headings: Sequence[Any], rows: Iterable[Sequence[Any]], texts: Sequence[int] = (0,)) -> Component:
    """Columns hold numbers, but for those at the positions `texts`."""

    def cells(kind: Any, values: Sequence[Any]) -> Component:
        return html.Tr([kind(value, className="text" * (at in texts)) for at, value in enumerate(values)])

    body = html.Tbody([cells(html.Td, row) for row in rows])
    return html.Table([html.Thead(cells(html.Th, headings)), body], className="facts")


def number(value: float, digits: int = 4) -> str:
    return short_number(value, digits) if abs(value) < float("inf") else "–"


def digits_to_resolve(value: float, difference: float, least: int = 4) -> int:
    """Enough for two digits of the difference to show in the value."""
    return next(
        (digits for digits in range(least, 15) if abs(value) < abs(difference) * 10 ** (digits - 2)), 15
    )


def typeset(id: str) -> list[Component]:
    """A place for `typeset_rows`, which go to the store `id`."""
    return [dcc.Store(id=id), html.Div(id=f"{id}-rows", className="typeset")]


def typeset_row(tree: Tree | None, names: Sequence[str], digits: int, **texts: str) -> dict[str, str]:
    """The texts `title` and `note` stand above the formula, and `label` before it."""
    return {"html": expression_html(tree, names, digits) if tree else "", **texts}


def connect_typeset(id: str) -> None:
    clientside_callback(ClientsideFunction("tabs", "typeset"), Input(id, "data"), State(id, "id"))
