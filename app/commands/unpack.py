"""`paretoscope unpack`."""

import argparse

from srcore.runs.document import document, keep_for_lists
from srcore.store.packing import unpack

from .output import print_json


def main(options: argparse.Namespace) -> None:
    run = unpack(options.file)
    keep_for_lists(run)
    if options.json:
        print_json(document(run))
    else:
        print(f"Unpacked it as {run.id}.")
