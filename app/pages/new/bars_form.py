"""The offer to take a column that looks like the target's error bars as those. `columns.js` takes it."""

from typing import Any

from dash import Output, html
from dash.development.base_component import Component

TAKE = "take-error-bars"
OUTPUTS = {
    "label": Output(TAKE, "children"),
    "column": Output(TAKE, "value"),
    "hidden": Output("error-bars-offer", "hidden"),
}


def layout() -> Component:
    return html.Div(html.Button(id=TAKE, className="button"), id="error-bars-offer", hidden=True)


def offer(column: str | None) -> dict[str, Any]:
    return {"label": column and f"Use {column} as error bars", "column": column, "hidden": column is None}
