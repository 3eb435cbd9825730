"""List the runs, the newest first."""

import argparse
from datetime import datetime
from typing import Any

from srcore.boosting.outline import outline
from srcore.errors import UserError
from srcore.expressions.printing import short_text
from srcore.runs.document import document, unreadable_document
from srcore.store.catalog import list_runs, open_run
from srcore.store.damage import Unreadable
from srcore.store.home import home
from srcore.store.run import Summary

from ..views.sizes import size_text
from .output import add_json_option, note, print_json, print_table

_LONGEST_FORMULA = 60


def add_options(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    runs = list_runs()
    if options.json:
        print_json([_document(run) for run in runs])
    elif runs:
        headers = ["Run", "Status", "Started", "Name", "File", "Guesses", "Size", "Recommended"]
        print_table(headers, map(_row, runs), right=[5, 6])
    else:
        note(f"There are no runs in {home()}. Start one with 'paretoscope search FILE'.")


def _document(run: Summary | Unreadable) -> dict[str, Any]:
    if isinstance(run, Unreadable):
        return unreadable_document(run)
    try:
        return document(open_run(run.id))
    except UserError as problem:
        return unreadable_document(Unreadable(run.id, str(problem)))


def _row(run: Summary | Unreadable) -> list[str]:
    if isinstance(run, Unreadable):
        return [run.id, "unreadable", "", "", "", "", "", run.message]
    formula, about = "", run.about
    if model := run.recommended:
        formula = outline(model.tree, about.inputs, about.settings) or short_text(model.tree, about.inputs)
    return [
        run.id,
        run.state.status,
        f"{datetime.fromtimestamp(run.about.created):%Y-%m-%d %H:%M}",
        run.name,
        run.about.source.file,
        f"{run.state.guesses:,}",
        size_text(run.disk_bytes),
        formula if len(formula) <= _LONGEST_FORMULA else formula[: _LONGEST_FORMULA - 1] + "…",
    ]
