"""What the page's forms share."""

from collections.abc import Iterable, Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from srcore.errors import UserError

HELP_BELOW: Any = {"inputWrapperOrder": ["label", "input", "description"]}


def options(labels: Mapping[Any, str]) -> Any:
    return [{"value": str(value), "label": label} for value, label in labels.items()]


def number_field(id: str, label: str, value: float | None, **more: Any) -> Component:
    """Plain text, because a number widget would silently turn 1e6 into 16 and 1,000 into 1."""
    text = "" if value is None else f"{value:.16g}"
    return dmc.TextInput(id=id, label=label, value=text, autoComplete="off", **HELP_BELOW, **more)


def number_from(text: str | None, label: str, whole: bool = False) -> float | None:
    if not (text := (text or "").strip()):
        return None
    try:
        number = float(text)
    except ValueError:
        raise UserError(
            f"{label} must be a number such as {'20' if whole else '2.5'}, not {text!r}."
        ) from None
    if whole and not number.is_integer():
        raise UserError(f"{label} must be a whole number, not {text}.")
    return int(number) if whole else number


def note_items(notes: Iterable[str]) -> list[Component]:
    return [html.Li(note) for note in notes]
