"""Print one of a run's models as text, LaTeX or code, or its front as CSV.

The code takes the file's raw columns, and makes indicators, dates and derived columns itself.
"""

import argparse

from srcore.errors import UserError
from srcore.exports.formats import FORMATS
from srcore.store.catalog import open_answer
from srcore.workbench.exporting import exported, front_csv

from .output import add_output_options, destination, note


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the id of a run or a saved ensemble")
    parser.add_argument(
        "--model",
        metavar="ID",
        help="a pick such as accurate, or an id such as m41 or e1 (default: recommended)",
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=[*FORMATS, "csv"],
        default="text",
        help="csv is the whole front (default: text)",
    )
    parser.add_argument("--expand", action="store_true", help="write derived columns out in the formula")
    add_output_options(parser)


def main(options: argparse.Namespace) -> None:
    run = open_answer(options.run)
    if options.format != "csv":
        content, warning = exported(run, FORMATS[options.format], options.model, options.expand)
    elif options.model is None:
        content, warning = front_csv(run, options.expand), ""
    else:
        raise UserError("--format csv lists the whole front, so it takes no --model.")
    with destination(options.output, options.force) as file:
        file.write(content.encode())
    if warning:
        note(warning)
