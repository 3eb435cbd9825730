"""The page that starts a search."""

from typing import Any

from dash import Input, Output, State, callback, clientside_callback, html, no_update
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.library.races import replicated
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.tables.recipe import Recipe
from srcore.tables.roles import assign_roles

from .. import ids as shell_ids
from ..preset import current_preset
from . import data_panel, ids, inputs_panel, race_form, recipe_form, review, settings_form, sources
from .fields import worded

__all__ = ["layout", "review"]


def layout(**query: str) -> Component:
    preset = current_preset()
    recipe, settings = (preset.recipe, preset.settings) if preset else (Recipe(), Settings())
    return html.Div(
        [
            html.H1("New search"),
            data_panel.layout(preset),
            inputs_panel.layout(recipe),
            _advanced_panel(recipe, settings),
            _search_panel(recipe, settings, ready=preset is not None),
        ],
        id=ids.PAGE,
        className="page new-page" + (" chosen opened" if preset else ""),
    )


def _search_panel(recipe: Recipe, settings: Settings, ready: bool) -> Component:
    return html.Section(
        [
            recipe_form.target_field(recipe),
            *settings_form.main_fields(settings),
            race_form.layout(),
            html.Button("Start", id=ids.START, className="button primary", disabled=not ready),
            html.Div(id=ids.ERROR, className="notice error", role="alert"),
            html.Div(id=ids.SUMMARY, className="hint summary"),
            html.Ul(id=ids.NOTES, className="remarks"),
        ],
        className="panel search-panel",
    )


def _advanced_panel(recipe: Recipe, settings: Settings) -> Component:
    about = "validation, weights, error bars, derived columns, and how the search works"
    return html.Details(
        [
            html.Summary([html.B("Advanced"), html.Span(about, className="hint")]),
            html.H3("Rows and columns"),
            html.Div(recipe_form.advanced_fields(recipe), className="form-grid"),
            *settings_form.advanced_sections(settings),
        ],
        className="panel advanced-panel",
    )


clientside_callback("source => !source", Output(ids.START, "disabled"), Input(ids.SOURCE, "data"))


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
        "settings": settings_form.STATES,
        "race": race_form.STATES,
    },
    running=[(Output(ids.START, "disabled"), True, False)],
    prevent_initial_call=True,
)
def start(clicks: int | None, source: Any, reading: Any, form: Any, settings: Any, race: Any) -> Any:
    if not clicks:
        return no_update
    try:
        table = sources.table_of(source, data_panel.reading_from(reading))
        typed = recipe_form.fitted_to(table, form)
        recipe = recipe_form.recipe_from(typed)
        recipe = recipe_form.with_inputs(recipe, assign_roles(table, recipe), typed)
        replicates, rivals = race_form.race_from(race)
        first = create(table, recipe, settings_form.settings_from(settings, rivals), str(source["name"]))
        runs = replicated(first, replicates, rivals)
    except UserError as error:
        return no_update, worded(error)
    return first.id if len(runs) == 1 else [run.id for run in runs], None
