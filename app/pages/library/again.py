"""Searching again with the ticked variables and metavariables."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, html, no_update
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.library.races import MOST_RUNS, replicated
from srcore.library.reframing import create_reframed
from srcore.tables.recipe import Derived

from ..ids import LAUNCH
from . import ids, reading
from .metavariables import NAMES, names_by_key

_START, _INPUTS, _PROBLEM = "search-again", "again-inputs", "again-problem"
_REPLICATES, _SECONDS = "again-replicates", "again-seconds"
_USUAL_REPLICATES = 5


def layout() -> Component:
    number: dict[str, Any] = {"size": "xs", "hideControls": True, "allowNegative": False}
    return html.Section(
        [
            html.Div(id=_PROBLEM, className="notice error", role="alert"),
            html.Span(id=_INPUTS, className="inputs"),
            dmc.NumberInput(
                id=_REPLICATES,
                label="Runs",
                value=_USUAL_REPLICATES,
                min=1,
                max=MOST_RUNS,
                allowDecimal=False,
                **number,
            ),
            dmc.NumberInput(id=_SECONDS, label="Seconds each", value="", placeholder="as before", **number),
            html.Button("Search again", id=_START, className="button primary"),
        ],
        className="panel again",
    )


@callback(
    Output(LAUNCH, "data", allow_duplicate=True),
    Output(_PROBLEM, "children"),
    Input(_START, "n_clicks"),
    State(ids.POOL, "data"),
    State(ids.VARIABLES, "value"),
    State(ids.METAVARIABLES, "value"),
    State(NAMES, "value"),
    State(NAMES, "id"),
    State(_REPLICATES, "value"),
    State(_SECONDS, "value"),
    running=[(Output(_START, "disabled"), True, False)],
    prevent_initial_call=True,
)
def search_again(
    clicks: int | None,
    pool: reading.Pool | None,
    variables: list[str],
    formulas: list[str],
    names: list[str],
    fields: list[dict[str, str]],
    replicates: int | str | None,
    seconds: float | str | None,
) -> tuple[Any, Any]:
    if not clicks:
        return no_update, no_update
    given = names_by_key(names, fields)
    chosen = [Derived(given.get(reading.key_of(formula), ""), formula) for formula in formulas]
    try:
        # The field gives text for what is not a finished number, such as "4.".
        limit = None if seconds in (None, "", ".") else float(str(seconds))
        runs = replicated(
            create_reframed(reading.library_of(pool), variables, chosen, limit), int(replicates or 1)
        )
    except UserError as problem:
        return no_update, str(problem)
    return runs[0].id if len(runs) == 1 else [run.id for run in runs], None


clientside_callback(
    ClientsideFunction("library", "inputs"),
    Output(_INPUTS, "children"),
    Output(_INPUTS, "title"),
    Input(ids.VARIABLES, "value"),
    Input(ids.METAVARIABLES, "value"),
)
