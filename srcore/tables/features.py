"""The ways in which one input of a search follows from a file's columns."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tokens import from_tokens, to_tokens
from srcore.expressions.tree import Literal, Tree, evaluate
from srcore.tables.series import Series, series_of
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
class Lookup:
    """A value for each of the `known` labels, and none for any other."""

    column: str
    known: tuple[str, ...]
    values: tuple[float, ...]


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


class Step(StrEnum):
    LAG = "lag"
    DIFF = "diff"
    CUMSUM = "cumsum"


@dataclass(frozen=True)
class Lagged(Number):
    """Numbers that follow from earlier rows of a series, unless the file has them under `column`.

    To whatever sees one row at a time, such as an export, they are a column like any other.
    """

    step: Step
    part: "Feature"
    steps: int
    """How far back a lag or a difference looks."""
    time: str | None
    series: str | None

    def along(self, values: np.ndarray, series: Series) -> np.ndarray:
        """From the values of its part."""
        if self.step is Step.CUMSUM:
            sums = np.full(len(values), np.nan)
            for rows in series.rows:
                sums[rows] = np.nancumsum(values[rows])
            return np.where(np.isnan(values), np.nan, sums)
        before = series.earlier(self.steps)
        earlier = np.where(before >= 0, values[before], np.nan)
        return earlier if self.step is Step.LAG else values - earlier


Leaf = Number | Indicator | Lookup | Elapsed
Feature = Leaf | Formula
_LEAVES: dict[str, type[Leaf]] = {
    "lookup": Lookup,
    "number": Number,
    "indicator": Indicator,
    "elapsed": Elapsed,
}


def elapsed_of(name: str, seconds: np.ndarray) -> Elapsed:
    """Time since the first date, in the longest unit that the dates span several of."""
    spans = np.ptp(seconds)
    unit = next((unit for unit, length in SECONDS_IN.items() if spans >= 5 * length), "seconds")
    step = min(SECONDS_IN[unit], SECONDS_IN["days"])
    return Elapsed(name, float(seconds.min() // step * step), unit)


def leaves(feature: Feature) -> Iterator[Leaf]:
    """The features that read a column of the file directly."""
    if isinstance(feature, Formula):
        for part in feature.parts:
            yield from leaves(part)
    else:
        yield feature


def within(feature: Feature, given: Container[str] = ()) -> Iterator[Feature]:
    """All that it is made of, also through lags that are not `given`, and last itself."""
    if isinstance(feature, Formula) or (isinstance(feature, Lagged) and feature.column not in given):
        for part in feature.parts if isinstance(feature, Formula) else (feature.part,):
            yield from within(part, given)
    yield feature


def sources(feature: Feature, given: Container[str] = ()) -> Iterator[str]:
    """The columns that a file must have for it. A lagged input that is `given` needs no others."""
    for leaf in leaves(feature):
        if isinstance(leaf, Lagged) and leaf.column not in given:
            yield from sources(leaf.part, given)
            yield from filter(None, (leaf.time, leaf.series))
        else:
            yield leaf.column


def values_of(feature: Feature, columns: Mapping[str, Column]) -> np.ndarray:
    """One float a row, NaN where there is none."""
    if isinstance(feature, Formula):
        return evaluate(feature.tree, np.array([values_of(part, columns) for part in feature.parts]))
    if isinstance(feature, Lagged) and feature.column not in columns:
        series = series_of(columns, feature.time, feature.series)
        return feature.along(values_of(feature.part, columns), series)
    column = trusted(columns[feature.column])
    if isinstance(feature, Indicator):
        known = np.isin(column.values, _codes(column, feature.known))
        return np.where(known, np.isin(column.values, _codes(column, (feature.label,))), np.nan)
    if isinstance(feature, Lookup):
        distinct, places = np.unique(column.values, return_inverse=True)
        by_label = dict(zip(feature.known, feature.values, strict=True))
        values = [by_label.get(label, np.nan) for label in labels_of(column)]
        return np.array(values + [np.nan] * (len(distinct) - len(values)))[places]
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
    if isinstance(feature, Lagged):
        return {"kind": "lagged", **vars(feature), "part": feature_to_json(feature.part)}
    kind = next(name for name, leaf in _LEAVES.items() if isinstance(feature, leaf))
    return {"kind": kind, **asdict(feature)}


def feature_from_json(stored: Mapping[str, Any]) -> Feature:
    if stored["kind"] == "formula":
        return Formula(from_tokens(stored["tree"], Literal), tuple(map(feature_from_json, stored["parts"])))
    entries: dict[str, Any] = {
        name: tuple(value) if name in ("known", "values") else value
        for name, value in stored.items()
        if name != "kind"
    }
    if stored["kind"] == "lagged":
        entries.update(step=Step(stored["step"]), part=feature_from_json(stored["part"]))
        return Lagged(**entries)
    return _LEAVES[stored["kind"]](**entries)


def key_of(feature: Feature) -> Feature:
    """Equal for one input in several runs. On different rows, they may know other values of a category."""
    return replace(feature, known=()) if isinstance(feature, Indicator) else feature
