"""`paretoscope symbols`."""

import argparse
from dataclasses import asdict

from srcore.problem.symbols import chosen_symbols
from srcore.store.catalog import open_any
from srcore.store.system import runs_of

from .output import print_json, print_table


def main(options: argparse.Namespace) -> None:
    runs = runs_of(open_any(options.run))
    if chosen := chosen_symbols(options.symbols):
        columns = {each.name: each.column for run in runs for each in run.symbols().all}
        for run in runs:
            run.set_symbols({columns.get(column, column): name for column, name in chosen.items()})
    symbols = dict.fromkeys(each for run in runs for each in run.symbols().all)
    if options.json:
        print_json(list(map(asdict, symbols)))
    else:
        print_table(["Symbol", "Unit", "Column"], ([each.name, each.unit, each.column] for each in symbols))
