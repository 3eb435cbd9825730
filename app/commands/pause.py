"""`paretoscope pause`."""

import argparse
import time

from srcore.runs import systems
from srcore.runs.document import document
from srcore.store.catalog import open_any
from srcore.store.state import Status

from .output import print_json

_PATIENCE = 10


def main(options: argparse.Namespace) -> None:
    run = open_any(options.run)
    systems.pause(run)
    deadline = time.monotonic() + _PATIENCE
    while (state := run.summary().state).status == Status.RUNNING and time.monotonic() < deadline:
        time.sleep(0.05)
    if options.json:
        print_json(document(run))
    elif state.status == Status.RUNNING:
        print(f"{run.id} will pause before its next round.")
    else:
        print(f"{run.id} {state.status} after {state.guesses:,} guesses.")
