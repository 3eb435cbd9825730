"""An option for each field of the search's settings."""

import argparse
from collections.abc import Collection
from dataclasses import Field, fields
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from typing import Any, get_args

from srcore.errors import UserError
from srcore.expressions.operators import OPERATORS
from srcore.problem.applicable import applies, deciding_name
from srcore.problem.fields import listed_names
from srcore.problem.settings import Settings, Strategy, parse_costs


def add_settings_options(
    parser: argparse.ArgumentParser, only: Collection[str] | None = None, unlisted: Collection[str] = ()
) -> None:
    """Those that are `unlisted` are parsed, so that the command can say why it refuses them."""
    groups = {False: parser.add_argument_group("the search"), True: parser.add_argument_group("advanced")}
    for entry in fields(Settings):
        if only is not None and entry.name not in only:
            continue
        groups[entry.metadata["advanced"]].add_argument(
            f"--{entry.name.replace('_', '-')}",
            default=argparse.SUPPRESS,
            help=argparse.SUPPRESS if entry.name in unlisted else _help(entry).replace("%", "%%"),
            **_parsing(entry),
        )


def settings_from(options: argparse.Namespace) -> Settings:
    return Settings(
        **{entry.name: getattr(options, entry.name) for entry in fields(Settings) if entry.name in options}
    )


def add_race_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("several runs, one after another, on the same rows and split")
    group.add_argument(
        "--replicates",
        type=_whole_number,
        metavar="N",
        help="Search N times, with seeds that count up from --seed. The JSON is then a list.",
    )
    group.add_argument(
        "--race",
        type=lambda text: tuple(_choice(name, Strategy) for name in listed_names(text)),
        default=(),
        metavar="A,B",
        help="Strategies to race against --strategy, such as classic,hill-climb,random. The JSON is a list.",
    )


def refuse_idle_options(options: argparse.Namespace, runs: Collection[Settings]) -> None:
    """An option of another loss or strategy would silently do nothing."""
    for entry in fields(Settings):
        if entry.name in options and not any(applies(entry, settings) for settings in runs):
            needed = f"--{deciding_name(entry)} {entry.metadata['only']}"
            raise UserError(f"--{entry.name.replace('_', '-')} has an effect only with {needed}.")


def _parsing(entry: Field) -> dict[str, Any]:
    kinds = (entry.type, *get_args(entry.type))
    if entry.name == "costs":
        return {"type": parse_costs, "metavar": "NAME=N,..."}
    if entry.name == "seed_formulas":
        return {"action": "extend", "nargs": "+", "metavar": "F"}
    if pattern := entry.metadata["typed_as"]:
        return {"action": "append" if entry.metadata["repeated"] else "store", "metavar": pattern}
    if isinstance(entry.default, tuple):
        return {"type": listed_names, "metavar": "A,B", "action": "store" if entry.default else "extend"}
    if isinstance(entry.default, StrEnum):
        choices = type(entry.default)
        return {"type": lambda text: _choice(text, choices), "metavar": "NAME"}
    if str in kinds:
        return {"metavar": "ADDRESS" if entry.name == "scheduler" else "TEXT"}
    if bool in kinds:
        return {"action": argparse.BooleanOptionalAction}
    return {"type": _whole_number if int in kinds else _number, "metavar": "N"}


def _help(entry: Field) -> str:
    text, default = entry.metadata["help"], getattr(Settings, entry.name)
    if only := entry.metadata["only"]:
        text = f"With --{deciding_name(entry)} {only}. {text}"
    if entry.name == "operators":
        others = ", ".join(operator.name for operator in OPERATORS if operator.name not in default)
        return f"{text} Default: {', '.join(default)}. Others: {others}."
    if entry.name == "seed_formulas":
        return text.replace(", one a line", "")
    if entry.metadata["repeated"]:
        return f"{text} May be repeated."
    if isinstance(default, bool):
        return f"{text} Default: {'on' if default else 'off'}."
    if default in (None, ()):
        return text
    unit = "".join(entry.metadata["label"].partition(" (")[1:])
    return f"{text} Default: {default:{'' if isinstance(default, str) else 'g'}}{unit}."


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
