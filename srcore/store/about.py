"""What is fixed when a run is made: its description, in `run.json`, and its copy of the data."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.problem.symbols import Symbols, chosen_symbols, symbols_for
from srcore.tables.classes import Classes
from srcore.tables.table import FRACTION
from srcore.units.columns import stated

FORMAT = 3
_YEAR_3000 = 32_503_680_000
_Pairs = tuple[tuple[str, str], ...]
_ARRAYS = ("x", "y", "weights", "held_out", "row_numbers", "sigma")


@dataclass(frozen=True)
class Source:
    """Where the data came from. The records are in their JSON form."""

    file: str
    """The file's name, without its folder."""
    reading: dict[str, Any]
    recipe: dict[str, Any]
    encoding: dict[str, Any]
    columns: list[str] = field(default_factory=list)
    """The names of all the file's columns, in its order."""
    positions: dict[str, int] = field(default_factory=dict)
    """Where a spreadsheet shows them, with 0 for A. Formats 1 and 2 did not keep this."""
    first_row: int = 2
    """Where it shows the first row of the data, if the positions were kept."""
    noted_clocks: list[str] = field(default_factory=list)
    """The columns of clock times, in a run whose spellings do not mark them."""
    spellings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Of the columns that are behind no input, such as the target. Formats 1 and 2 did not keep this."""

    @property
    def units_as_read(self) -> dict[str, str]:
        """Of the columns that have one from a units row, or from a sign in their cells."""
        spellings = self.spellings | self.encoding.get("spellings", {})
        return {name: each["unit"] for name, each in spellings.items() if each.get("unit")}

    @property
    def units(self) -> dict[str, str]:
        """Those to show."""
        return {name: unit for name, unit in self.units_as_read.items() if unit != FRACTION}

    traits: dict[str, list[float]] = field(default_factory=dict)
    """Each group's value in the columns that are no inputs, and are constant within groups."""

    @property
    def all_columns(self) -> list[str]:
        """The file's columns and the derived ones, inputs or not."""
        return [*self.columns, *(each["name"].strip() for each in self.recipe.get("derived", ()))]


@dataclass(frozen=True)
class About:
    created: float
    """Seconds since 1970."""
    source: Source
    settings: Settings
    inputs: tuple[str, ...]
    target: str
    train_rows: int
    validation_rows: int
    notes: tuple[str, ...]

    @property
    def classes(self) -> Classes | None:
        """None for a regression."""
        if not self.settings.classifies:
            return None
        stored = self.source.encoding.get("classes")
        return Classes.from_json(stored) if stored else Classes("0", "1")

    @property
    def groups(self) -> tuple[str, ...]:
        """The labels of those that have parameters of their own."""
        return tuple(self.source.encoding["features"][-1]["known"]) if self.settings.per else ()

    @property
    def explained(self) -> str:
        """What the run is about: its target, or an outcome such as `state = failed`."""
        return f"{self.target} = {self.classes.positive}" if self.classes else self.target

    @property
    def left_side(self) -> str:
        """What its formulas are equal to."""
        return f"log-odds({self.explained})" if self.settings.classifies else self.target

    def symbols(self, renamed: Mapping[str, str] | None = None) -> Symbols:
        """With those that the search was given, unless they were `renamed`."""
        source = self.source
        chosen = chosen_symbols(self.settings.symbol) | dict(renamed or {})
        given = {name: "" if unit == "1" else unit for name, unit in stated(self.settings.unit).items()}
        return _symbols(
            self.inputs,
            self.target,
            tuple(chosen.items()),
            tuple(source.all_columns),
            tuple((source.units | given).items()),
        )

    def to_bytes(self) -> bytes:
        records = {"source": vars(self.source), "settings": self.settings.to_json()}
        return json.dumps({"format": FORMAT} | vars(self) | records, indent=1).encode()

    @classmethod
    def from_bytes(cls, content: bytes, title: str) -> "About":
        stored = json.loads(content)
        check_format(stored.pop("format"), title)
        if not 0 <= stored["created"] < _YEAR_3000:
            raise ValueError("its date is not valid")
        stored["source"] = Source(**{"noted_clocks": _noted_clocks(stored)} | stored["source"])
        stored["settings"] = Settings.from_json(stored["settings"])
        return cls(**stored | {name: tuple(stored[name]) for name in ("inputs", "notes")})

    def write(self, folder: Path) -> None:
        """Whole or not at all, since it may replace one in an older format."""
        draft = folder / "run.json.new"
        with draft.open("wb") as file:
            file.write(self.to_bytes())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / "run.json")

    @classmethod
    def read(cls, folder: Path) -> "About":
        return cls.from_bytes((folder / "run.json").read_bytes(), f"The run {folder.name}")


@lru_cache(64)
def _symbols(
    inputs: tuple[str, ...], target: str, chosen: _Pairs, others: tuple[str, ...], units: _Pairs
) -> Symbols:
    """Pages ask several times a second."""
    return symbols_for(inputs, target, dict(chosen), others, dict(units))


def _noted_clocks(stored: dict[str, Any]) -> list[str]:
    """Formats 1 and 2 tell of clock times only in a note."""
    starts = {note.rpartition(" count seconds: ")[0] for note in stored["notes"]}
    spellings = stored["source"]["encoding"].get("spellings", ())
    return [name for name in spellings if f"Times in {name!r}" in starts]


def check_format(version: int, title: str) -> None:
    if version > FORMAT:
        raise UserError(
            f"{title} is in store format {version}, and this paretoscope reads up to "
            f"format {FORMAT}. Upgrade paretoscope to open it."
        )


def format_of(folder: Path) -> int:
    return json.loads((folder / "run.json").read_bytes())["format"]


def write_dataset(folder: Path, dataset: Dataset) -> None:
    arrays = {name: array for name in _ARRAYS if (array := getattr(dataset, name)) is not None}
    np.savez(folder / "data.npz", allow_pickle=False, **arrays)


def read_dataset(folder: Path, about: About) -> Dataset:
    with np.load(folder / "data.npz", allow_pickle=False) as stored:
        arrays = {name: stored[name] for name in _ARRAYS if name != "sigma" or name in stored}
    return Dataset(inputs=about.inputs, target=about.target, notes=about.notes, groups=about.groups, **arrays)
