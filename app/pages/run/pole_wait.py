"""Waiting for the compiled check for poles. Panels show all else meanwhile, and hold no request open."""

import threading

from dash import Input, callback, dcc, set_props
from dash.development.base_component import Component

loading = threading.Event()
"""Set while the server loads the check."""
_TIMER = "pole-wait"
READY = Input(_TIMER, "disabled")
"""For a callback that needs the check: whether it may ask."""
NOT_YET = "Preparing the check for poles. The first time, this takes some seconds."


def layout() -> Component:
    return dcc.Interval(id=_TIMER, interval=500, disabled=not loading.is_set())


# With an Output, Dash would hold back the panels' callbacks during each of these requests.
@callback(Input(_TIMER, "n_intervals"), prevent_initial_call=True)
def end_when_loaded(_: int) -> None:
    if not loading.is_set():
        set_props(_TIMER, {"disabled": True})
