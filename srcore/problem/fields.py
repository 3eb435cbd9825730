"""A setting as a field of a record, with all that the form and the command line need of it."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import field, fields
from enum import StrEnum
from typing import Any

_LINE = r"(?:`[^`]*`|[^\n])+"
"""A column's name in backticks may hold a line break."""


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    within: tuple[float, float] | None = None,
    advanced: bool = True,
    only: StrEnum | None = None,
    typed_as: str | None = None,
    repeated: bool = False,
) -> Any:
    """`only` is the one loss or strategy under which the setting has an effect.

    `typed_as` is the pattern of a text, such as `LOW..HIGH`. A tuple holds names, unless it is `repeated`:
    then it holds such texts, one for each option on the command line or each line in the form.
    """
    metadata = {"label": label, "help": help, "within": within, "advanced": advanced, "only": only}
    return field(default=default, metadata=metadata | {"typed_as": typed_as, "repeated": repeated})


def names_in(part: type) -> tuple[str, ...]:
    return tuple(entry.name for entry in fields(part))


def listed_names(text: str) -> tuple[str, ...]:
    """Between commas. A name that holds a comma stands in quotes."""
    rows = csv.reader(text.splitlines(keepends=True), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name.strip())


def as_list(names: Iterable[str]) -> str:
    """What `listed_names` reads."""
    text = io.StringIO()
    csv.writer(text).writerow(names)
    return text.getvalue().strip()


def lines_of(texts: Iterable[str]) -> tuple[str, ...]:
    """Each line once, without the blank ones."""
    lines = (line.strip() for text in texts for line in re.findall(_LINE, text))
    return tuple(dict.fromkeys(filter(None, lines)))
