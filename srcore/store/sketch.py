"""Marks that the user has made on a run's plots, and has not yet told the search."""

from dataclasses import asdict, dataclass
from typing import Any

from srcore.problem.settings import Settings
from srcore.store.shelf import Shelf


@dataclass(frozen=True)
class Sketch:
    """Further lines for the settings of the same names."""

    rule: tuple[str, ...] = ()
    without_rows: tuple[str, ...] = ()

    def changes_to(self, settings: Settings) -> dict[str, Any]:
        return {
            name: tuple(dict.fromkeys([*getattr(settings, name), *lines]))
            for name, lines in asdict(self).items()
            if lines
        }

    @classmethod
    def read(cls, user: Shelf) -> "Sketch":
        return cls(**{name: tuple(lines) for name, lines in user.get_json("sketch", {}).items()})

    def write(self, user: Shelf) -> None:
        user.set_json("sketch", asdict(self))
