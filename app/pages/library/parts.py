"""Components that the library's views share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, State, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.diagnostics.factors import Factor

from ...figures.theme import GRAPH_CONFIG, LIGHT, message_figure
from ...views.factors import as_shown, digits_for


@dataclass(frozen=True)
class Sliders:
    """One for each input, or a menu for a category. `assets/library/sliders.js` draws them."""

    id: str

    @property
    def wanted(self) -> str:
        """A store for a list of `control`s."""
        return f"{self.id}-wanted"

    @property
    def values(self) -> str:
        """A store with the values that the user has set, by the factors' keys."""
        return f"{self.id}-values"

    def layout(self) -> list[Component]:
        stores = [dcc.Store(id=self.wanted), dcc.Store(id=self.values, data={})]
        return [html.Div(id=self.id, className="sliders"), *stores]

    def connect(self) -> None:
        clientside_callback(
            ClientsideFunction("sliders", "fill"), Input(self.wanted, "data"), State(self.id, "id")
        )


def control(factor: Factor, note: str, rank: int) -> dict[str, Any]:
    """The rank sets the order, and must not depend on the model."""
    shown = {"key": factor.key, "note": note, "rank": rank, "digits": digits_for(factor)}
    return vars(factor) | shown | {"typical": as_shown(factor, factor.typical)}


def graph(id: str) -> Component:
    blank = message_figure("", LIGHT)
    return dcc.Graph(id=id, figure=blank, config=GRAPH_CONFIG, responsive=True, style={"height": "100%"})


def views(id: str, names: Sequence[str]) -> Component:
    return dmc.SegmentedControl(id=id, data=list(names), value=names[0], size="xs", transitionDuration=0)


def table(headings: Sequence[Any], rows: Iterable[Sequence[Any]], texts: Sequence[int] = (0,)) -> Component:
    """Columns hold numbers, but for those at the positions `texts`."""

    def cells(kind: Any, values: Sequence[Any]) -> Component:
        return html.Tr([kind(value, className="text" * (at in texts)) for at, value in enumerate(values)])

    body = html.Tbody([cells(html.Td, row) for row in rows])
    return html.Table([html.Thead(cells(html.Th, headings)), body], className="facts")
