"""The ways in which one input of a search follows from a file's columns."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tokens import from_tokens, to_tokens
from srcore.expressions.tree import Literal, Tree, evaluate
from srcore.tables.table import Column, Kind, date_text

SECONDS_IN = {"years": 365.25 * 86400, "days": 86400.0, "hours": 3600.0, "minutes": 60.0, "seconds": 1.0}


@dataclass(frozen=True)
class Number:
    column: str


@dataclass(frozen=True)
class Indicator:
    """1 where the column holds `label`, 0 where it holds another that is `known`, and otherwise missing."""

    column: str
    label: str
    known: tuple[str, ...]


@dataclass(frozen=True)
class Elapsed:
    column: str
    origin: float
    """In seconds since 1970, like the column."""
    unit: str

    @property
    def scale(self) -> str:
        """As in `days since 2015-01-01`."""
        return f"{self.unit} since {date_text(self.origin)}"


@dataclass(frozen=True)
class Formula:
    tree: Tree
    parts: tuple["Feature", ...]
    """What the tree's variables stand for."""


Feature = Number | Indicator | Elapsed | Formula
_LEAVES: dict[str, type[Number | Indicator | Elapsed]] = {
    "number": Number,
    "indicator": Indicator,
    "elapsed": Elapsed,
}


def leaves(feature: Feature) -> Iterator[Number | Indicator | Elapsed]:
    """The features that read a column of the file directly."""
    if isinstance(feature, Formula):
        for part in feature.parts:
            yield from leaves(part)
    else:
        yield feature


def values_of(feature: Feature, columns: Mapping[str, Column]) -> np.ndarray:
    """One float a row, NaN where there is none."""
    if isinstance(feature, Formula):
        return evaluate(feature.tree, np.array([values_of(part, columns) for part in feature.parts]))
    column = trusted(columns[feature.column])
    if isinstance(feature, Indicator):
        known = np.isin(column.values, _codes(column, feature.known))
        return np.where(known, np.isin(column.values, _codes(column, (feature.label,))), np.nan)
    dates = isinstance(feature, Elapsed)
    if column.kind is not Kind.EMPTY and (is_text(column) or dates != (column.kind is Kind.DATE)):
        raise UserError(f"{column.name!r} must hold {'dates' if dates else 'numbers'}, as in the search.")
    if isinstance(feature, Elapsed):
        return (column.values - feature.origin) / SECONDS_IN[feature.unit]
    return column.values


def trusted(column: Column) -> Column:
    """The column, unless its values hang on a reading that the user has yet to choose."""
    if column.doubt:
        raise UserError(column.doubt)
    return column


def is_text(column: Column) -> bool:
    return column.kind in (Kind.CATEGORY, Kind.TEXT)


def labels_of(column: Column, rows: np.ndarray | slice = slice(None)) -> tuple[str, ...]:
    """The distinct values on some rows, as text."""
    values = column.values[rows]
    distinct = Column(column.name, column.kind, np.unique(values[~np.isnan(values)]), column.labels)
    return tuple(distinct.cell(row) for row in range(len(distinct.values)))


def _codes(column: Column, labels: tuple[str, ...]) -> list[float]:
    """The values that stand for these labels in this column."""
    wanted = set(labels)
    if is_text(column):
        return [code for code, label in enumerate(column.labels) if label in wanted]
    distinct = Column(column.name, column.kind, np.unique(column.values))
    return [value for row, value in enumerate(distinct.values) if distinct.cell(row) in wanted]


def feature_to_json(feature: Feature) -> dict[str, Any]:
    if isinstance(feature, Formula):
        parts = [feature_to_json(part) for part in feature.parts]
        return {"kind": "formula", "tree": to_tokens(feature.tree, kinds=False), "parts": parts}
    kind = next(name for name, leaf in _LEAVES.items() if isinstance(feature, leaf))
    return {"kind": kind, **asdict(feature)}


def feature_from_json(stored: Mapping[str, Any]) -> Feature:
    if stored["kind"] == "formula":
        return Formula(from_tokens(stored["tree"], Literal), tuple(map(feature_from_json, stored["parts"])))
    entries: dict[str, Any] = {
        name: tuple(value) if name == "known" else value for name, value in stored.items() if name != "kind"
    }
    return _LEAVES[stored["kind"]](**entries)


def key_of(feature: Feature) -> Feature:
    """Equal for one input in several runs. On different rows, they may know other values of a category."""
    return replace(feature, known=()) if isinstance(feature, Indicator) else feature
