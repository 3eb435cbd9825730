"""`paretoscope search`."""

import argparse

from srcore.library.races import check_can_race, line_up, replicated
from srcore.runs.driving import drive
from srcore.runs.systems import create_any
from srcore.store.system import System
from srcore.tables.reading import read_table

from .output import note
from .progress import showing_progress
from .racing import race
from .reading_options import reading_from
from .recipe_options import recipe_from
from .settings_options import refuse_idle_options, settings_from
from .show import print_run


def main(options: argparse.Namespace) -> None:
    reading, recipe, settings = reading_from(options), recipe_from(options), settings_from(options)
    replicates = 1 if options.replicates is None else options.replicates
    refuse_idle_options(options, line_up(settings, replicates, options.race))
    if is_race := options.replicates is not None or options.race:
        check_can_race(recipe)
    run = create_any(read_table(options.file, reading), recipe, settings, options.file.name)
    for line in run.outline.notes if isinstance(run, System) else run.about.notes:
        note(line)
    if is_race and not isinstance(run, System):
        race(replicated(run, replicates, options.race), options.json)
        return
    sought = run.outline.title if isinstance(run, System) else run.about.explained
    note(f"Run {run.id}: searching for {sought}. Ctrl-C stops it and keeps what it has found.")
    with showing_progress(run):
        drive(run.id)
    print_run(run, options)
