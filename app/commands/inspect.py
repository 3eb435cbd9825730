"""`paretoscope inspect`."""

import argparse
import shlex
from dataclasses import asdict
from typing import Any

import numpy as np

from srcore.tables.phrases import listed
from srcore.tables.reading import read_table
from srcore.tables.table import Column, Kind, Table
from srcore.units.declaring import as_options, offers

from .output import print_json, print_table, safe
from .reading_options import describe, reading_from

_LABELS_SHOWN = 5
_TWO_WAYS = (Kind.NUMBER, Kind.DATE)


def main(options: argparse.Namespace) -> None:
    table = read_table(options.file, reading_from(options))
    if options.json:
        print_json(_document(table))
        return
    print(
        safe(f"Rows: {table.rows:,}. Columns: {len(table.columns):,}. Read with {describe(table.reading)}.")
    )
    if len(table.sheets) > 1:
        print(safe(f"Sheets: {', '.join(table.sheets)}"))
    print()
    rows = ([column.name, column.kind, f"{column.missing:,}", _values(column)] for column in table.columns)
    print_table(["Column", "Kind", "Missing", "Values"], rows, right=[2])
    if notes := _notes(table):
        print("", *map(safe, notes), sep="\n")


def _notes(table: Table) -> list[str]:
    bars = (
        f"{each.name!r} looks like the error bars of {each.error_of!r}. With that as the target, "
        f"it can weight the rows (--sigma {shlex.quote(each.name)})."
        for each in table.columns
        if each.error_of
    )
    notes = [*table.notes, *bars]
    if offered := offers(table):
        meanings = listed(dict.fromkeys(f"{each.unit}: {each.meaning}" for each in offered), 20)
        notes.append(
            f"The file gives units ({meanings}). If they are right, search with {as_options(offered)}"
        )
    return notes


def _document(table: Table) -> dict[str, Any]:
    return {
        "rows": table.rows,
        "columns": [
            {"name": column.name, "kind": column.kind, "missing": column.missing, **_facts(column)}
            for column in table.columns
        ],
        "notes": _notes(table),
        "units": [asdict(each) for each in offers(table)],
        "reading": table.reading.to_json(),
        "sheets": table.sheets,
    }


def _facts(column: Column) -> dict[str, Any]:
    if column.doubt:
        return {"doubt": column.doubt}
    facts: dict[str, Any] = {"unit": column.unit} if column.unit else {}
    present = column.values[~np.isnan(column.values)]
    if not len(present):
        return facts
    if column.is_numeric:
        # Scaling by a power of two is exact, and keeps the sum of huge values finite.
        power = int(np.frexp(np.abs(present).max())[1])
        mean = np.ldexp(np.ldexp(present, -power).mean(), power)
        return {"min": present.min(), "max": present.max(), "mean": mean, **facts}
    if column.kind is Kind.DATE:
        first, last = (column.cell(int(find(column.values))) for find in (np.nanargmin, np.nanargmax))
        return {"first": first, "last": last}
    if column.kind is Kind.BOOLEAN:
        return {"true": int(present.sum())}
    return {"values": column.labels} if column.kind is Kind.CATEGORY else {"distinct": len(column.labels)}


def _values(column: Column) -> str:
    match _facts(column):
        case {"doubt": _}:
            return ("can be read two ways" if column.kind in _TWO_WAYS else "cannot be used") + "; see below"
        case {"min": least, "max": most, "mean": mean}:
            return f"{least:.7g} to {most:.7g} {column.unit}".strip() + f", mean {mean:.7g}"
        case {"first": first, "last": last}:
            return f"{first} to {last}"
        case {"true": count}:
            return f"{count:,} true"
        case {"values": labels}:
            more = len(labels) - _LABELS_SHOWN
            return ", ".join(labels[:_LABELS_SHOWN]) + (f" and {more} more" if more > 0 else "")
        case {"distinct": count}:
            return f"{count:,} distinct"
    return ""
