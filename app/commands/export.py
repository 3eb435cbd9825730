"""Print one of a run's models as text, LaTeX or code, or its front as CSV.

The code takes the file's raw columns, and makes indicators, dates and derived columns itself.
"""

import argparse

from srcore.errors import UserError
from srcore.exports.formats import FORMATS
from srcore.runs.exporting import chosen_model, front_csv, subject_of
from srcore.store.catalog import open_run

from .output import note, print_file


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    parser.add_argument(
        "--model", metavar="ID", help="such as m41, g7-12 or e1 (default: the recommended one)"
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=[*FORMATS, "csv"],
        default="text",
        help="csv is the whole front (default: text)",
    )
    parser.add_argument("--expand", action="store_true", help="write derived columns out in the formula")


def main(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    if options.format != "csv":
        format, subject = (
            FORMATS[options.format],
            subject_of(run, chosen_model(run, options.model), options.expand),
        )
        print_file(format.write(subject).encode())
        if warning := format.warning(subject):
            note(warning)
    elif options.model is None:
        print_file(front_csv(run, options.expand).encode())
    else:
        raise UserError("--format csv lists the whole front, so it takes no --model.")
