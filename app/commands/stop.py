"""`paretoscope stop`."""

import argparse

from srcore.runs.document import document
from srcore.store.catalog import open_any

from .output import print_json


def main(options: argparse.Namespace) -> None:
    run = open_any(options.run)
    was_live = run.summary().state.live
    run.stop()
    state = run.summary().state
    if options.json:
        print_json(document(run))
    elif was_live:
        print(f"{run.id} {state.status} after {state.guesses:,} guesses.")
    else:
        print(f"{run.id} was not running. Its status is {state.status}.")
