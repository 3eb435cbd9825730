"""The Dash application."""

import mimetypes
from importlib import resources

import flask
from dash import Dash

from ..pages import shell
from ..pages.preset import CONFIG_KEY, Preset
from . import downloads, head_start, notes, panels, uploads
from .guards import Gate, guard
from .jobs import SearchManager

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/shared/icon.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Python would take these from the Windows registry. Under `nosniff` a browser refuses a wrong one."""


def create_app(preset: Preset | None, manager: SearchManager, gate: Gate) -> Dash:
    """One to a process: Dash hands module-level callbacks to the first application only."""
    for suffix, type in _TYPES.items():
        mimetypes.add_type(type, suffix)
    server = flask.Flask(__name__, static_folder=None)
    server.config[CONFIG_KEY] = preset
    guard(server, gate)
    # Only the thread that opened the cache can close it, and Windows cannot remove an open file.
    server.teardown_request(lambda _: manager.handle.close())
    server.register_blueprint(uploads.blueprint)
    server.register_blueprint(downloads.blueprint)
    server.register_blueprint(notes.blueprint)
    server.register_blueprint(panels.blueprint)
    server.register_blueprint(head_start.blueprint)
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]  # Dash documents a Flask here, but does not annotate it
        assets_folder=str(resources.files("paretoscope.assets")),
        index_string=_INDEX,
        title="paretoscope",
        update_title=None,
        suppress_callback_exceptions=True,
        background_callback_manager=manager,
        shared_storage=None,
        enable_mcp=False,
    )
    app.layout = shell.layout()
    return app
