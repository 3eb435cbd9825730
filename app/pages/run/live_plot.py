"""A plot that is redrawn while the user zooms and clicks in it.

A panel writes its figure to a store. The browser then adds the user's zoom, so that a figure which
was under way during the zoom cannot undo it. The selected model is marked over the plot, with no redraw.
"""

from dataclasses import dataclass

from dash import ClientsideFunction, Input, Output, State, clientside_callback, dcc, html
from dash.development.base_component import Component

from ...figures.theme import GRAPH_CONFIG, LIGHT, message_figure
from . import ids


@dataclass(frozen=True)
class LivePlot:
    id: str

    @property
    def figure(self) -> str:
        return f"{self.id}-figure"

    @property
    def view(self) -> str:
        """A store with the ranges `x` and `y` of the axes that the user has zoomed."""
        return f"{self.id}-view"

    @property
    def reset(self) -> str:
        return f"{self.id}-reset"

    def reset_button(self) -> Component:
        return html.Button("Reset zoom", id=self.reset, className="button quiet", hidden=True)

    def layout(self) -> Component:
        stores = [dcc.Store(id=self.figure), dcc.Store(id=self.view, data={})]
        return html.Div([graph(self.id), html.Div(className="mark"), *stores], className="plot live-plot")

    def connect(self) -> None:
        clientside_callback(
            ClientsideFunction("plots", "zoom"),
            Output(self.view, "data"),
            Output(self.reset, "hidden"),
            Input(self.id, "relayoutData"),
            Input(self.reset, "n_clicks"),
            State(self.view, "data"),
            State(self.id, "id"),
            prevent_initial_call=True,
        )
        clientside_callback(
            ClientsideFunction("plots", "draw"),
            Output(self.id, "figure"),
            Input(self.figure, "data"),
            Input(self.view, "data"),
            State(self.id, "id"),
            prevent_initial_call=True,
        )
        clientside_callback(
            ClientsideFunction("plots", "mark"), Input(ids.MODEL, "data"), State(self.id, "id")
        )


def graph(id: str, responsive: bool = True) -> Component:
    style = {"height": "100%"} if responsive else {}
    return dcc.Graph(
        id=id, figure=message_figure("", LIGHT), config=GRAPH_CONFIG, responsive=responsive, style=style
    )
