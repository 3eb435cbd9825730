"""Where a spreadsheet shows the searched file's columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from string import ascii_uppercase


@dataclass(frozen=True)
class Sheet:
    positions: Mapping[str, int]
    """By column, with 0 for A."""
    row: int = 2
    """The first of the data."""
    recorded: bool = True
    """False if the run kept only the columns' order, so that the positions are presumed."""
    heading_row: int | None = None

    @classmethod
    def in_order(cls, names: Iterable[str]) -> "Sheet":
        return cls({}).including(names)

    @property
    def width(self) -> int:
        return max(self.positions.values(), default=-1) + 1

    def including(self, names: Iterable[str]) -> "Sheet":
        """Columns that the file does not hold go to the right of it."""
        absent = [name for name in names if name not in self.positions]
        return replace(self, positions={**self.positions, **{n: i for i, n in enumerate(absent, self.width)}})

    def address(self, position: int) -> str:
        return f"{_letters(position)}{self.row}"


def _letters(position: int) -> str:
    higher, last = divmod(position, 26)
    return (_letters(higher - 1) if higher > 0 else "") + ascii_uppercase[last]
