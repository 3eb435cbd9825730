"""The dialog that shows a model in each format, to copy or download."""

from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.exports.formats import FORMATS
from srcore.store.catalog import open_holder
from srcore.tables.features import Formula
from srcore.workbench.exporting import chosen_model, subject_of

DIALOG = "export-formula"
_FORMAT, _CODE, _HELP = "export-format", "export-code", "export-help"
_COPY, _DOWNLOAD = "export-copy", "export-download"
_EXPAND, _WARNING = "export-expand", "export-warning"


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
        html.Div(id=_WARNING, className="notice warning", role="status"),
        dmc.Checkbox(id=_EXPAND, label="Write derived columns out", checked=False, display="none", mt=12),
        html.Div(foot, className="export-foot"),
    ]


@callback(
    output={
        "code": Output(_CODE, "children"),
        "help": Output(_HELP, "children"),
        "warning": Output(_WARNING, "children"),
        "link": Output(_DOWNLOAD, "href"),
        "disabled": Output(_COPY, "disabled"),
        "expandable": Output(_EXPAND, "display"),
    },
    inputs=[Input(f"{DIALOG}-model", "data"), Input(_FORMAT, "value"), Input(_EXPAND, "checked")],
    prevent_initial_call=True,
)
def show_code(chosen: dict[str, str] | None, name: str, expand: bool) -> dict[str, Any]:
    shown = {"code": "", "help": "", "warning": "", "link": None, "disabled": True, "expandable": "none"}
    if chosen is None:
        return shown
    try:
        run, format = open_holder(chosen["run"]), FORMATS[name]
        model = chosen_model(run, chosen["model"])
        if any(isinstance(each, Formula) for each in subject_of(run, model).features.values()):
            shown["expandable"] = "block"
        subject = subject_of(run, model, expand)
        shown |= {"code": format.write(subject), "warning": format.warning(subject)}
    except UserError as error:
        return shown | {"code": str(error)}
    query = urlencode({"model": model.id, "format": name} | ({"expand": "1"} if expand else {}))
    return shown | {"help": format.help, "link": f"/downloads/{run.id}/model?{query}", "disabled": False}
