"""Shrink a run that has ended to its counts, models, pins and notes.

Its single guesses, most sampled formulas and its populations go for good. It then resumes from its models.
"""

import argparse

from srcore.runs.document import document
from srcore.store.catalog import open_any
from srcore.store.shrinking import shrink
from srcore.store.system import runs_of

from ..views.sizes import size_text
from .output import add_json_option, print_json


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    run = open_any(options.run)
    before = run.disk_bytes()
    for each in runs_of(run):
        shrink(each)
    if options.json:
        print_json(document(run))
    else:
        print(f"Shrank {run.id} from {size_text(before)} to {size_text(run.disk_bytes())}.")
