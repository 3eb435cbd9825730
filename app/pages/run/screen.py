"""What a panel is drawn from. All that it reads here is noted, and it is drawn again when that changes."""

import math
import time
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from plotly.io.json import to_json_plotly

from srcore.store.run import Run, Summary
from srcore.store.stream import Span
from srcore.workbench import painting

from ...figures.theme import Figure, Theme, theme_named
from ...views import poles
from ...views.markup import templates
from ...views.parent import Parent
from ...views.subject import Subject, open_subject

TEMPLATES = templates(__package__)
TEMPLATES.globals["controls"] = TEMPLATES.get_template("controls.html").module
TEMPLATES.globals["marks"] = TEMPLATES.get_template("marks.html").module
_ROUNDS_IN_A_WHILE = 16


def _stage(summary: Summary) -> Any:
    state = summary.state
    progress = state.phase, state.compiled, state.rounds > 0
    return state.status, progress, summary.pausing, summary.stopping, summary.name


_FACTS: dict[str, Callable[["Screen"], Any]] = {
    "terms": lambda s: (
        s.choices.get("theme"),
        s.run.symbols(),
        s.summary.about.settings,
        s.summary.state.scored_from,
    ),
    "model": lambda s: s.model_id,
    "selection": lambda s: s.parent and (s.parent.selection, s.parent.is_recommended),
    "stage": lambda s: _stage(s.summary),
    "stage of all": lambda s: _stage(s.whole),
    "rounds of all": lambda s: s.whole.state.rounds,
    "saved": lambda s: ([model.id for model in s.run.own_models()], s.run.pinned()),
    "marks": lambda s: painting.told(s.run),
    "costs": lambda s: s.summary.state.rule_costs,
    "picks": lambda s: s.summary.state.picks,
    "front": lambda s: s.summary.state.front,
    "rounds": lambda s: (s.summary.state.rounds, s.summary.state.requests),
    "a while": lambda s: s.summary.state.rounds // _ROUNDS_IN_A_WHILE,
    "clock": lambda _: time.monotonic(),
}
"""What a panel can follow. The page goes on asking while one follows the clock."""
_BY_THE_TICK = ("picks", "front", "rounds", "rounds of all", "a while", "clock")
"""A click or a drag does not wait for what the search has done meanwhile."""


@dataclass(frozen=True)
class Screen:
    run: Run
    summary: Summary
    model_id: str | None
    choices: Mapping[str, Any]
    """The values of the page's controls, by their names. One that the user has not touched is absent."""
    parent: Parent | None = None
    """If the run is a member."""
    stamps: dict[str, int] = field(default_factory=dict)
    """Of this request's facts and choices, as far as they were needed."""
    basis: dict[str, int] = field(default_factory=dict)
    """The stamps of those that this panel has read."""
    figures: dict[str, str] = field(default_factory=dict)

    def follow(self, *facts: str) -> None:
        self.basis.update({name: self._stamp(name) for name in facts})

    def has_changed_since(self, basis: Mapping[str, int], is_tick: bool) -> bool:
        return any(self._stamp(name) != basis[name] for name in basis if is_tick or name not in _BY_THE_TICK)

    def choice(self, name: str, default: Any = "") -> Any:
        self.follow(f"?{name}")
        return default if self.choices.get(name) is None else self.choices[name]

    def one_of(self, name: str, options: Collection[str]) -> str:
        """The first, unless the user has chosen another."""
        return chosen if (chosen := self.choice(name)) in options else next(iter(options))

    def number(self, name: str) -> float | None:
        """None for a field that is blank, or half typed."""
        try:
            value = float(str(self.choice(name)).replace("−", "-"))
        except ValueError:
            return None
        return value if math.isfinite(value) else None

    def zoom(self, plot: str) -> tuple[Span | None, Span | None]:
        x, y = (self.choice(f"{plot}.{axis}", None) for axis in "xy")
        return x and tuple(x), y and tuple(y)

    def room(self, plot: str) -> tuple[float, float]:
        """In pixels, of a plot that is `measured` in its template."""
        width, height = self.choice(f"{plot}.room", (0, 0))
        return max(width, 60), max(height, 60)

    @property
    def whole(self) -> Summary:
        """Of what the user knows as the run."""
        return self.parent.whole if self.parent else self.summary

    @property
    def has_rates(self) -> bool:
        return bool(self.parent and self.parent.has_rates)

    @property
    def theme(self) -> Theme:
        return theme_named(self.choices.get("theme"))

    @property
    def judged(self) -> Subject:
        self.follow("model")
        assert self.model_id
        return open_subject(self.run.id, self.model_id)

    @cached_property
    def told(self) -> painting.Told:
        self.follow("marks")
        return painting.told(self.run)

    def can_check_poles(self) -> bool:
        """If not, the panel is drawn again until it can."""
        if is_loading := poles.loading.is_set():
            self.follow("clock")
        return not is_loading

    def draw(self, plot: str, figure: Figure) -> str:
        """Into the frame that has this id."""
        self.figures[plot] = to_json_plotly(figure)
        return plot

    def render(self, template: str, **values: Any) -> str:
        return TEMPLATES.get_template(f"{template}.html").render(screen=self, **values)

    def _stamp(self, name: str) -> int:
        if name not in self.stamps:
            value = self.choices.get(name[1:]) if name.startswith("?") else _FACTS[name](self)
            self.stamps[name] = zlib.crc32(repr(value).encode())
        return self.stamps[name]
