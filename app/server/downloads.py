"""Files that a browser takes away from a run."""

import codecs
import io
import math
import tempfile
from contextlib import ExitStack
from typing import IO

import flask

from srcore.dynamics.scenario import Scenario
from srcore.dynamics.simulation import PATIENCE
from srcore.errors import UserError
from srcore.exports.formats import FORMATS
from srcore.store.catalog import Holder, open_answer, open_any
from srcore.store.pack_format import SUFFIX
from srcore.store.packing import packed
from srcore.store.system import System
from srcore.tables.table import Reading
from srcore.workbench.exporting import chosen_model, exported, front_csv
from srcore.workbench.prediction import predict_each
from srcore.workbench.prediction_csv import write_csv
from srcore.workbench.simulating import simulator_of

from ..pages import uploads
from ..report.page import report

blueprint = flask.Blueprint("downloads", __name__, url_prefix="/downloads/<run_id>")
_MARK = codecs.BOM_UTF8
"""Without it, Excel does not read a CSV file as UTF-8."""


@blueprint.get("/model")
def send_model(run_id: str) -> flask.Response:
    run, query = open_answer(run_id), flask.request.args
    format = FORMATS.get(query.get("format", "text"))
    if format is None:
        raise UserError(f"The format must be one of: {', '.join(FORMATS)}.")
    # Python cannot import a file whose name has a hyphen.
    name = format.file_name.format(_stem(run, query.get("model")).replace("-", "_"))
    content, _ = exported(run, format, query.get("model"), "expand" in query)
    return _attachment(io.BytesIO(content.encode()), name, "text/plain")


@blueprint.get("/front")
def send_front(run_id: str) -> flask.Response:
    content = _MARK + front_csv(open_any(run_id)).encode()
    return _attachment(io.BytesIO(content), f"{run_id}-front.csv", "text/csv")


@blueprint.get("/report")
def send_report(run_id: str) -> flask.Response:
    query, threshold = flask.request.args, _threshold()
    content = report(
        open_any(run_id),
        query.get("model"),
        query.get("rows") == "1",
        0.5 if threshold is None else threshold,
    ).encode()
    return _attachment(io.BytesIO(content), f"{run_id}-report.html", "text/html")


@blueprint.get("/run")
def send_run(run_id: str) -> flask.Response:
    run = open_any(run_id)
    run.summary()  # once the download has begun, damage can only cut it short
    headers = {"Content-Disposition": f"attachment; filename={run.id}{SUFFIX}"}
    return flask.Response(packed(run), mimetype="application/octet-stream", headers=headers)


@blueprint.get("/predictions/<upload>")
def send_predictions(run_id: str, upload: str) -> flask.Response:
    query = flask.request.args
    reading = Reading(
        sheet=query.get("sheet") or None, decimal=query.get("decimal"), date_order=query.get("date_order")
    )
    run = open_answer(run_id)
    path, fit_on = uploads.path_of(upload), uploads.path_of(query["fit_on"]) if "fit_on" in query else None
    predictions = predict_each(run, path, reading, query.get("model"), _threshold(), fit_on=fit_on)
    try:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(tempfile.TemporaryFile())
            file.write(_MARK)
            write_csv(predictions, file)
            file.seek(0)
            on_failure.pop_all()  # the response closes it
    except OSError as problem:
        raise UserError(f"Cannot write the predictions to a temporary file: {problem.strerror}.") from problem
    return _attachment(file, f"{_stem(run, query.get('model'))}-predictions.csv", "text/csv")


@blueprint.get("/simulation")
def send_simulation(run_id: str) -> flask.Response:
    """`start.NAME` gives a state's start, or holds a driver."""
    simulator, query = simulator_of(open_any(run_id)), flask.request.args
    start = {
        key.removeprefix("start."): query.get(key, math.nan, float)
        for key in query
        if key.startswith("start.")
    }
    until = simulator.record.time_from(query["until"]) if "until" in query else None
    scenario = Scenario(start, until, series=query.get("series"))
    simulation = simulator.simulate(simulator.solution(query.get("model")), scenario, PATIENCE)
    content = _MARK + simulator.csv(simulation).encode()
    return _attachment(io.BytesIO(content), f"{run_id}-simulation.csv", "text/csv")


@blueprint.errorhandler(UserError)
def refuse(error: UserError) -> flask.Response:
    return flask.Response(f"{error}\n", 400, mimetype="text/plain")


def _threshold() -> float | None:
    if "threshold" not in (query := flask.request.args):
        return None
    if not 0 <= (threshold := query.get("threshold", -1.0, type=float)) <= 1:
        raise UserError("The threshold is a probability between 0 and 1, such as 0.3.")
    return threshold


def _stem(run: Holder | System, choice: str | None) -> str:
    model_id = run.id if isinstance(run, System) else chosen_model(run, choice).id
    return model_id if run.id == model_id else f"{run.id}-{model_id}"


def _attachment(file: IO[bytes], name: str, mimetype: str) -> flask.Response:
    return flask.send_file(file, mimetype, as_attachment=True, download_name=name)
