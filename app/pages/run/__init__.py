"""The page of one run: every guess, the front, and the selected model."""

from dash import dcc, html
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.store.catalog import open_run

from . import editing, front_panel, guess_panel, head, ids, inside_panel, model_panel, selection


def layout(run_id: str, model_id: str | None) -> Component:
    run = open_run(run_id)
    summary = run.summary()
    notes = list(run.about.notes)
    if model_id is not None:
        try:
            model_id = run.model(model_id).id
        except UserError as error:
            notes.insert(0, f"{error} The recommended one is shown instead.")
            model_id = None
    panels = [
        guess_panel.layout(),
        front_panel.layout(run.about),
        model_panel.layout(run.about),
        inside_panel.layout(),
    ]
    return html.Div(
        [
            dcc.Store(id=ids.RUN, data=run_id),
            *selection.stores(summary, model_id),
            *editing.stores(run),
            *head.layout(summary, notes),
            html.Div(panels, className="run-panels" + " for-classes" * run.about.settings.classifies),
        ],
        className="run-page",
        key=run_id,
    )
