"""How a run's inputs follow from a raw file, so that its models predict from another one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from srcore.errors import UserError
from srcore.tables.classes import Classes
from srcore.tables.features import (
    Feature,
    Indicator,
    Lagged,
    Lookup,
    Step,
    feature_from_json,
    feature_to_json,
    labels_of,
    leaves,
    sources,
    values_of,
    within,
)
from srcore.tables.phrases import counted, named
from srcore.tables.series import series_of
from srcore.tables.table import Spelling, Table


@dataclass(frozen=True)
class Encoding:
    features: tuple[Feature, ...]
    """One for each of the dataset's inputs, in their order."""
    spellings: Mapping[str, Spelling]
    """How the columns behind them were written; `read_table` takes these as `known`."""
    classes: Classes | None = None
    """None for a regression."""
    extents: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """The least, median and greatest training value of each column of numbers or dates. Old runs lack it."""
    target: Feature | None = None
    """Of a regression on series in steps, whose predictions can be fed back."""

    @property
    def groups(self) -> Lookup | None:
        """What numbers the groups that have parameters of their own."""
        return self.features[-1] if self.features and isinstance(self.features[-1], Lookup) else None

    def to_json(self) -> dict[str, Any]:
        return {
            "features": [feature_to_json(feature) for feature in self.features],
            "spellings": {name: spelling.to_json() for name, spelling in self.spellings.items()},
            "classes": asdict(self.classes) if self.classes else None,
            "extents": dict(self.extents),
            "target": self.target and feature_to_json(self.target),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            tuple(map(feature_from_json, stored["features"])),
            {name: Spelling.from_json(spelling) for name, spelling in stored["spellings"].items()},
            Classes.from_json(stored["classes"]) if stored.get("classes") else None,
            stored.get("extents", {}),
            feature_from_json(stored["target"]) if stored.get("target") else None,
        )


def encode(table: Table, encoding: Encoding, columns: Iterable[int]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Inputs by rows for every row of the table, and notes. Only the inputs at `columns` are filled in."""
    used = {position: encoding.features[position] for position in columns}
    by_name = {column.name: column for column in table.columns}
    needed = {name: None for feature in used.values() for name in sources(feature, by_name)}
    if absent := [name for name in needed if name not in by_name]:
        raise UserError(
            f"The formula needs {named(absent, 20)}, which the file lacks. "
            f"Its columns are {named(table.names, 20)}."
        )
    parts = [part for feature in used.values() for part in within(feature, by_name)]
    lagged = [part for part in parts if isinstance(part, Lagged) and part.column not in by_name]
    if lagged:  # here a fault in the times can be told by its rows
        series_of(by_name, lagged[0].time, lagged[0].series, table.row_numbers)
    # Zeros that are never written take no memory, which matters with a thousand inputs.
    x = np.zeros((len(encoding.features), table.rows))
    for position, feature in used.items():
        x[position] = values_of(feature, by_name)

    notes = []
    indicators = [part for part in parts if isinstance(part, Indicator | Lookup) and part.column in needed]
    for name, known in {each.column: set(each.known) for each in indicators}.items():
        if unseen := [label for label in labels_of(by_name[name]) if label not in known]:
            notes.append(
                f"{name!r} holds {named(unseen)}, which the search never saw. Such rows have no prediction."
            )
    if any(each.step is not Step.CUMSUM for each in lagged):
        notes.append("The first rows of a series lack earlier values, so they have no prediction.")
    for name in needed:
        if missing := by_name[name].missing:
            which = "Rows that need it" if lagged else "Such rows"
            notes.append(f"{name!r} has no value in {counted(missing, 'row')}. {which} have no prediction.")
    return x, tuple(notes)


def undefined_rows(table: Table, encoding: Encoding, position: int, values: np.ndarray) -> np.ndarray:
    """True where an encoded input has no value although every column behind it has one."""
    undefined = np.isnan(values)
    if undefined.any():
        by_name = {column.name: column for column in table.columns}
        for leaf in set(leaves(encoding.features[position])):
            undefined &= ~np.isnan(values_of(leaf, by_name))
    return undefined
