"""List the runs, the newest first."""

import argparse
from datetime import datetime
from typing import Any

from srcore.boosting.outline import outline
from srcore.errors import UserError
from srcore.expressions.printing import short_text
from srcore.runs.document import document, unreadable_document
from srcore.store.catalog import list_runs
from srcore.store.damage import Unreadable
from srcore.store.digests import digest
from srcore.store.home import home
from srcore.store.listing import entries
from srcore.store.run import Summary
from srcore.store.system import equations_of

from ..views.sizes import size_text
from .output import add_json_option, note, print_json, print_table

_LONGEST_FORMULA = 60


def add_options(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    if options.json:
        print_json(_documents())
    elif runs := list_runs():
        headers = ["Run", "Status", "Started", "Name", "File", "Guesses", "Size", "Recommended"]
        print_table(headers, map(_row, runs), right=[5, 6])
    else:
        note(f"There are no runs in {home()}. Start one with 'paretoscope search FILE'.")


def _documents() -> list[dict[str, Any]]:
    """Unreadable runs come last."""
    sound, unreadable = [], []
    for entry in entries():
        try:
            sound.append(digest(entry.folder, document))
        except UserError as problem:
            if entry.folder.exists():
                unreadable.append(unreadable_document(Unreadable(entry.id, str(problem))))
    return [*sound, *unreadable]


def _row(run: Summary | Unreadable) -> list[str]:
    if isinstance(run, Unreadable):
        return [run.id, "unreadable", "", "", "", "", "", run.message]
    formula = "; ".join(
        f"{each.symbols.target.name} = " * (each is not run)
        + (
            outline(model.tree, each.symbols.names, each.about.settings)
            or short_text(model.tree, each.symbols.names)
        )
        for each, model in equations_of(run)
        if model
    )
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
