"""`paretoscope resume`."""

import argparse
from dataclasses import fields

from srcore.problem.settings import Settings
from srcore.runs import steering, systems
from srcore.runs.document import document
from srcore.runs.driving import drive
from srcore.store.catalog import open_any
from srcore.store.system import runs_of

from .output import note, print_json
from .progress import showing_progress
from .show import print_run


def main(options: argparse.Namespace) -> None:
    run = open_any(options.run)
    changes = {
        entry.name: getattr(options, entry.name) for entry in fields(Settings) if entry.name in options
    }
    formulas = changes.pop("seed_formulas", ())
    forecasts = [steering.forecast(each, changes) for each in runs_of(run)]
    is_ours = systems.resume(run, None, changes, formulas)
    for forecast in filter(None, forecasts):
        note(forecast)
    if not is_ours:
        note(f"Run {run.id} goes on in the process that has it.")
        if options.json:
            print_json(document(run))
        return
    note(f"Run {run.id}: resuming. Ctrl-C stops it and keeps what it has found.")
    with showing_progress(run):
        drive(run.id)
    print_run(run, options)
