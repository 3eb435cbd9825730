"""The page of one run: every guess, the front, and the selected model.

Dash holds its dialogs. The rest is `templates/page.html`, which `panels.py` fills.
"""

import secrets
from collections.abc import Mapping
from typing import Any

from dash import ClientsideFunction, Input, Output, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.selection.pick_names import Pick
from srcore.store.catalog import open_any
from srcore.store.ids import parent_of
from srcore.store.rates import has_rates
from srcore.store.run import Run
from srcore.store.system import System, runs_of
from srcore.tables.limits import MAX_BYTES

from .. import uploads
from ..new.fields import worded
from . import export_menu, ids, steering
from .screen import TEMPLATES
from .tabs import tabs_of

_PLACE, _START = "run-page", "run-start"


def layout(run_id: str, choice: str | None, front: str | None = None) -> Component:
    """A parent's choice has a model for each member, and `front` counts from 1. A member opens its parent."""
    asked = open_any(run_id)
    whole = open_any(parent) if (parent := parent_of(run_id)) else asked
    runs = {run.id: run for run in runs_of(whole)}
    shown = next((id for id in runs if id in (run_id, f"{run_id}_{front}")), next(iter(runs)))
    each = dict(zip(runs, (choice or "").split(","), strict=False))
    chosen, problem = _chosen(whole, {run_id: choice} if run_id in runs else each)
    notes = whole.outline.notes if isinstance(whole, System) else whole.about.notes
    tabs = list(tabs_of(has_rates(whole)))
    page = TEMPLATES.get_template("page.html").render(
        notes=list(map(worded, notes)),
        fronts=len(runs),
        has_rates=has_rates(whole),
        problem=problem,
        picks=Pick,
        tabs=tabs,
        max_bytes=MAX_BYTES,
        too_large=uploads.TOO_LARGE,
    )
    visit: dict[str, Any] = {"data-visit": secrets.token_hex(4)}
    start = {
        "visit": visit["data-visit"],
        "id": shown,
        "whole": whole.id,
        "members": list(chosen.items()),
        "tab": tabs[0],
        "live": whole.summary().state.live,
        "html": page,
        "dialogs": [steering.dialog(), *export_menu.model_dialogs(), export_menu.figure_dialog()],
    }
    parts = [
        html.Div(id=_PLACE, **visit),
        dcc.Store(id=_START, data=start),
    ]
    return html.Div([*parts, html.Div(id="run-dialogs")], key=run_id)


def _chosen(whole: Run | System, asked: Mapping[str, str | None]) -> tuple[dict[str, str | None], str]:
    """The id of each front's model, or None to follow the recommendation. And why one is not as asked."""
    chosen: dict[str, str | None] = {}
    problem = ""
    for run in runs_of(whole):
        try:
            id = asked.get(run.id) or run.chosen()
            chosen[run.id] = run.model(id).id if id and id != Pick.RECOMMENDED else None
        except UserError as error:
            chosen[run.id], problem = None, f"{error} The recommended one is shown instead."
    return chosen, problem


# Dash calls it for a new page only if it has an output there.
clientside_callback(ClientsideFunction("run", "open"), Output(_PLACE, "title"), Input(_START, "data"))
clientside_callback(
    ClientsideFunction("run", "lookAgain"), Input(ids.STEERED, "data"), prevent_initial_call=True
)
