"""The user's choices about a table: what to explain, from what, and on which rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self

from srcore.errors import UserError


class Split(StrEnum):
    """Which rows are held out for validation."""

    RANDOM = "random"
    LAST = "last"
    GROUPS = "groups"
    EXTREMES = "extremes"


class Task(StrEnum):
    REGRESSION = "regression"
    CLASSIFICATION = "classification"


@dataclass(frozen=True)
class Derived:
    """A column computed from the file's columns and from earlier derived ones."""

    name: str
    formula: str


@dataclass(frozen=True)
class RowRange:
    """The rows whose value in a column lies from `low` to `high`, both included."""

    column: str
    low: str = ""
    """A number or a date as it was typed. Blank leaves that end open."""
    high: str = ""
    keep: bool = False
    """True to keep only these rows, false to leave them out."""


@dataclass(frozen=True)
class Recipe:
    """None leaves a choice to the defaults."""

    target: str | None = None
    inputs: tuple[str, ...] | None = None
    weights: str | None = None
    validation: float | None = None
    """The share of rows to hold out."""
    split: Split = Split.RANDOM
    group: str | None = None
    """The column whose groups are held out whole. Naming one implies that split."""
    categories: tuple[str, ...] = ()
    """Columns to turn into indicators although they hold numbers or many different texts."""
    derived: tuple[Derived, ...] = ()
    ranges: tuple[RowRange, ...] = ()
    task: Task | None = None
    """By default, a target of text or of two values is classified."""
    positive: str | None = None
    """The class whose log-odds formulas give. Naming one implies classification."""
    balance: bool = False
    """Whether rows in sparse regions of the inputs count for more."""
    sigma: str | None = None
    """The column of the target's error bars: its standard deviation in each row."""
    extremes: str | None = None
    """The column whose lowest and highest values are held out. Naming one implies that split."""

    def __post_init__(self) -> None:
        if self.sigma is not None and self.weights is not None:
            raise UserError(
                f"The error bars {self.sigma!r} (--sigma) give each row its weight, so there cannot also be "
                f"the weights {self.weights!r} (--weights). Choose one."
            )
        if self.positive is not None:
            if self.task is Task.REGRESSION:
                raise UserError("A regression has no positive class. Leave that out, or classify.")
            object.__setattr__(self, "task", Task.CLASSIFICATION)
        if self.validation is not None and not 0 <= self.validation < 1:
            raise UserError(
                f"The validation share must be at least 0 and below 1, such as 0.2, not {self.validation:g}."
            )
        if self.extremes is not None:
            if self.group is not None or self.split in (Split.LAST, Split.GROUPS):
                raise UserError(
                    "Hold out only one of these: a column's extremes, whole groups, the last rows."
                )
            object.__setattr__(self, "split", Split.EXTREMES)
        elif self.split is Split.EXTREMES:
            raise UserError("To hold out a column's extremes, name the column (--extremes).")
        if self.group is not None:
            if self.split is Split.LAST:
                raise UserError("Hold out either the last rows or whole groups, not both.")
            object.__setattr__(self, "split", Split.GROUPS)
        elif self.split is Split.GROUPS:
            raise UserError("To hold out whole groups, name the column that tells the groups apart.")

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        choices = dict(stored)
        if choices.get("inputs") is not None:
            choices["inputs"] = tuple(choices["inputs"])
        choices["split"] = Split(stored.get("split", Split.RANDOM))
        choices["categories"] = tuple(stored.get("categories", ()))
        choices["derived"] = tuple(Derived(**each) for each in stored.get("derived", ()))
        choices["ranges"] = tuple(RowRange(**each) for each in stored.get("ranges", ()))
        choices["task"] = Task(stored["task"]) if stored.get("task") else None
        return cls(**choices)
