"""List the runs, the newest first."""

import argparse
import textwrap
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
from .front_table import broken, screen_width
from .output import add_json_option, note, print_json, safe, table_lines

_HEADERS = "Run", "Status", "Started", "Guesses", "Size", "Name and file"


def add_options(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    if options.json:
        print_json(_documents())
    elif runs := list_runs():
        heading, *rows = table_lines(_HEADERS, map(_row, runs), right=[3, 4])
        print(heading)
        for run, row in zip(runs, rows, strict=True):
            print(_cut(row), *(f"  {line}" for line in _answer(run)), sep="\n")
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
        return [run.id, "unreadable", "", "", "", ""]
    return [
        run.id,
        run.state.status,
        f"{datetime.fromtimestamp(run.about.created):%Y-%m-%d %H:%M}",
        f"{run.state.guesses:,}",
        size_text(run.disk_bytes),
        f"{run.name}, {run.about.source.file}",
    ]


def _cut(row: str) -> str:
    return row if len(row) <= screen_width() else row[: screen_width() - 1] + "…"


def _answer(run: Summary | Unreadable) -> list[str]:
    """A line for each recommended formula, or why there is none."""
    if isinstance(run, Unreadable):
        return textwrap.wrap(safe(run.message), screen_width() - len("  "), break_on_hyphens=False)
    lines = []
    for each, model in equations_of(run):
        if model:
            names, target = each.symbols.names, each.symbols.target.name
            formula = outline(model.tree, names, each.about.settings) or short_text(model.tree, names)
            first, *rest = broken(f"{target} = " * (each is not run) + formula, screen_width() - len("   …"))
            lines.append(first + " …" * bool(rest))
    return lines
