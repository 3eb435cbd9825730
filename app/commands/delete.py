"""Delete a run for good. A live one is stopped first."""

import argparse

from srcore.store.catalog import delete_run

from .output import add_json_option, print_json


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    delete_run(options.run)
    if options.json:
        print_json({"id": options.run, "deleted": True})
    else:
        print(f"Deleted {options.run}.")
