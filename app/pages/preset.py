"""What the command line gave the dashboard to start from."""

from dataclasses import dataclass
from pathlib import Path

import flask

from srcore.problem.settings import Settings
from srcore.tables.recipe import Recipe
from srcore.tables.table import Reading

CONFIG_KEY = "PARETOSCOPE_PRESET"


@dataclass(frozen=True)
class Preset:
    """It stays on the server, so that a browser never names a path."""

    file: Path
    reading: Reading
    recipe: Recipe
    settings: Settings


def current_preset() -> Preset | None:
    return flask.current_app.config[CONFIG_KEY]
