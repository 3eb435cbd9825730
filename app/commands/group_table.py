"""The groups' own parameters, as lines of text."""

import math

from srcore.diagnostics.groups import GroupTable
from srcore.expressions.printing import short_number

from .output import table_lines

_LONGEST_LABEL = 30


def group_lines(table: GroupTable, column: str, most: int | None = None) -> list[str]:
    """Each value has half the width of its 95% interval beside it."""
    rows = [
        [
            label[:_LONGEST_LABEL],
            f"{table.rows[at]:,}",
            *map(_cell, table.values[:, at], table.margins[:, at]),
        ]
        for at, label in enumerate(table.labels[:most])
    ]
    headings = [column[:_LONGEST_LABEL], "Rows", *(f"{name} (95%)" for name in table.names)]
    lines = [f"  {line}" for line in table_lines(headings, rows, right=range(1, len(headings)))]
    left = len(table.labels) - len(rows)
    return lines + [f"  … and {left:,} more, which --all prints."] * bool(left)


def _cell(value: float, margin: float) -> str:
    if not math.isfinite(margin):
        return f"{short_number(value)} ± ?"
    # On exact data, the margin is only rounding.
    return short_number(value) + f" ± {short_number(margin, 2)}" * bool(margin > 1e-9 * abs(value))
