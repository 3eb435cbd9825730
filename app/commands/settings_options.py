"""An option for each field of the search's settings."""

import argparse
from collections.abc import Collection
from dataclasses import Field, fields
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from typing import Any, get_args

from srcore.formulas.operators import OPERATORS
from srcore.search.settings import Settings, parse_costs


def add_settings_options(parser: argparse.ArgumentParser, only: Collection[str] | None = None) -> None:
    groups = {False: parser.add_argument_group("the search"), True: parser.add_argument_group("advanced")}
    for entry in fields(Settings):
        if only is not None and entry.name not in only:
            continue
        groups[entry.metadata["advanced"]].add_argument(
            f"--{entry.name.replace('_', '-')}",
            default=argparse.SUPPRESS,
            help=_help(entry).replace("%", "%%"),
            **_parsing(entry),
        )


def settings_from(options: argparse.Namespace) -> Settings:
    return Settings(
        **{entry.name: getattr(options, entry.name) for entry in fields(Settings) if entry.name in options}
    )


def _parsing(entry: Field) -> dict[str, Any]:
    kinds = (entry.type, *get_args(entry.type))
    if entry.name == "costs":
        return {"type": parse_costs, "metavar": "NAME=N,..."}
    if entry.name == "seed_formulas":
        return {"action": "extend", "nargs": "+", "metavar": "F"}
    if isinstance(entry.default, tuple):
        return {"type": _names, "metavar": "A,B"}
    if isinstance(entry.default, StrEnum):
        choices = type(entry.default)
        return {"type": lambda text: _choice(text, choices), "metavar": "NAME"}
    if bool in kinds:
        return {"action": argparse.BooleanOptionalAction}
    return {"type": _whole_number if int in kinds else _number, "metavar": "N"}


def _help(entry: Field) -> str:
    text, default = entry.metadata["help"], getattr(Settings, entry.name)
    if entry.name == "operators":
        others = ", ".join(operator.name for operator in OPERATORS if operator.name not in default)
        return f"{text} Default: {', '.join(default)}. Others: {others}."
    if entry.name == "seed_formulas":
        return text.replace(", one a line", "")
    if isinstance(default, bool):
        return f"{text} Default: {'on' if default else 'off'}."
    if default in (None, ()):
        return text
    unit = "".join(entry.metadata["label"].partition(" (")[1:])
    return f"{text} Default: {default:{'' if isinstance(default, str) else 'g'}}{unit}."


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def _choice(text: str, choices: type[StrEnum]) -> StrEnum:
    if text not in list(choices):
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(choices)}")
    return choices(text)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None


def _whole_number(text: str) -> int:
    """Also takes `1e6`."""
    try:
        number = Decimal(text)
        if number.adjusted() < 100 and number == number.to_integral_value():
            return int(number)
    except (InvalidOperation, OverflowError):
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
