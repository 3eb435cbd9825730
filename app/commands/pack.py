"""Write a run to one file, with its data, to take it to another machine."""

import argparse
from pathlib import Path

from srcore.store.catalog import open_any
from srcore.store.pack_format import SUFFIX
from srcore.store.packing import pack

from ..views.sizes import size_text
from .output import add_json_option, print_json, safe


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    parser.add_argument(
        "--output", metavar="FILE", type=Path, help=f"the file to make; by default RUN{SUFFIX}"
    )
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    run = open_any(options.run)
    path = options.output or Path(run.id + SUFFIX)
    pack(run, path)
    size = path.stat().st_size
    if options.json:
        print_json({"id": run.id, "file": str(path), "bytes": size})
    else:
        print(safe(f"Packed {run.id}, with its copy of the data, into {path} ({size_text(size)})."))
