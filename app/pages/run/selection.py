"""The one selection. Until the user chooses a model, it follows the recommended one."""

from typing import Any

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, set_props
from dash.development.base_component import Component

from srcore.selection.pick_names import Pick
from srcore.store.catalog import open_run
from srcore.store.run import Summary

from . import ids
from .reading import leave_as_it_is


def stores(summary: Summary, chosen: str | None) -> list[Component]:
    return [
        dcc.Store(id=ids.CHOSEN, data=chosen),
        dcc.Store(id=ids.PICKS, data=picks(summary)),
        dcc.Store(id=ids.PICK_LABELS, data={pick.value: pick.label for pick in Pick}),
        dcc.Store(id=ids.SELECTED),
        dcc.Store(id=ids.CLICK),
    ]


def picks(summary: Summary) -> dict[str, str | None]:
    return summary.state.picks


@callback(
    Input(ids.CLICK, "data"), State(ids.RUN, "data"), prevent_initial_call=True, on_error=leave_as_it_is
)
def choose_nearest_guess(click: dict[str, Any], run_id: str) -> None:
    run = open_run(run_id)
    nearest = run.nearest_in_time if click["plot"] == ids.GUESS_PLOT else run.nearest_in_cloud
    if spot := nearest(click["x"], click["y"], tuple(click["spans"])):
        set_props(ids.CHOSEN, {"data": spot.id})


clientside_callback(
    ClientsideFunction("run", "select"),
    Output(ids.SELECTED, "data"),
    Input(ids.CHOSEN, "data"),
    Input(ids.PICKS, "data"),
    State(ids.SELECTED, "data"),
)
clientside_callback(
    ClientsideFunction("run", "pick"),
    Output(ids.CHOSEN, "data"),
    *(Input(ids.PICK.format(pick), "n_clicks") for pick in Pick),
    State(ids.PICKS, "data"),
    prevent_initial_call=True,
)
