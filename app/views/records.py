"""What views are made of."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Words:
    text: str
    kind: str = ""
    """Its classes in the style sheets."""
    help: str = ""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Words]]
    texts: tuple[int, ...] = (0,)
    """The columns that hold no numbers."""
