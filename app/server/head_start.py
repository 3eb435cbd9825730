"""Pooling begins when the page is asked for, while the browser is still loading its scripts."""

import threading
from contextlib import suppress

import flask

from srcore.errors import UserError
from srcore.library.metavariables import Census

from ..pages.library import reading

blueprint = flask.Blueprint("library", __name__)


@blueprint.before_app_request
def begin() -> None:
    query = flask.request.args
    if flask.request.path == "/library" and query.get("runs") and query.get("view") != "compare":
        threading.Thread(target=_pool, args=(reading.named_in(query["runs"]),), daemon=True).start()


def _pool(run_ids: list[str]) -> None:
    with suppress(UserError):  # the page finds that out again, and says so
        Census(*reading.counted(reading.pool_of(run_ids), None))
