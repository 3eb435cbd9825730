"""`paretoscope pack`."""

import argparse
from pathlib import Path

from srcore.store.catalog import open_any
from srcore.store.pack_format import SUFFIX
from srcore.store.packing import pack

from ..views.sizes import size_text
from .output import print_json, safe


def main(options: argparse.Namespace) -> None:
    run = open_any(options.run)
    path = options.output or Path(run.id + SUFFIX)
    pack(run, path)
    size = path.stat().st_size
    if options.json:
        print_json({"id": run.id, "file": str(path), "bytes": size})
    else:
        print(safe(f"Packed {run.id}, with its copy of the data, into {path} ({size_text(size)})."))
