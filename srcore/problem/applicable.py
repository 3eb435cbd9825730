"""Which settings have an effect. Some belong to one loss or one strategy."""

from dataclasses import Field, fields
from typing import Any

from srcore.problem.settings import Settings


def deciding_name(entry: Field[Any]) -> str | None:
    """The setting that decides whether this one has an effect, such as `strategy` for `parsimony`."""
    only = entry.metadata.get("only")
    return only and next(each.name for each in fields(Settings) if type(each.default) is type(only))


def applies(entry: Field[Any], settings: Settings) -> bool:
    name = deciding_name(entry)
    return name is None or getattr(settings, name) == entry.metadata["only"]
