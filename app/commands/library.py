"""Pool the models of several runs: their joint front, variables and metavariables.

The runs must be on one table and target. The first sets the loss and the complexity.
"""

import argparse
import math
from itertools import islice

from srcore.errors import UserError
from srcore.expressions.printing import short_number, short_text
from srcore.library.document import document, short_formula
from srcore.library.metavariables import Census
from srcore.library.models import Library, Pooled, Region, runs_of
from srcore.library.pooling import pool
from srcore.library.variables import usage
from srcore.selection.pick_names import picked_as
from srcore.tables.phrases import counted

from .output import add_json_option, note, print_json, print_table, safe

_MOST_VARIABLES = 20
_MOST_METAVARIABLES = 10


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN", nargs="+", help="the runs' ids, such as brisk-otter")
    for name, help in (("complexity", "complexity"), ("error", "training error")):
        parser.add_argument(
            f"--max-{name}",
            type=float,
            default=math.inf,
            metavar="N",
            help=f"count variables and metavariables in all models up to this {help}",
        )
    add_json_option(parser)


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
    print(
        safe(f"{data.target} from {library.source.file}: ")
        + f"{counted(len(library.models), 'model')} of {counted(len(library.runs), 'run')}, "
        + f"{(~data.held_out).sum():,} training rows, {held_out} held out."
    )
    if models:
        _print_front(library)
        _print_shares(library, models)


def _print_front(library: Library) -> None:
    def row(model: Pooled) -> list[str]:
        errors = [each for each in (model.train_error, model.validation_error) if each is not None]
        return [
            model.id,
            str(model.complexity),
            *(short_number(error) if error < math.inf else "fails" for error in errors),
            picked_as(library.picks, model.id),
            short_formula(library, model),
        ]

    errors = ["Training", "Validation"] if library.dataset.held_out.any() else ["Training"]
    print(f"\nThe joint front. Errors are {library.settings.objective.name}.")
    headers = ["Model", "Complexity", *errors, "Pick", "Formula"]
    print_table(headers, map(row, library.front), right=range(1, 2 + len(errors)))
    if legend := library.symbols.legend_text(*(model.tree for model in library.models)):
        print(safe(legend))


def _print_shares(library: Library, models: tuple[Pooled, ...]) -> None:
    names, voters = library.dataset.inputs, len(runs_of(models))
    used = usage(models, names)
    found = islice(Census(library, models).commonest(), _MOST_METAVARIABLES)
    tables = {
        "Variable": list(zip(used.names, used.shares, used.runs, strict=True))[:_MOST_VARIABLES],
        "Metavariable": [
            (short_text(each.tree, library.symbols.names), each.share, each.runs) for each in found
        ],
    }
    print(f"\nShares are of {counted(len(models), 'model')}, with an equal vote for each run.")
    for title, rows in tables.items():
        if cells := [[name, f"{share:.0%}", f"{runs} of {voters}"] for name, share, runs in rows if share]:
            print()
            print_table([title, "Share", "Runs"], cells, right=(1, 2))
