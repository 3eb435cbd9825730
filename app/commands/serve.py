"""Open the dashboard. This is the default command.

With a FILE, the form for a new search starts out filled in from it and from the options.
The printed address holds the dashboard's token. PARETOSCOPE_TOKEN sets another.
"""

import argparse
from pathlib import Path

from .reading_options import add_reading_options, reading_from
from .recipe_options import add_recipe_options, recipe_from
from .settings_options import add_settings_options, settings_from


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "paretoscope [serve] [FILE] [options]"
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="a table to start from")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8050, help="0 takes any free one (default: %(default)s)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    add_recipe_options(parser)
    add_settings_options(parser)
    add_reading_options(parser)


def main(options: argparse.Namespace) -> None:
    reading, recipe, settings = reading_from(options), recipe_from(options), settings_from(options)

    from ..server.serving import serve  # --help loads every command, and need not wait for Dash

    serve(options.file, reading, recipe, options.host, options.port, not options.no_browser, settings)
