"""A control for each input of the selected model. `assets/run/tabs.js` draws them.

It keeps each control and its value from one model to the next, so that a new recommendation
interrupts neither dragging nor typing.
"""

import math
from dataclasses import dataclass
from typing import Any

from dash import ClientsideFunction, Input, State, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.diagnostics.factors import Factor
from srcore.diagnostics.questions import Question

from .frame import digits_to_resolve, number


@dataclass(frozen=True)
class Controls:
    id: str
    kind: str
    """`sliders` or `fields`. Categories get a menu either way."""

    @property
    def wanted(self) -> str:
        """A store for a list of `control`s."""
        return f"{self.id}-wanted"

    @property
    def values(self) -> str:
        """A store with the values that the user has set, by the factors' keys. Fields give text."""
        return f"{self.id}-values"

    def layout(self) -> list[Component]:
        stores = [dcc.Store(id=self.wanted), dcc.Store(id=self.values, data={})]
        return [html.Div(id=self.id, className=f"controls {self.kind}"), *stores]

    def connect(self) -> None:
        clientside_callback(
            ClientsideFunction("tabs", "controls"), Input(self.wanted, "data"), State(self.id, "id")
        )


def control(factor: Factor, note: str, rank: int) -> dict[str, Any]:
    """The rank sets the order, and must not depend on the model."""
    shown = {"key": factor.key, "note": note, "rank": rank, "digits": digits_for(factor)}
    return vars(factor) | shown | {"typical": as_shown(factor, factor.typical)}


def as_shown(factor: Factor, value: float) -> float:
    return float(f"{value:.{digits_for(factor)}g}")


def digits_for(factor: Factor) -> int:
    """More than usual for a narrow range far from zero."""
    return digits_to_resolve(factor.high, (factor.high - factor.low) / 10 or factor.high or 1)


def value_text(factor: Factor, value: float) -> str:
    return factor.levels[round(value)] if factor.levels else number(value, digits_for(factor))


def answer_text(question: Question, value: float) -> str:
    """Blank for a value that the run did not keep."""
    if math.isnan(value):
        return ""
    return question.written(value) if question.dated else value_text(question, value)
