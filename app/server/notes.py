"""Storing pins' notes. A route, unlike a callback, can be reached by a page that is closing."""

import threading

import flask

from srcore.errors import UserError
from srcore.store.catalog import open_run

blueprint = flask.Blueprint("notes", __name__)
_latest: dict[tuple[str, str], tuple[str, int]] = {}
"""By run and model, the page that wrote the note last, and its count of changes by then."""
_guard = threading.Lock()


@blueprint.post("/notes/<run_id>/<model_id>")
def save_note(run_id: str, model_id: str) -> flask.Response:
    """A closing page cannot wait for its earlier request, so one that was overtaken is dropped."""
    query, run = flask.request.args, open_run(run_id)
    page, change = query.get("page", ""), query.get("change", 0, type=int)
    key = run.id, run.model(model_id).id
    with _guard:
        last_page, last_change = _latest.get(key, (None, 0))
        if page != last_page or change >= last_change:
            run.set_note(model_id, flask.request.get_data(as_text=True))
            _latest[key] = page, change
    return flask.Response(status=204)


@blueprint.errorhandler(UserError)
def refuse(error: UserError) -> flask.Response:
    return flask.Response(str(error), 400, mimetype="text/plain")
