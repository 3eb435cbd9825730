"""The Dash application."""

from importlib import resources

import flask
from dash import Dash

from .. import downloads, notes, shell, uploads
from ..pages.library import head_start
from ..preset import CONFIG_KEY, Preset
from .guards import guard
from .jobs import SearchManager

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/icon.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def create_app(
    preset: Preset | None, manager: SearchManager, host: str, port: int, token: str | None
) -> Dash:
    """One to a process: Dash hands module-level callbacks to the first application only."""
    server = flask.Flask(__name__, static_folder=None)
    server.config[CONFIG_KEY] = preset
    guard(server, host, port, token)
    server.register_blueprint(uploads.blueprint)
    server.register_blueprint(downloads.blueprint)
    server.register_blueprint(notes.blueprint)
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
