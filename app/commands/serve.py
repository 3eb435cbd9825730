"""`paretoscope serve`."""

import argparse

from ..server.serving import serve
from .reading_options import reading_from
from .recipe_options import recipe_from
from .settings_options import settings_from


def main(options: argparse.Namespace) -> None:
    reading, recipe, settings = reading_from(options), recipe_from(options), settings_from(options)
    serve(options.file, reading, recipe, options.host, options.port, not options.no_browser, settings)
