"""`paretoscope library`."""

import argparse
import math
from functools import partial
from itertools import islice

from srcore.errors import UserError
from srcore.expressions.printing import short_text
from srcore.library.document import document, short_formula
from srcore.library.metavariables import Census
from srcore.library.models import Library, Pooled, Region, runs_of
from srcore.library.pooling import pool
from srcore.library.variables import usage
from srcore.tables.phrases import counted

from .front_table import FrontTable, paragraph
from .output import note, print_json, print_table

_MOST_VARIABLES = 20
_MOST_METAVARIABLES = 10
_FRONT_LINES, _FEW_SHARES = 16, 5


def main(options: argparse.Namespace) -> None:
    library = pool([id for ids in options.runs for id in ids.split(",") if id])
    limited = (options.max_complexity, options.max_error) != (math.inf, math.inf)
    models = library.counted(Region(0, options.max_complexity, 0, options.max_error) if limited else None)
    if library.models and not models:
        raise UserError("No model is within those limits. Raise --max-complexity or --max-error.")
    for sentence in library.notes:
        note(sentence)
    if options.json:
        print_json(document(library, models))
        return
    data = library.dataset
    held_out = f"{data.held_out.sum():,}" if data.held_out.any() else "none"
    heading = (
        f"{library.symbols.in_words(data.target)} from {library.source.file}: "
        + f"{counted(len(library.models), 'model')} of {counted(len(library.runs), 'run')}, "
        + f"{(~data.held_out).sum():,} training rows, {held_out} held out."
    )
    print(*paragraph(heading), sep="\n")
    if models:
        print(f"\nThe joint front. Errors are {library.settings.objective.name}.")
        table = FrontTable(library.front, library.picks, library.symbols, partial(short_formula, library))
        print(*(table.whole() if options.all else table.within(_FRONT_LINES)), sep="\n")
        _print_shares(library, models, options.all)


def _print_shares(library: Library, models: tuple[Pooled, ...], whole: bool) -> None:
    names, voters = library.symbols.names, len(runs_of(models))
    used, titles = usage(models, names), {each.name: each.label for each in library.symbols.inputs}
    found = islice(Census(library, models).commonest(), _MOST_METAVARIABLES)
    tables = {
        "Variable": list(zip((titles[name] for name in used.names), used.shares, used.runs, strict=True))[
            :_MOST_VARIABLES
        ],
        "Metavariable": [(short_text(each.tree, names), each.share, each.runs) for each in found],
    }
    print(f"\nShares are of {counted(len(models), 'model')}, with an equal vote for each run.")
    for title, rows in tables.items():
        cells = [[name, f"{share:.0%}", f"{runs} of {voters}"] for name, share, runs in rows if share]
        if cells := cells if whole else cells[:_FEW_SHARES]:
            print()
            print_table([title, "Share", "Runs"], cells, right=(1, 2))
