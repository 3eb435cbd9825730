"""A front as lines of a terminal: all of it, or as much as one screen holds."""

import math
import re
import shutil
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from srcore.expressions.printing import short_number
from srcore.problem.model import Model
from srcore.problem.symbols import Symbols
from srcore.selection.pick_names import picked_as

from .output import safe, table_lines

M = TypeVar("M", bound=Model)
SCREEN_LINES = 28
_WIDEST, _NARROWEST = 100, 72
_LINES_A_FORMULA = 2


def screen_width() -> int:
    return max(min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST), _NARROWEST)


def paragraph(text: str) -> list[str]:
    return textwrap.wrap(safe(text), screen_width(), subsequent_indent="  ", break_on_hyphens=False)


def broken(formula: str, width: int) -> list[str]:
    """Between terms, or in a long one after an operator, so that the lines paste back as the formula."""
    lines = [""]
    for term in re.split(r"(?= [+−] )", safe(formula)):
        for piece in [term] if len(term) <= width else re.split(r"(?<=[·/])|(?<=[,=] )", term):
            if lines[-1] and len(lines[-1] + piece) > width:
                lines.append("")
            lines[-1] += piece if lines[-1] else piece.lstrip()
    return [line.rstrip() for line in lines]


def error_text(error: float | None) -> str:
    return "–" if error is None or math.isnan(error) else short_number(error) if error < math.inf else "fails"


@dataclass(frozen=True)
class FrontTable(Generic[M]):
    front: Sequence[M]
    picks: Mapping[str, str | None]
    symbols: Symbols
    formula: Callable[[M], str]
    more_errors: Mapping[str, Callable[[M], float]] = field(default_factory=dict)
    """By their headings."""

    def whole(self) -> list[str]:
        """Nothing is cut or wrapped."""
        rows = [[*self._cells(model), self._formulas[model.id] + self._mark(model)] for model in self.front]
        return [*self._table(rows), *self._key(self.front)]

    def within(self, room: float) -> list[str]:
        """The picks, and others spread along the front while lines are left: first those that fit whole."""
        places = {place for place, model in enumerate(self.front) if model.id in self.picks.values()}
        lines, others = self._lines(places), set(range(len(self.front))) - places

        def merit(place: int) -> tuple[bool, int, int]:
            gap = min((abs(place - each) for each in places), default=0)
            return len(self._wrapped[place]) <= _LINES_A_FORMULA, gap, -place

        while others:
            others.remove(place := max(others, key=merit))
            if len(more := self._lines(places | {place})) <= room:
                places.add(place)
                lines = more
        return lines

    @cached_property
    def _formulas(self) -> dict[str, str]:
        return {model.id: self.formula(model) for model in self.front}

    @cached_property
    def _errors(self) -> Mapping[str, Callable[[M], float | None]]:
        errors: dict[str, Callable[[M], float | None]] = {"Training": lambda model: model.train_error}
        if any(model.validation_error is not None for model in self.front):
            errors["Validation"] = lambda model: model.validation_error
        return errors | dict(self.more_errors)

    @cached_property
    def _width(self) -> int:
        """What is left for formulas."""
        heading = self._table([[*self._cells(model), ""] for model in self.front])[0]
        return screen_width() - len(heading.removesuffix("Formula"))

    @cached_property
    def _wrapped(self) -> list[list[str]]:
        return [broken(self._formulas[model.id], self._width - len(" …")) for model in self.front]

    def _mark(self, model: M) -> str:
        return f"  ← {names}" if (names := picked_as(self.picks, model.id)) else ""

    def _cells(self, model: M) -> list[str]:
        errors = (error_text(error(model)) for error in self._errors.values())
        return [model.id, str(model.complexity), *errors]

    def _table(self, rows: list[list[str]]) -> list[str]:
        headers = ["Model", "Complexity", *self._errors, "Formula"]
        return table_lines(headers, rows, right=range(1, len(headers) - 1))

    def _lines(self, places: set[int]) -> list[str]:
        rows = []
        for place in sorted(places):
            cells, lines = self._cells(self.front[place]), self._wrapped[place][:_LINES_A_FORMULA]
            lines[-1] += " …" * (len(self._wrapped[place]) > len(lines))
            marked = lines[-1] + (mark := self._mark(self.front[place]))
            lines[-1:] = [marked] if len(marked) <= self._width or not mark else [lines[-1], mark.strip()]
            rows += [[*([""] * len(cells) if number else cells), line] for number, line in enumerate(lines)]
        return [*self._table(rows), *self._key([self.front[place] for place in places])]

    def _key(self, shown: Sequence[M]) -> list[str]:
        count = f"{len(shown)} of {len(self.front)} models are shown. --all prints everything."
        legend = self.symbols.legend_text(*(model.tree for model in shown))
        return [*[count] * (len(shown) < len(self.front)), *paragraph(legend and f"Legend. {legend}.")]
