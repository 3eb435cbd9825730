"""`paretoscope fit`."""

import argparse
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from srcore.diagnostics.error_bars import ChiSquared, chi_squared
from srcore.diagnostics.groups import GroupTable, group_table
from srcore.errors import UserError
from srcore.expressions.printing import formulas_by_group, quoted, sympy_text
from srcore.fitting.tables import TableFit, fit_table
from srcore.problem.fields import listed_names
from srcore.tables.phrases import counted, named
from srcore.tables.reading import read_table
from srcore.units.account import UnitAccount, account_of

from .group_table import group_lines
from .output import note, print_json, print_table, safe
from .reading_options import reading_from
from .recipe_options import recipe_from
from .settings_options import settings_from


def main(options: argparse.Namespace) -> None:
    recipe, settings, start = recipe_from(options), settings_from(options), _start(options.start)
    table = read_table(options.file, reading_from(options))
    result = fit_table(table, recipe, settings, options.formula, start, listed_names(options.shared))
    dataset, groups = result.dataset, None
    if dataset.groups:
        groups = group_table(result.fit.tree, dataset, result.settings, recipe.balance)
        result = replace(result, notes=(*result.notes, *_notes_on(groups)))
    for line in result.notes:
        note(line)
    if options.json:
        print_json(_document(result) | (_of_groups(groups, result) if groups else {}))
    else:
        _print(result, groups)


def _notes_on(groups: GroupTable) -> Iterator[str]:
    if groups.too_small:
        constants = counted(len(groups.names), "constant")
        yield f"Too few rows to settle {constants}: {named(groups.too_small, 20)}."
    for name in groups.alike:
        yield f"{name} differs between the groups by no more than chance would. Try --shared {name}."


def _of_groups(groups: GroupTable, result: TableFit) -> dict[str, Any]:
    cells = np.stack([groups.values, groups.stderr, groups.margins], axis=2).swapaxes(0, 1).tolist()
    return {
        "groups": formulas_by_group(result.fit.tree, result.dataset.inputs, groups.labels),
        "group_constants": {
            label: {name: _constant(*each) for name, each in zip(groups.names, own, strict=True)}
            for label, own in zip(groups.labels, cells, strict=True)
        },
    }


def _constant(value: float, stderr: float, margin: float) -> dict[str, Any]:
    return {"value": value, "stderr": stderr, "low": value - margin, "high": value + margin}


def _start(pairs: str) -> dict[str, float]:
    start = {}
    for pair in filter(str.strip, pairs.split(",")):
        name, _, number = pair.partition("=")
        try:
            start[name.strip()] = value = float(number)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise UserError(f"--start takes names and numbers, as in a=1,b=2.5, not {pair[:60]!r}.")
    return start


def _against_bars(result: TableFit) -> ChiSquared | None:
    return chi_squared(result.fit.tree, result.dataset, len(result.dataset.y) - result.uncertainty.freedom)


def _account(result: TableFit) -> UnitAccount | None:
    units = result.settings.units_of(result.dataset)
    return account_of(result.fit.tree, units) if units else None


def _document(result: TableFit) -> dict[str, Any]:
    spread, dataset, bars = result.uncertainty, result.dataset, _against_bars(result)
    constants = zip(result.names, spread.values, spread.stderr, spread.margins(), strict=True)
    account = _account(result)
    units = {each.name: {"unit": each.unit} for each in account.numbers} if account else {}
    return {
        "constants": {
            name: _constant(value, stderr, margin) | units.get(name, {})
            for name, value, stderr, margin in constants
            if name not in spread.by_group
        },
        "formula": sympy_text(result.fit.tree, dataset.inputs),
        "rss": bars.value if bars else result.rss,
        "chi_squared": bars and bars.to_json(),
        "target": dataset.target,
        "classes": asdict(result.classes) if result.classes else None,
        "rows": len(dataset.y),
        "degrees_of_freedom": spread.freedom,
        "error": result.settings.objective.name,
        "train_error": result.error,
        "units": account and asdict(account),
        "notes": result.notes,
    }


def _print(result: TableFit, groups: GroupTable | None) -> None:
    document, left = _document(result), quoted(result.dataset.target)
    if result.classes:
        left = f"log-odds({left} = {result.classes.positive})"
    print(safe(f"{left} = {document['formula']}"), end="\n\n")
    if groups and groups.names:
        print(*group_lines(groups, result.dataset.inputs[-1]), sep="\n", end="\n\n")
    if document["constants"]:
        rows = (
            [name, f"{each['value']:.10g}", *_spread(each, result)]
            for name, each in document["constants"].items()
        )
        print_table(["Constant", "Value", "Standard error", "95% interval"], rows, right=(1, 2))
        print()
    if account := _account(result):
        print(safe(account.sentence))
    bars, error = _against_bars(result), f"{document['error']} {result.error:.4g}"
    if not bars:
        print(f"{document['rows']:,} rows, residual sum of squares {result.rss:.10g}, {error}.")
        return
    print(f"{document['rows']:,} rows, {error}. {bars.sentence}")
    if result.names and bars.freedom:
        print(bars.assumption)


def _spread(constant: dict[str, float], result: TableFit) -> list[str]:
    if math.isnan(constant["stderr"]):
        reason = "it has no slope" if result.settings.objective.is_smooth else "this error gives none"
        return ["unknown", reason if result.uncertainty.freedom else "no row is to spare"]
    if math.isinf(constant["stderr"]):
        return ["infinite", "the data do not determine it"]
    return [f"{constant['stderr']:.4g}", f"{constant['low']:.7g} to {constant['high']:.7g}"]
