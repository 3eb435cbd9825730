"""A setting as a field of a record, with all that the form and the command line need of it."""

from dataclasses import field, fields
from enum import StrEnum
from typing import Any


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    within: tuple[float, float] | None = None,
    advanced: bool = True,
    only: StrEnum | None = None,
) -> Any:
    """`only` is the one loss or strategy under which the setting has an effect."""
    metadata = {"label": label, "help": help, "within": within, "advanced": advanced, "only": only}
    return field(default=default, metadata=metadata)


def names_in(part: type) -> tuple[str, ...]:
    return tuple(entry.name for entry in fields(part))
