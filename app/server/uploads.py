"""Receiving a file as a stream. A callback would hold all of it in memory."""

import flask
from werkzeug.exceptions import RequestEntityTooLarge

from srcore.tables.limits import MAX_BYTES

from ..pages.uploads import TOO_LARGE, keep

blueprint = flask.Blueprint("uploads", __name__)


@blueprint.put("/uploads")
def receive() -> tuple[dict[str, str], int]:
    flask.request.max_content_length = MAX_BYTES
    try:
        return {"key": keep(flask.request.stream)}, 201
    except RequestEntityTooLarge:
        return {"error": TOO_LARGE}, 413
    except OSError as error:
        return {"error": f"The file could not be saved: {error.strerror}."}, 507
