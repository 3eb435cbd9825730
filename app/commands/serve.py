"""`paretoscope serve`."""

import argparse

from ..server.warming import warming
from .reading_options import reading_from
from .recipe_options import recipe_from
from .settings_options import settings_from


def main(options: argparse.Namespace) -> None:
    reading, recipe, settings = reading_from(options), recipe_from(options), settings_from(options)
    with warming():
        from ..server.serving import serve  # compiling begins while this loads

        serve(options.file, reading, recipe, options.host, options.port, not options.no_browser, settings)
