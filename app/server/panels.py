"""The two requests of a run's page. Through Dash's renderer, a click would take several times as long."""

from typing import Any

import flask
from plotly.io.json import to_json_plotly

from srcore.errors import UserError
from srcore.expressions.parsing import FormulaError
from srcore.store.catalog import open_run

from ..pages.run.actions import act
from ..pages.run.panels import Request, updates

blueprint = flask.Blueprint("panels", __name__)
_PLOTLY = "/_dash-component-suites/plotly/package_data/plotly.min.js"
_COMPILE_AHEAD = b"//# allFunctionsCalledOnLoad\n"
"""Chromium then compiles the script on another thread as it arrives, and not piecemeal on the page's own."""


@blueprint.post("/panels/<run_id>")
def send_panels(run_id: str) -> flask.Response:
    """A line of JSON for each, so that the formula is on the screen while the plots are being made."""
    lines = (f"{to_json_plotly(each)}\n" for each in updates(run_id, Request(**flask.request.get_json())))
    return flask.Response(lines, mimetype="application/x-ndjson")


@blueprint.post("/actions/<run_id>")
def do_action(run_id: str) -> dict[str, Any]:
    try:
        return act(open_run(run_id), flask.request.get_json())
    except UserError as error:
        return {"error": str(error), "position": error.position if isinstance(error, FormulaError) else None}


@blueprint.after_app_request
def hasten(response: flask.Response) -> flask.Response:
    """Plotly is fetched while Dash starts, and an asset with its time in its address only once."""
    path = flask.request.path
    if path.startswith("/runs/") and response.status_code == 200:
        response.headers["Link"] = f"<{_PLOTLY}>; rel=preload; as=script"
    elif path == _PLOTLY and response.status_code == 200:
        response.set_data(_COMPILE_AHEAD + response.get_data())
    elif path.startswith("/assets/") and "m" in flask.request.args and response.status_code == 200:
        response.headers["Cache-Control"] = "private, max-age=31536000"
    return response
