"""The page of one run: every guess, the front, and the selected model.

Dash holds its dialogs. The rest is `templates/page.html`, which `panels.py` fills.
"""

import secrets
from typing import Any

from dash import ClientsideFunction, Input, Output, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.selection.pick_names import Pick
from srcore.store.catalog import open_run
from srcore.tables.limits import MAX_BYTES

from .. import uploads
from ..new.fields import worded
from . import export_menu, ids, steering
from .screen import TEMPLATES
from .tabs import TABS

_PLACE, _START = "run-page", "run-start"


def layout(run_id: str, model_id: str | None) -> Component:
    run, problem = open_run(run_id), ""
    try:
        chosen = (model_id := model_id or run.chosen()) and run.model(model_id).id
    except UserError as error:
        chosen, problem = None, f"{error} The recommended one is shown instead."
    page = TEMPLATES.get_template("page.html").render(
        notes=list(map(worded, run.about.notes)),
        problem=problem,
        picks=Pick,
        tabs=TABS,
        max_bytes=MAX_BYTES,
        too_large=uploads.TOO_LARGE,
    )
    visit: dict[str, Any] = {"data-visit": secrets.token_hex(4)}
    start = {
        "visit": visit["data-visit"],
        "id": run_id,
        "chosen": chosen or None,
        "live": run.summary().state.live,
        "html": page,
        "dialogs": [steering.dialog(), *export_menu.model_dialogs(), export_menu.figure_dialog()],
    }
    parts = [
        html.Div(id=_PLACE, **visit),
        dcc.Store(id=ids.RUN, data=run_id),
        dcc.Store(id=_START, data=start),
    ]
    return html.Div([*parts, html.Div(id="run-dialogs")], key=run_id)


# Dash calls it for a new page only if it has an output there.
clientside_callback(ClientsideFunction("run", "open"), Output(_PLACE, "title"), Input(_START, "data"))
clientside_callback(
    ClientsideFunction("run", "lookAgain"), Input(ids.STEERED, "data"), prevent_initial_call=True
)
