"""Write a run's report: one HTML file with the data, settings, plots, front and pinned models."""

import argparse
from pathlib import Path

from srcore.errors import UserError
from srcore.store.catalog import open_run

from .output import note


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    parser.add_argument(
        "--model", metavar="ID", help="a model to feature beside the pinned and recommended ones"
    )
    parser.add_argument("--output", metavar="FILE", type=Path, help="a new file (default: RUN-report.html)")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")


def main(options: argparse.Namespace) -> None:
    from ..report.page import report

    run = open_run(options.run)
    path, content = options.output or Path(f"{run.id}-report.html"), report(run, options.model)
    try:
        with path.open("wb" if options.force else "xb") as file:
            file.write(content.encode())
    except FileExistsError:
        raise UserError(
            f"{path} exists. Name another file with --output, or replace it with --force."
        ) from None
    except OSError as error:
        raise UserError(f"{path} could not be written: {error.strerror}.") from None
    note(f"Wrote {path}.")
