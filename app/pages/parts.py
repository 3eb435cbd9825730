"""Components that several pages use."""

from dash import dcc, html
from dash.development.base_component import Component


def message_page(title: str, text: str) -> Component:
    link = dcc.Link("See all runs", href="/", className="button")
    return html.Div(html.Div([html.H1(title), html.P(text), link], className="panel empty"), className="page")
