"""What is fixed when a run is made: its description, in `run.json`, and its copy of the data."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from srcore.errors import UserError
from srcore.search.settings import Settings
from srcore.tables.dataset import Dataset

FORMAT = 1
_ARRAYS = ("x", "y", "weights", "held_out", "row_numbers")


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

    def write(self, folder: Path) -> None:
        records = {"source": vars(self.source), "settings": self.settings.to_json()}
        text = json.dumps({"format": FORMAT} | vars(self) | records, indent=1)
        (folder / "run.json").write_text(text, encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "About":
        stored = json.loads((folder / "run.json").read_bytes())
        if (version := stored.pop("format")) > FORMAT:
            raise UserError(
                f"The run {folder.name} is in store format {version}, and this paretoscope reads up to "
                f"format {FORMAT}. Upgrade paretoscope to open it."
            )
        stored["source"] = Source(**stored["source"])
        stored["settings"] = Settings.from_json(stored["settings"])
        return cls(**stored | {name: tuple(stored[name]) for name in ("inputs", "notes")})


def write_dataset(folder: Path, dataset: Dataset) -> None:
    np.savez(folder / "data.npz", allow_pickle=False, **{name: getattr(dataset, name) for name in _ARRAYS})


def read_dataset(folder: Path, about: About) -> Dataset:
    with np.load(folder / "data.npz", allow_pickle=False) as stored:
        arrays = {name: stored[name] for name in _ARRAYS}
    return Dataset(inputs=about.inputs, target=about.target, notes=about.notes, **arrays)
