"""`paretoscope ensemble`."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import replace

from srcore.diagnostics.experiments import Limits, ends_of
from srcore.diagnostics.questions import Question, questions_of
from srcore.errors import UserError
from srcore.expressions.printing import sympy_text
from srcore.expressions.tree import Literal
from srcore.library.ensembles import Gathering, gather, member_text, save
from srcore.library.experiments import experiments_csv, experiments_for
from srcore.library.models import Library, Pooled
from srcore.library.pooling import pool
from srcore.problem.model import Model
from srcore.store.saved_ensembles import SavedEnsemble
from srcore.tables.phrases import named

from .front_table import FrontTable
from .output import note, print_file, print_json


def main(options: argparse.Namespace) -> None:
    if options.suggest is None and options.range:
        raise UserError("--range limits the settings of --suggest, so give that too.")
    if options.suggest is not None and options.json:
        raise UserError("--suggest prints CSV, so it takes no --json.")
    if options.suggest is not None and options.name:
        raise UserError("--suggest saves nothing, so it takes no --name.")
    library = pool(options.runs)
    found = gather(library, library.models, options.members)
    members, ensemble = found.members, found.ensemble
    for line in filter(None, [*library.notes, found.doubt]):
        note(line)
    if options.suggest is not None:
        _suggest(library, found, options.range, options.suggest)
        return
    saved, copy = save(library, found, options.name)
    if options.json:
        formulas = [_scores(each) | {"formula": sympy_text(each.tree, ensemble.inputs)} for each in members]
        own = {"ensemble": saved.id, "name": saved.name}
        print_json({**own, "run": library.base, **_scores(copy), "members": formulas})
    else:
        _show(library, members, saved)
        note(f"Saved as {saved.id}, with a copy as {copy.id} of {library.base}.")
        note(f"To use it: paretoscope predict {saved.id} FILE")


def _scores(model: Model) -> dict[str, object]:
    return {name: getattr(model, name) for name in ("id", "complexity", "train_error", "validation_error")}


def _show(library: Library, members: Sequence[Pooled], saved: SavedEnsemble) -> None:
    ensemble, symbols = saved.model, library.symbols

    def formula(model: Model) -> str:
        return member_text(library, model) if isinstance(model, Pooled) else "their median"

    # The median has inputs of its own, and its members explain them all.
    median = replace(ensemble, tree=Literal(0))
    print(f"Errors are {ensemble.error_name}.")
    print(*FrontTable([*members, median], {}, symbols, formula).within(math.inf), sep="\n")


def _suggest(library: Library, found: Gathering, ranges: Sequence[str], count: int) -> None:
    factors = list(questions_of(library.dataset, library.encoding).by_column.values())
    experiments = experiments_for(library, found, dict(_limits(each, factors) for each in ranges), count)
    for line in experiments.notes:
        note(line)
    print_file(experiments_csv(experiments, library.settings.classifies).encode())


def _limits(typed: str, factors: Sequence[Question]) -> tuple[str, Limits]:
    name, _, values = typed.rpartition("=")
    factor = next((each for each in factors if each.name == name), None)
    if factor is None:
        inputs = named((each.name for each in factors), 20)
        raise UserError(f"--range takes NAME=LOW:HIGH, not {typed!r}. The columns are {inputs}.")
    if factor.levels:
        if unknown := [each for each in values.split(",") if each not in factor.levels]:
            raise UserError(f"{name!r} has no value {unknown[0]!r}. Choose from {named(factor.levels, 20)}.")
        return factor.key, [factor.levels.index(each) for each in values.split(",")]
    low, colon, high = values.partition(":")
    return factor.key, ends_of(factor, low, high if colon else low)
