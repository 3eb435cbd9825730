"""The page that starts a search."""

import secrets
from collections.abc import Mapping
from typing import Any

from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
    set_props,
)
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.expressions.parsing import FormulaError
from srcore.library.races import check_can_race, replicated
from srcore.runs.systems import create_any
from srcore.store.run import Run

from .. import ids as shell_ids
from ..preset import current_preset
from . import (
    columns_panel,
    data_panel,
    draft,
    ids,
    knowledge_form,
    race_form,
    recipe_form,
    review,
    settings_form,
    sources,
)
from .fields import worded

__all__ = ["layout", "review"]
_FAULT = "formula-fault"


def layout(remembered: Mapping[str, Any]) -> Component:
    typed = draft.opening(current_preset(), remembered)
    is_ready = typed[ids.SOURCE] is not None
    clear = html.Button("Start over", id="clear-form", className="button quiet", title="Clear the form")
    page = html.Div(
        [
            html.Div([html.H1("New search"), clear], className="new-head"),
            data_panel.layout(),
            columns_panel.layout(typed),
            recipe_form.rows_panel(typed, knowledge_form.row_fields()),
            knowledge_form.layout(typed),
            settings_form.advanced_panel(),
            _search_panel(typed, is_ready),
        ],
        id=ids.PAGE,
        className="page new-page" + " chosen opened" * is_ready,
        key=secrets.token_hex(8),
    )
    return draft.filled(page, typed)


def _search_panel(typed: Mapping[str, Any], is_ready: bool) -> Component:
    return html.Section(
        [
            recipe_form.target_field(),
            *settings_form.main_fields(typed),
            race_form.layout(typed),
            html.Button("Start", id=ids.START, className="button primary", disabled=not is_ready),
            html.Div(id=ids.ERROR, className="notice error", role="alert"),
            html.Div(id=ids.SUMMARY, className="hint summary"),
            html.Ul(id=ids.NOTES, className="remarks"),
            dcc.Store(id=_FAULT),
        ],
        className="panel search-panel",
    )


clientside_callback("source => !source", Output(ids.START, "disabled"), Input(ids.SOURCE, "data"))
clientside_callback(ClientsideFunction("fault", "show"), Input(_FAULT, "data"), prevent_initial_call=True)


@callback(
    output=[
        Output(shell_ids.LAUNCH, "data", allow_duplicate=True),
        Output(ids.ERROR, "children", allow_duplicate=True),
    ],
    inputs={
        "clicks": Input(ids.START, "n_clicks"),
        "source": State(ids.SOURCE, "data"),
        "reading": data_panel.controls(State),
        "form": recipe_form.form(State),
        "known": knowledge_form.form(State),
        "engine": settings_form.STATES,
        "race": race_form.STATES,
    },
    running=[(Output(ids.START, "disabled"), True, False)],
    prevent_initial_call=True,
)
def start(
    clicks: int | None, source: Any, reading: Any, form: Any, known: Any, engine: Any, race: Any
) -> Any:
    if not clicks:
        return no_update
    try:
        table = sources.table_of(source, data_panel.reading_from(reading))
        choices = recipe_form.settle(table, form)
        roles = recipe_form.roles_from(table, form)
        replicates, rivals = race_form.race_from(race)
        of_the_data = knowledge_form.values_from(known) | choices.settings_fields(roles.table.names)
        settings = settings_form.settings_from(engine, of_the_data, rivals)
        recipe = recipe_form.recipe_from(roles, form)
        if replicates != 1 or rivals:
            check_can_race(recipe)
        first = create_any(table, recipe, settings, str(source["name"]))
        runs = replicated(first, replicates, rivals) if isinstance(first, Run) else []
    except UserError as error:
        if isinstance(error, FormulaError):
            set_props(_FAULT, {"data": {"text": error.text, "position": error.position, "click": clicks}})
        return no_update, worded(error)
    return [run.id for run in runs] if len(runs) > 1 else first.id, None
