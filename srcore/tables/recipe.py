"""The user's choices about a table: what to explain, from what, and on which rows."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Self

from srcore.errors import UserError

MOST_TARGETS = 32
MOST_LAGS = 500
_STEPPING = re.compile(r"`[^`]*`|\b(lag|diff|cumsum)\s*\(", re.IGNORECASE)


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
    targets: tuple[str, ...] = ()
    """Several, each with a run of its own, whose recipe names it as its `target` too. None is an input."""
    time: str | None = None
    """The column that says when each row was. It implies that the last rows are held out."""
    series: str | None = None
    """The column that tells several series apart."""
    lags: int = 0
    """How many earlier values of the targets and the inputs are offered as inputs."""
    rates: tuple[str, ...] = ()
    """The states whose differential equations are sought. The inputs are then known drivers."""
    order: int | None = None
    """Of those equations: 2 for positions without their velocities. By default the rows decide."""
    per: str | None = None
    """The column whose groups have parameters of their own. It comes from the settings."""

    def __post_init__(self) -> None:
        self._check_targets()
        self._check_rates()
        self._settle_series()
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

    @property
    def looks_back(self) -> bool:
        return self.lags > 0 or any(any(_STEPPING.findall(each.formula)) for each in self.derived)

    @property
    def in_time(self) -> bool:
        """Whether the rows are series. Without a time column, they are in the file's order."""
        return self.time is not None or self.series is not None or self.looks_back

    def for_each_target(self) -> list[Self]:
        return [replace(self, target=name) for name in self.targets] or [self]

    def _check_targets(self) -> None:
        if len(self.targets) > MOST_TARGETS:
            raise UserError(f"A search can have up to {MOST_TARGETS} targets, not {len(self.targets):,}.")
        if twice := [name for name in self.targets if self.targets.count(name) > 1]:
            raise UserError(f"{twice[0]!r} is named twice among the targets.")
        if len(self.targets) > 1 and self.sigma is not None:
            raise UserError(
                f"The error bars {self.sigma!r} (--sigma) belong to one target. Search for that one alone, "
                "or leave them out."
            )

    def _check_rates(self) -> None:
        if self.order is not None and (not self.rates or self.order not in (1, 2)):
            raise UserError("The order (--order) is 1 or 2, and is for differential equations (--rates).")
        if not self.rates:
            return
        if self.time is None:
            raise UserError("Rates (--rates) need the column that holds the time (--time).")
        if len(self.rates) > MOST_TARGETS:
            raise UserError(f"A system can have up to {MOST_TARGETS} states, not {len(self.rates):,}.")
        for name in self.rates:
            if [*self.rates, self.time, self.series].count(name) > 1:
                raise UserError(f"{name!r} is named twice among the states, the time and the series.")
        others = {
            "a target (--target, --targets)": self.target is not None or self.targets,
            "lags (--lags)": self.lags,
            "classes": self.task is Task.CLASSIFICATION or self.positive is not None,
            "weights or error bars, since the noise is estimated": self.weights or self.sigma or self.balance,
            "held-out extremes": self.extremes is not None,
            "held-out groups other than the series": self.group not in (None, self.series),
        }
        for other in (name for name, is_given in others.items() if is_given):
            raise UserError(f"Differential equations (--rates) cannot be combined with {other}.")

    def _settle_series(self) -> None:
        if not 0 <= self.lags <= MOST_LAGS:
            raise UserError(f"Lags must be from 0 to {MOST_LAGS}, not {self.lags:,}.")
        if self.time is not None and self.time == self.series:
            raise UserError(f"{self.time!r} cannot be both the time and the series.")
        for role, name in ("time", self.time), ("series", self.series):
            if name is not None and name in (self.target, *self.targets):
                raise UserError(f"{name!r} is the {role}, so it cannot also be a target.")
        if self.split is Split.GROUPS and self.group is None:
            object.__setattr__(self, "group", self.series)
        if self.in_time and self.split is Split.RANDOM and self.group is None and self.extremes is None:
            object.__setattr__(self, "split", Split.LAST)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        choices = dict(stored)
        if choices.get("inputs") is not None:
            choices["inputs"] = tuple(choices["inputs"])
        choices["rates"] = tuple(stored.get("rates", ()))
        choices["split"] = Split(stored.get("split", Split.RANDOM))
        choices["categories"] = tuple(stored.get("categories", ()))
        choices["targets"] = tuple(stored.get("targets", ()))
        choices["derived"] = tuple(Derived(**each) for each in stored.get("derived", ()))
        choices["ranges"] = tuple(RowRange(**each) for each in stored.get("ranges", ()))
        choices["task"] = Task(stored["task"]) if stored.get("task") else None
        return cls(**choices)
