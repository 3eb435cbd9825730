"""A system as people write it: short symbols, a prime for a velocity, and a legend."""

from collections.abc import Sequence
from dataclasses import dataclass

from srcore.dynamics.record import Record
from srcore.expressions.tree import Tree, columns_used
from srcore.problem.symbols import Symbols
from srcore.tables.headings import split_heading

PRIME = "\N{MODIFIER LETTER PRIME}"
"""It counts as a letter, so a name with it needs no quotes."""
_SHORT = 4


@dataclass(frozen=True)
class Notation:
    names: tuple[str, ...]
    """Of the inputs."""
    left_sides: tuple[str, ...]
    """One for each measured column."""
    legend: str


def notation_of(record: Record, symbols: Symbols, trees: Sequence[Tree] = ()) -> Notation:
    """`symbols` are any member's. The legend covers the states, and the drivers in the `trees`."""
    names, count = record.names, len(record.names.measured)
    shown = list(symbols.names)
    shown[count : len(names.states)] = [name + PRIME for name in shown[: len(names.velocities)]]
    time = names.time
    if names.clock is not None:
        time = shown[len(names.states) + names.clock]
    elif record.dates or len(time) > _SHORT:
        time = next((each for each in ("t", "τ") if each not in shown), time)
    drivers = {at for tree in trees for at in columns_used(tree) if at >= len(names.states)}
    used = (symbols.inputs[at] for at in (*range(count), *sorted(drivers)))
    entries = [(each.name, each.label, each.unit) for each in used if each.column != names.time]
    heading = split_heading(names.time)
    entries.append((time, heading.label, record.dates.scale if record.dates else heading.unit))
    legend = (
        name + f": {label}" * (label != name) + f" ({unit})" * bool(unit)
        for name, label, unit in entries
        if unit or label != name
    )
    form = "d²{}/d{}²" if names.velocities else "d{}/d{}"
    return Notation(tuple(shown), tuple(form.format(name, time) for name in shown[:count]), "; ".join(legend))
