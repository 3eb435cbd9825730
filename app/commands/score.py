"""Score a run's front on the rows of another file, under the run's own error.

The file needs the target, and the inputs of the recommended model. Rows that cannot be used are named.
"""

import argparse
from functools import partial
from pathlib import Path

from srcore.store.catalog import open_run
from srcore.tables.phrases import counted
from srcore.workbench.scoring import new_rows

from .front_table import SCREEN_LINES, FrontTable, paragraph
from .output import add_all_option, add_json_option, note, print_json
from .reading_options import add_reading_options, reading_from
from .show import readable


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RUN FILE [options]"
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    parser.add_argument("file", metavar="FILE", type=Path, help="a table with the run's columns")
    add_all_option(parser)
    add_json_option(parser)
    add_reading_options(parser)


def main(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    rows, summary = new_rows(run, options.file, reading_from(options)), run.summary()
    errors, picks = {model.id: rows.error(model) for model in summary.front}, summary.state.picks
    for line in rows.notes:
        note(line)
    if options.json:
        front = [
            {"id": each.id, "complexity": each.complexity, "error": errors[each.id]} for each in summary.front
        ]
        facts = {"run": run.id, "rows": rows.rows, "error": rows.objective.name, "notes": rows.notes}
        print_json({**facts, "front": front, **picks})
        return
    above = paragraph(
        f"{run.id} on {counted(rows.rows, 'row')} of {options.file.name}. Errors are {rows.objective.name}."
    )
    table = FrontTable(
        summary.front,
        picks,
        run.symbols(),
        partial(readable, run),
        {"This file": lambda model: errors[model.id]},
    )
    print(
        *above, "", *(table.whole() if options.all else table.within(SCREEN_LINES - len(above) - 1)), sep="\n"
    )
