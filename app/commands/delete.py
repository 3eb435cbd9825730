"""`paretoscope delete`."""

import argparse

from srcore.store import saved_ensembles
from srcore.store.catalog import delete_run

from .output import print_json


def main(options: argparse.Namespace) -> None:
    if saved_ensembles.is_id(options.run):
        saved_ensembles.delete_ensemble(options.run)
    else:
        delete_run(options.run)
    if options.json:
        print_json({"id": options.run, "deleted": True})
    else:
        print(f"Deleted {options.run}.")
