"""A list of rows of fields, to which the user adds and from which the user removes."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, Patch, State, callback, ctx, html, no_update
from dash.development.base_component import Component

from . import ids
from .fields import MANY_OPTIONS, options

Part = Callable[[Any, str | None], Component]
"""Makes a field from its id and its value, which is None in a new row."""


def text(hint: str, **more: Any) -> Part:
    more |= {"placeholder": hint, "aria-label": hint}
    return lambda id, value: dmc.TextInput(id=id, value=value or "", debounce=True, spellCheck=False, **more)


def column() -> Part:
    more: dict[str, Any] = {
        "placeholder": "column",
        "aria-label": "column",
        "className": "grow",
    } | MANY_OPTIONS
    return lambda id, value: dmc.Select(id=id, value=value, data=[value] if value else [], **more)


def one_of(labels: Mapping[str, str], spoken: str) -> Part:
    more: dict[str, Any] = {"aria-label": spoken, "allowDeselect": False}
    return lambda id, value: dmc.Select(
        id=id, value=value or next(iter(labels)), data=options(labels), **more
    )


@dataclass(frozen=True)
class RowList:
    """Making one registers its callback, so do that once, on import."""

    name: str
    title: str
    button: str
    help: str
    parts: Mapping[str, Part]

    def __post_init__(self) -> None:
        remove = ids.part(f"remove-{self.name}", ALL)
        callback(
            Output(self.id, "children"),
            Input(f"add-{self.name}", "n_clicks"),
            Input(remove, "n_clicks"),
            State(remove, "id"),
            prevent_initial_call=True,
        )(self._edit)

    @property
    def id(self) -> str:
        return f"rows-{self.name}"

    @property
    def keys(self) -> list[str]:
        return [f"{self.name}-{part}" for part in self.parts]

    def form(self, dependency: type) -> dict[str, Any]:
        return {key: dependency(ids.part(key, ALL), "value") for key in self.keys}

    def rows_in(self, typed: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        return list(zip(*(typed.get(key, ()) for key in self.keys), strict=True))

    def typed(self, rows: Sequence[Sequence[str]]) -> dict[str, list[str]]:
        """What `rows_in` reads."""
        return {key: [row[at] for row in rows] for at, key in enumerate(self.keys)}

    def layout(self, typed: Mapping[str, Any]) -> Component:
        rows = html.Div(list(map(self._row, self.rows_in(typed))), id=self.id)
        add = html.Button(self.button, id=f"add-{self.name}", className="button")
        footer = html.Div([add, html.Span(self.help, className="hint")], className="form-row")
        return html.Div([html.H4(self.title), rows, footer], className="wide row-list")

    def _row(self, values: Iterable[str | None]) -> Component:
        index = secrets.token_hex(4)
        parts = zip(self.keys, self.parts.values(), values, strict=True)
        fields = [make(ids.part(key, index), value) for key, make, value in parts]
        remove = html.Button("Remove", id=ids.part(f"remove-{self.name}", index), className="button quiet")
        return html.Div([*fields, remove], id=f"row-{index}", className="form-row")

    def _edit(self, _: int | None, __: list[int | None], buttons: list[dict[str, str]]) -> Any:
        # New rows trigger this too, before anyone has clicked their buttons.
        if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
            return no_update
        rows = Patch()
        if isinstance(ctx.triggered_id, str):
            rows.append(self._row([None] * len(self.parts)))
        else:
            del rows[buttons.index(dict(ctx.triggered_id))]
        return rows
