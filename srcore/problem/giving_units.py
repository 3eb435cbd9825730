"""Settings whose units are checked against a table, and completed from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.tables.phrases import named
from srcore.tables.recipe import Derived
from srcore.tables.table import FRACTION
from srcore.units.declaring import declared


def with_units(
    settings: Settings,
    dataset: Dataset,
    columns: Sequence[str] = (),
    derived: Sequence[Derived] = (),
    in_cells: Mapping[str, str] | None = None,
) -> tuple[Settings, list[str]]:
    """And notes. `columns` are all the table's, and `in_cells` the units that their cells carried."""
    if not settings.unit:
        return settings, []
    names = dict.fromkeys((*columns, *dataset.inputs, dataset.target))
    shares = [name for name, unit in (in_cells or {}).items() if unit == FRACTION]
    lines, notes = declared(settings.unit, names, derived, shares)
    settings = replace(settings, unit=lines)
    units = settings.units_of(dataset)
    assert units
    labels = dataset.inputs[-1:] if dataset.groups else ()
    pairs = zip(units.names, units.units, strict=True)
    if free := [name for name, unit in pairs if not unit.is_known and name not in labels]:
        notes.append(f"No unit is given for {named(free)}, so any will do there.")
    return settings, notes
