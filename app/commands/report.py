"""Write a run's report: one HTML file with its settings, plots, front, pins and a summary of the data."""

import argparse
from pathlib import Path

from srcore.store.catalog import open_any

from .output import add_output_options, destination


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    parser.add_argument(
        "--model", metavar="ID", help="a pick or an id to feature beside the pinned and recommended models"
    )
    parser.add_argument(
        "--with-rows", action="store_true", help="add plots of the fit, which hold values of your rows"
    )
    add_output_options(parser, "RUN-report.html")


def main(options: argparse.Namespace) -> None:
    from ..report.page import report  # --help loads every command, and need not wait for Plotly

    run = open_any(options.run)
    content = report(run, options.model, options.with_rows)
    with destination(options.output or Path(f"{run.id}-report.html"), options.force) as file:
        file.write(content.encode())
