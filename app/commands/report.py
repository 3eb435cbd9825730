"""`paretoscope report`."""

import argparse
from pathlib import Path

from srcore.store.catalog import open_any

from .output import destination


def main(options: argparse.Namespace) -> None:
    from ..report.page import report  # --help loads every command, and need not wait for Plotly

    run = open_any(options.run)
    content = report(run, options.model, options.with_rows)
    with destination(options.output or Path(f"{run.id}-report.html"), options.force) as file:
        file.write(content.encode())
