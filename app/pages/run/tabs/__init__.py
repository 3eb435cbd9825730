"""The tabs of the model panel. Each is a module with `layout() -> list[Component]`."""

import dash_mantine_components as dmc
from dash import dcc
from dash.development.base_component import Component

from srcore.problem.settings import Strategy
from srcore.store.about import About

from .. import ids
from . import (
    checks,
    classes,
    constants,
    edit,
    frame,
    overview,
    pins,
    residuals,
    response,
    similar,
    terms,
    what_if,
)

TABS = {
    "Terms": terms,
    "Overview": overview,
    "Classes": classes,
    "Residuals": residuals,
    "Response": response,
    "What if": what_if,
    "Constants": constants,
    "Checks": checks,
    "Similar": similar,
    "Edit": edit,
    "Pins": pins,
}
_ALWAYS_MOUNTED = ("Overview", "Edit")
"""The model's own buttons act through these."""
frame.connect(TABS)


def _offered(about: About) -> list[str]:
    """The first is open at the start."""
    special = {"Terms": about.settings.strategy == Strategy.BOOSTING, "Classes": about.settings.classifies}
    return [name for name in TABS if special.get(name, True)]


def layout(about: About) -> Component:
    """A tab is mounted when it is first opened, and then stays, to keep its state while another is open."""
    offered = _offered(about)
    names = dmc.TabsList(
        [dmc.TabsTab(name, value=name, className=f"tab-{frame.slug(name)}") for name in offered]
    )
    panels = [
        dmc.TabsPanel(
            tab.layout() if name in _ALWAYS_MOUNTED else [],
            id=frame.panel(name),
            value=name,
            className=frame.slug(name),
        )
        for name, tab in TABS.items()
    ]
    unmounted = {frame.panel(name): TABS[name].layout() for name in offered if name not in _ALWAYS_MOUNTED}
    stores = [
        dcc.Store(id=frame.UNMOUNTED, data=unmounted),
        *(dcc.Store(id=frame.shown(name)) for name in TABS),
    ]
    return dmc.Tabs([names, *panels, *stores], id=ids.TAB, value=offered[0], className="model-tabs")
