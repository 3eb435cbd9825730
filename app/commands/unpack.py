"""Add a run from a file that 'pack' or the dashboard's Export made."""

import argparse
from pathlib import Path

from srcore.runs.document import document
from srcore.store.packing import unpack

from .output import add_json_option, print_json


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="such as brisk-otter.paretoscope")
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    run = unpack(options.file)
    if options.json:
        print_json(document(run))
    else:
        print(f"Unpacked it as {run.id}.")
