"""`paretoscope export`."""

import argparse

from srcore.errors import UserError
from srcore.exports.formats import FORMATS
from srcore.store.catalog import open_answer
from srcore.workbench.exporting import exported, front_csv

from .output import destination, note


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
