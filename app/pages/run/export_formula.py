"""The dialog that shows a model in each format, to copy or download."""

from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.exports.formats import FORMATS
from srcore.runs.exporting import subject_of
from srcore.store.catalog import open_run

from . import ids

DIALOG = "export-formula"
_FORMAT, _CODE, _HELP = "export-format", "export-code", "export-help"
_COPY, _DOWNLOAD = "export-copy", "export-download"


def layout() -> list[Component]:
    tabs = [dmc.TabsTab(format.label, value=name) for name, format in FORMATS.items()]
    foot = [
        html.Span(id=_HELP, className="hint"),
        html.A("Download", id=_DOWNLOAD, className="button", download=""),
        html.Button("Copy", id=_COPY, className="button primary"),
    ]
    return [
        dmc.Tabs(dmc.TabsList(tabs), id=_FORMAT, value="text", persistence=True),
        html.Pre(id=_CODE, tabIndex=0),
        html.Div(foot, className="export-foot"),
    ]


@callback(
    Output(_CODE, "children"),
    Output(_HELP, "children"),
    Output(_DOWNLOAD, "href"),
    Output(_COPY, "disabled"),
    Input(f"{DIALOG}-model", "data"),
    Input(_FORMAT, "value"),
    State(ids.RUN, "data"),
    prevent_initial_call=True,
)
def show_code(model_id: str | None, name: str, run_id: str) -> tuple[str, str, str | None, bool]:
    if model_id is None:
        return "", "", None, True
    try:
        run = open_run(run_id)
        code = FORMATS[name].write(subject_of(run, run.model(model_id)))
    except UserError as error:
        return str(error), "", None, True
    link = f"/downloads/{run_id}/model?{urlencode({'model': model_id, 'format': name})}"
    return code, FORMATS[name].help, link, False
