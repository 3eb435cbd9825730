"""Delete a run or a saved ensemble for good.

A live run is stopped first. The ensembles that were made from a run stay.
"""

import argparse

from srcore.store import saved_ensembles
from srcore.store.catalog import delete_run

from .output import add_json_option, print_json


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="ID", help="such as brisk-otter or ensemble-3")
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    if saved_ensembles.is_id(options.run):
        saved_ensembles.delete_ensemble(options.run)
    else:
        delete_run(options.run)
    if options.json:
        print_json({"id": options.run, "deleted": True})
    else:
        print(f"Deleted {options.run}.")
