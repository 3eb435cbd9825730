"""What the page's forms share."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from srcore.errors import UserError

HELP_BELOW: Any = {"inputWrapperOrder": ["label", "input", "description"]}
MANY_OPTIONS: Any = {"searchable": True, "comboboxProps": {"keepMounted": False}}
"""For a list of columns: a thousand hidden options in each would slow the page."""


def options(labels: Mapping[Any, str]) -> Any:
    return [{"value": str(value), "label": label} for value, label in labels.items()]


def column_options(names: Iterable[str], chosen: str | list[str] | None) -> list[str]:
    """A choice stays on offer even if it names no column, so that the error about it makes sense."""
    return list(dict.fromkeys([*names, *([chosen] if isinstance(chosen, str) else chosen or [])]))


def column_and_text(line: str) -> tuple[str, str]:
    column, _, text = (part.strip() for part in line.rpartition("="))
    is_quoted = len(column) > 2 and column[0] == column[-1] == "`"
    return column[1:-1].replace("``", "`") if is_quoted else column, text


def folded_panel(name: str, title: str, hint: str, body: Iterable[Component], is_open: bool) -> Component:
    summary = html.Summary([html.B(title), html.Span(hint, id=f"{name}-hint", className="hint")])
    return html.Details([summary, *body], open=is_open, className=f"panel folded {name}-panel")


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


def worded(message: str | UserError) -> str:
    """A note or an error without its command-line options, as in `Choose the sheet (--sheet).`"""
    return re.sub(r" \((--[a-z-]+|--sigma .+|--fit-on FILE)\)", "", str(message))


def note_items(notes: Iterable[str]) -> list[Component]:
    return [html.Li(worded(note)) for note in notes]
