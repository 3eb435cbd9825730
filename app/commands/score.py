"""`paretoscope score`."""

import argparse
from functools import cache, partial
from typing import Any

from srcore.expressions.printing import short_number
from srcore.store.catalog import open_any
from srcore.store.rates import has_rates
from srcore.store.run import Run
from srcore.store.system import System, runs_of
from srcore.tables.phrases import counted, listed
from srcore.workbench.scoring import NewRows, new_rows

from .front_table import SCREEN_LINES, FrontTable, paragraph
from .output import note, print_json
from .reading_options import reading_from
from .show import readable


def main(options: argparse.Namespace) -> None:
    whole = open_any(options.run)
    if has_rates(whole):
        _score_simulation(whole, options)
        return
    scored = [(run, new_rows(run, options.file, reading_from(options))) for run in runs_of(whole)]
    for line in dict.fromkeys(line for _, rows in scored for line in rows.notes):
        note(line)
    if not options.json:
        print(
            *("\n".join(_lines(*each, options, SCREEN_LINES // len(scored))) for each in scored), sep="\n\n"
        )
        return
    members = [_document(*each) for each in scored]
    if isinstance(whole, System):
        pairs = zip(whole.outline.names, scored, whole.models(), strict=True)
        errors = {name: rows.error(model) for name, (_, rows), model in pairs}
        print_json({**members[0], "run": whole.id, "errors": errors, "members": members})
    else:
        print_json(members[0])


def _score_simulation(whole: Run | System, options: argparse.Namespace) -> None:
    from srcore.workbench.simulating import simulator_of  # this loads SciPy

    simulator = simulator_of(whole)
    misses, rows, notes = simulator.score(options.file, reading_from(options))
    errors = dict(zip(simulator.names.measured, misses.errors, strict=True))
    for line in notes:
        note(line)
    if options.json:
        print_json(
            {
                "run": whole.id,
                "rows": rows,
                "error": "RMSE",
                "errors": errors,
                "r2": misses.explained,
                "front": [],
            }
        )
        return
    missed = listed((f"{name} by {short_number(error)}" for name, error in errors.items()), len(errors))
    sentence = f"Its simulation explains {misses.explained:.1%} of the variation, and misses {missed} (RMSE)."
    print(*paragraph(f"{whole.id} on {counted(rows, 'row')} of {options.file.name}. {sentence}"), sep="\n")


def _document(run: Run, rows: NewRows) -> dict[str, Any]:
    summary = run.summary()
    front = [
        {"id": each.id, "complexity": each.complexity, "error": rows.error(each)} for each in summary.front
    ]
    facts = {"run": run.id, "target": summary.about.target, "rows": rows.rows, "error": rows.objective.name}
    return {**facts, "notes": rows.notes, "front": front, **summary.state.picks}


def _lines(run: Run, rows: NewRows, options: argparse.Namespace, room: int) -> list[str]:
    summary, symbols = run.summary(), run.symbols()
    above = paragraph(
        f"{run.id}: {symbols.in_words(summary.about.target)} on {counted(rows.rows, 'row')} of "
        f"{options.file.name}. Errors are {rows.objective.name}."
    )
    errors = {"This file": cache(rows.error)}
    table = FrontTable(summary.front, summary.state.picks, symbols, partial(readable, run), errors)
    return [*above, "", *(table.whole() if options.all else table.within(room - len(above) - 1))]
