"""Go on with a paused, stopped, finished or interrupted run. Its populations carry on.

--seconds and --guesses count from now. With neither, the run goes on to its limit, or for as long again.
Other options change its settings, and --seed-formulas hands it formulas to try.
It resumes on this machine unless --scheduler is given again.
"""

import argparse
from dataclasses import fields

from srcore.problem.settings import Settings
from srcore.runs import steering, systems
from srcore.runs.document import document
from srcore.runs.driving import drive
from srcore.store.catalog import open_any
from srcore.store.system import runs_of

from .output import add_all_option, add_json_option, note, print_json
from .progress import showing_progress
from .settings_options import add_settings_options
from .show import print_run


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RUN [options]"
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    add_all_option(parser)
    add_json_option(parser)
    add_settings_options(parser, only=(*steering.changeable(Settings()), "seed_formulas"))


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
