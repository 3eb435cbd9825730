"""What surrounds every page: the navigation, the theme and the routing."""

from typing import Any
from urllib.parse import parse_qsl

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.errors import UserError

from ..figures.theme import FONT
from . import ids, library, new, run, runs
from .library import saved_ensembles
from .parts import message_page

_BLUES = "#edf2fe #dbe5fc #b4c8f8 #8aa9f3 #658dec #4372e2 #2456d6 #1e49b8 #2f5fdb #193c98"
_SLATES = "#e6eaf2 #c3cad6 #9aa5b8 #6f7b90 #3a4456 #2c3443 #202633 #191e28 #11151c #0c0f14"
_MANTINE_THEME = {
    "fontFamily": FONT,
    "defaultRadius": 6,
    "colors": {"blue": _BLUES.split(), "dark": _SLATES.split()},
}


def layout() -> Component:
    navigation = html.Nav(
        [
            dcc.Link("paretoscope", href="/", className="brand"),
            dcc.Link("Runs", href="/", className="nav-link"),
            dcc.Link("Library", href="/library", className="nav-link"),
            dcc.Link("Ensembles", href="/ensembles", className="nav-link"),
            html.Div(id="page-bar", className="spacer"),  # a page may write here
            html.Button(id=ids.THEME_SWITCH, className="icon-button", title="Switch between light and dark"),
            dcc.Link("New search", href="/new", className="button primary"),
        ],
        className="top-bar",
    )
    return dmc.MantineProvider(
        [
            dcc.Location(id=ids.URL, refresh=False),
            dcc.Store(id=ids.REVISIT),
            dcc.Store(id=ids.MEMORY, storage_type="session"),
            dcc.Store(id=ids.THEME),
            dcc.Store(id=ids.LAUNCH),
            navigation,
            html.Main(id=ids.PAGE),
        ],
        id=ids.PROVIDER,
        theme=_MANTINE_THEME,
        defaultColorScheme="auto",
    )


@callback(
    Output(ids.PAGE, "children"),
    Input(ids.URL, "pathname"),
    Input(ids.REVISIT, "data"),
    State(ids.URL, "search"),
    State(ids.MEMORY, "data"),
    running=[(Output(ids.PAGE, "aria-busy"), "true", "false")],  # no search starts from a page that is going
)
def show_page(path: str, _: Any, search: str | None, memory: dict[str, Any] | None) -> Component:
    query = dict(parse_qsl((search or "").removeprefix("?")))
    memory = memory or {}
    try:
        match path.strip("/").split("/"):
            case [""] | ["runs"]:
                return runs.layout(query, memory.get("runs", []))
            case ["new"]:
                return new.layout(memory.get("new", {}))
            case ["library"]:
                return library.layout(query, memory.get("library", {}))
            case ["ensembles"]:
                return saved_ensembles.listing()
            case ["ensembles", ensemble_id]:
                return saved_ensembles.layout(ensemble_id)
            case ["runs", run_id]:
                return run.layout(run_id, query.get("model"), query.get("front"))
    except UserError as error:
        return message_page("This page cannot be opened", str(error))
    return message_page("There is no such page", "Check the address.")


clientside_callback(
    ClientsideFunction("shell", "chooseTheme"),
    Output(ids.THEME, "data"),
    Output(ids.PROVIDER, "forceColorScheme"),
    Input(ids.THEME_SWITCH, "n_clicks"),
    State(ids.THEME, "data"),
)
clientside_callback(
    ClientsideFunction("shell", "openRun"),
    Output(
        ids.REVISIT, "data"
    ),  # never written: without an output, Dash takes this for the search's callback
    Input(ids.LAUNCH, "data"),
    prevent_initial_call=True,
)
