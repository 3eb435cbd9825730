"""The dialog that shows a model in each format, to copy or download."""

from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import Input, Output, callback, html, set_props
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.exports.formats import FORMATS, MOTION_WRITERS
from srcore.store.catalog import open_answer
from srcore.store.rates import has_rates
from srcore.tables.features import Formula
from srcore.workbench.exporting import exported, subjects_of

DIALOG = "export-formula"
_FORMAT, _CODE, _HELP = "export-format", "export-code", "export-help"
_COPY, _DOWNLOAD = "export-copy", "export-download"
_EXPAND, _WARNING, _TABS = "export-expand", "export-warning", "export-tabs"


def layout() -> list[Component]:
    foot = [
        html.Span(id=_HELP, className="hint"),
        html.A("Download", id=_DOWNLOAD, className="button", download=""),
        html.Button("Copy", id=_COPY, className="button primary"),
    ]
    return [
        dmc.Tabs(dmc.TabsList(_tabs(False), id=_TABS), id=_FORMAT, value="text", persistence=True),
        html.Pre(id=_CODE, tabIndex=0),
        html.Div(id=_WARNING, className="notice warning", role="status"),
        dmc.Checkbox(id=_EXPAND, label="Write derived columns out", checked=False, display="none", mt=12),
        html.Div(foot, className="export-foot"),
    ]


def _tabs(of_rates: bool) -> list[Component]:
    offered = ((name, each) for name, each in FORMATS.items() if not of_rates or each in MOTION_WRITERS)
    return [dmc.TabsTab(format.label, value=name) for name, format in offered]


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
        run, format = open_answer(chosen["run"]), FORMATS[name]
        if of_rates := has_rates(run):
            set_props(_TABS, {"children": _tabs(of_rates)})
        features = (
            each for subject in subjects_of(run, chosen["model"]) for each in subject.features.values()
        )
        if any(isinstance(each, Formula) for each in features):
            shown["expandable"] = "block"
        shown["code"], shown["warning"] = exported(run, format, chosen["model"], expand)
    except UserError as error:
        return shown | {"code": str(error)}
    query = urlencode({"model": chosen["model"], "format": name} | ({"expand": "1"} if expand else {}))
    help = "The equations as they are simulated." if of_rates else format.help
    return shown | {"help": help, "link": f"/downloads/{run.id}/model?{query}", "disabled": False}
