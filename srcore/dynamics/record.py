"""A table as series in time, and a system that was fitted to it: what is stored. Nothing here loads SciPy."""

import io
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from srcore.dynamics.equations import Names
from srcore.dynamics.observations import Observations
from srcore.errors import UserError
from srcore.expressions.printing import short_number
from srcore.expressions.tokens import from_tokens, to_tokens
from srcore.expressions.tree import Tree
from srcore.tables.features import SECONDS_IN, Elapsed
from srcore.tables.headings import split_heading
from srcore.tables.table import date_seconds, date_text
from srcore.verdict.record import Verdict


@dataclass(frozen=True, eq=False)
class Record:
    names: Names
    observations: Observations
    labels: tuple[str, ...] = ("",)
    """Of the series."""
    dates: Elapsed | None = None
    """What the times count, if the file has dates."""

    def date(self, time: float) -> str:
        assert self.dates
        return date_text(round(self.dates.origin + time * SECONDS_IN[self.dates.unit], 3))

    def time_from(self, text: str) -> float:
        """A number in the record's own count, or a date if it has dates."""
        with suppress(ValueError):
            return float(text)
        if not (dates := self.dates):
            raise UserError(f"A time must be a number, not {text[:40]!r}.")
        with suppress(ValueError):
            return (date_seconds(text) - dates.origin) / SECONDS_IN[dates.unit]
        raise UserError(f"A time must be a date such as 2024-03-31, or {dates.scale}, not {text[:40]!r}.")

    def moment(self, time: float) -> str:
        """For a sentence."""
        return self.date(time) if self.dates else f"{self.names.time} = {short_number(time, 6)}"

    def duration(self, time: float) -> str:
        unit = self.dates.unit if self.dates else split_heading(self.names.time).unit
        return f"{short_number(time, 2)} {unit or 'units of ' + self.names.time}"

    def is_sound(self) -> bool:
        """Whether one from outside can be worked on."""
        names, rows = self.names, self.observations
        count = len(rows.time)
        shapes = [(count,), (len(names.measured), count), (len(names.drivers), count), *[(count,)] * 4]
        arrays = vars(rows).values()
        if [(each.shape, each.dtype.kind) for each in arrays] != list(zip(shapes, "fffibii", strict=True)):
            return False
        goes_on = np.diff(rows.series) == 0
        return bool(
            len(names.velocities) in (0, len(names.measured))
            and (not self.dates or self.dates.unit in SECONDS_IN)
            and np.isfinite(np.vstack([rows.time, rows.driving])).all()
            and np.array_equal(rows.series, np.r_[0, np.cumsum(~goes_on)])
            and rows.series[-1] + 1 == len(self.labels)
            and (np.diff(rows.time)[goes_on] > 0).all()
        )

    def to_bytes(self) -> bytes:
        header = {
            "names": asdict(self.names),
            "labels": self.labels,
            "dates": self.dates and asdict(self.dates),
        }
        with io.BytesIO() as file:
            file.write(json.dumps(header).encode() + b"\n")
            for array in vars(self.observations).values():
                np.save(file, array, allow_pickle=False)
            return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with io.BytesIO(content) as file:
            header = json.loads(file.readline())
            arrays = [np.lib.format.read_array(file) for _ in Observations.__dataclass_fields__]
        names: dict[str, Any] = {
            key: each if key == "time" else tuple(each) for key, each in header["names"].items()
        }
        dates = header["dates"] and Elapsed(**header["dates"])
        return cls(Names(**names), Observations(*arrays), tuple(header["labels"]), dates)


@dataclass(frozen=True)
class Misses:
    """Of a simulation that runs free. Infinite errors where it ends early."""

    errors: tuple[float, ...]
    """The RMSE of each measured column."""
    explained: float
    """R², the mean over those columns, and no less than 0."""


@dataclass(frozen=True)
class Solution:
    """A system with its parameters fitted on the trajectory. It is what is shown and exported."""

    trees: tuple[Tree, ...]
    """One for each measured column, in `Names.inputs`."""
    series: int
    """The first that was trained on."""
    start: tuple[float, ...]
    """The fitted states at its first time."""
    training: Misses
    validation: Misses | None
    verdict: Verdict

    def to_json(self) -> dict[str, Any]:
        parts = {
            name: asdict(each)
            for name in ("training", "validation", "verdict")
            if (each := getattr(self, name))
        }
        return vars(self) | parts | {"trees": list(map(to_tokens, self.trees))}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        training, validation = (
            each and Misses(tuple(each["errors"]), each["explained"])
            for each in (stored["training"], stored["validation"])
        )
        trees, verdict = tuple(map(from_tokens, stored["trees"])), Verdict.from_json(stored["verdict"])
        return cls(trees, stored["series"], tuple(stored["start"]), training, validation, verdict)
