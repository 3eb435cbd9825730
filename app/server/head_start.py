"""Pooling begins when the page is asked for, while the browser is still loading its scripts."""

import threading
from contextlib import suppress

import flask

from srcore.errors import UserError
from srcore.library.metavariables import Census
from srcore.store.catalog import list_runs
from srcore.store.run import Summary

from ..pages.library import reading

blueprint = flask.Blueprint("library", __name__)


@blueprint.before_app_request
def begin() -> None:
    query = flask.request.args
    if flask.request.path == "/library" and query.get("runs") and query.get("view") != "compare":
        threading.Thread(target=_pool, args=(reading.named_in(query["runs"]),), daemon=True).start()


def _pool(run_ids: list[str]) -> None:
    with suppress(UserError):  # the page finds that out again, and says so
        summaries = [each for each in list_runs() if isinstance(each, Summary)]
        # A live run will have moved on by the time that the page asks.
        if not any(run.state.live for run in summaries):
            Census(*reading.counted({"runs": run_ids, "token": reading.token_of(summaries)}, None))
