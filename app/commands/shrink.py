"""`paretoscope shrink`."""

import argparse

from srcore.runs.document import document
from srcore.store.catalog import open_any
from srcore.store.shrinking import shrink
from srcore.store.system import runs_of

from ..views.sizes import size_text
from .output import print_json


def main(options: argparse.Namespace) -> None:
    run = open_any(options.run)
    before = run.disk_bytes()
    for each in runs_of(run):
        shrink(each)
    if options.json:
        print_json(document(run))
    else:
        print(f"Shrank {run.id} from {size_text(before)} to {size_text(run.disk_bytes())}.")
