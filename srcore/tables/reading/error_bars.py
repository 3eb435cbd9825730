"""Error bars, written in the cell of their value or in a column named after it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.tables.reading.cells import PLUS_MINUS, Cells, flags, groups, joined, matches
from srcore.tables.table import Column, Kind

_CELL = (
    rf"^(?P<open>\()?(?P<value>[^ ]*\d.*?) *(?:{PLUS_MINUS}) *"
    r"(?P<error>[.,]?\d[\d.,]*(?:[eE][-+−]?\d+)?)\)?(?P<rest>.*)$"
)
_WORD = r"err(?:or)?|unc(?:ert(?:ainty)?)?|sigma|σ|sd|std(?:[ _]?(?:dev|err))?|stdev|sem?|±"
_NAMES = (re.compile(rf"(.+?)[ _.-]*(?:{_WORD})"), re.compile(rf"(?:{_WORD})[ _.-]*(.+)"))
_ALONE = re.compile(r"unc(?:ertainty)?|(?:std|standard)[ _.]*err(?:or)?|error[ _]?bars?|±|\+/?-")
"""Not `error`, `sd` or `sigma`, which may well be what is to be explained."""
_UNIT = re.compile(r"\s*[(\[][^(\[]*[)\]]$")


def split_error_bars(cells: Cells) -> tuple[Cells, Cells] | None:
    """The values and the errors of cells such as `1.2 ± 0.1 V` or `(1.2+/-0.1)e-3`; None without any."""
    if cells.stored.all() or not flags(pc.match_substring_regex(cells.text, PLUS_MINUS)).any():
        return None
    parts = pc.extract_regex(cells.text, _CELL)
    found = flags(parts.is_valid())
    if not found.any():
        return None
    part = groups(parts)
    # A unit at the end holds for both numbers, but a percentage may be a share of the value.
    shared = matches(part["open"], r"\(") | (matches(part["value"], r".*\d") & ~matches(part["rest"], " ?%"))
    values = joined(part["value"], pc.if_else(shared, part["rest"], pa.scalar("", cells.text.type)))
    errors = Cells(joined(part["error"], part["rest"]), np.zeros(len(found), bool))
    return replace(cells, text=pc.if_else(found, values, cells.text)), errors


def with_named_error_bars(columns: Sequence[Column]) -> list[Column]:
    """Marks a column such as `yerr` or `sigma_y` beside `y`, or `unc` right after it, if never negative."""
    numeric = {_bare(column.name): column.name for column in columns if column.kind is Kind.NUMBER}

    def marked(column: Column, before: Column | None) -> Column:
        stems = (match[1] for pattern in _NAMES if (match := pattern.fullmatch(_bare(column.name))))
        owner = next((numeric[stem] for stem in stems if stem in numeric), None)
        if before and before.kind is Kind.NUMBER and _ALONE.fullmatch(_bare(column.name)):
            owner = before.name
        if not owner or column.error_of or column.kind is not Kind.NUMBER or (column.values < 0).any():
            return column
        return replace(column, error_of=owner)

    return list(map(marked, columns, [None, *columns]))


def _bare(name: str) -> str:
    return _UNIT.sub("", name).lower()
