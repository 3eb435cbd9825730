"""Which settings have an effect, and which a run can change. Some belong to one loss or one strategy."""

from dataclasses import Field, fields
from typing import Any

from srcore.problem.fields import names_in
from srcore.problem.form_settings import FormSettings
from srcore.problem.settings import Budget, Settings, Strategy

_FIXED: tuple[str, ...] = (
    "seed",
    "seed_formulas",
    "strategy",
    "log_target",
    "learning_rate",
    "for_target",
    "symbol",
)
_FIXED += names_in(FormSettings)


def deciding_name(entry: Field[Any]) -> str | None:
    """The setting that decides whether this one has an effect, such as `strategy` for `parsimony`."""
    only = entry.metadata.get("only")
    return only and next(each.name for each in fields(Settings) if type(each.default) is type(only))


def applies(entry: Field[Any], settings: Settings) -> bool:
    name = deciding_name(entry)
    return name is None or getattr(settings, name) == entry.metadata["only"]


def changeable(settings: Settings) -> tuple[str, ...]:
    if settings.strategy == Strategy.BOOSTING:
        return (*names_in(Budget), "workers")
    return tuple(name for name in names_in(Settings) if name not in _FIXED)
