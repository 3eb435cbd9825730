"""`paretoscope runs`."""

import argparse
import textwrap
from datetime import datetime

from srcore.boosting.outline import outline
from srcore.errors import UserError
from srcore.expressions.printing import short_text
from srcore.json_text import json_text
from srcore.runs.document import listed_text, unreadable_document
from srcore.store.catalog import list_runs
from srcore.store.damage import Unreadable
from srcore.store.home import home
from srcore.store.listing import entries
from srcore.store.run import Summary
from srcore.store.system import equations_of

from ..views.sizes import size_text
from .front_table import broken, screen_width
from .output import note, safe, table_lines

_HEADERS = "Run", "Status", "Started", "Guesses", "Size", "Name and file"


def main(options: argparse.Namespace) -> None:
    if options.json:
        print(_documents())
    elif runs := list_runs():
        heading, *rows = table_lines(_HEADERS, map(_row, runs), right=[3, 4])
        print(heading)
        for run, row in zip(runs, rows, strict=True):
            print(_cut(row), *(f"  {line}" for line in _answer(run)), sep="\n")
    else:
        note(f"There are no runs in {home()}. Start one with 'paretoscope search FILE'.")


def _documents() -> str:
    """Unreadable runs come last."""
    sound, unreadable = [], []
    for entry in entries():
        try:
            sound.append(listed_text(entry.folder))
        except UserError as problem:
            if entry.folder.exists():
                unreadable.append(json_text(unreadable_document(Unreadable(entry.id, str(problem)))))
    items = ",\n".join([*sound, *unreadable]).replace("\n", "\n  ")
    return f"[\n  {items}\n]" if items else "[]"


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
