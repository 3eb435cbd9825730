"""The tabs of the model panel. Each is a module with `layout() -> list[Component]`."""

import dash_mantine_components as dmc
from dash import dcc
from dash.development.base_component import Component

from .. import ids
from . import checks, constants, edit, frame, overview, pins, residuals, response, similar, what_if

TABS = {
    "Overview": overview,
    "Residuals": residuals,
    "Response": response,
    "What if": what_if,
    "Constants": constants,
    "Checks": checks,
    "Similar": similar,
    "Edit": edit,
    "Pins": pins,
}
frame.connect(TABS)


def layout() -> Component:
    """All tabs stay mounted, so each keeps its state while another is open."""
    names = dmc.TabsList(
        [dmc.TabsTab(name, value=name, className=f"tab-{frame.slug(name)}") for name in TABS]
    )
    panels = [
        dmc.TabsPanel(
            [*tab.layout(), dcc.Store(id=frame.shown(name))], value=name, className=frame.slug(name)
        )
        for name, tab in TABS.items()
    ]
    return dmc.Tabs([names, *panels], id=ids.TAB, value=next(iter(TABS)), className="model-tabs")
