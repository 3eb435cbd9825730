"""Every guess of a run, and where the guesses came from."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from srcore.expressions.origins import Origin
from srcore.store import marks
from srcore.store.run import Run, Summary
from srcore.store.spots import Spot
from srcore.store.stream import Span
from srcore.store.timeline import Layer

from ..figures.errors import ErrorScale, padded
from ..figures.guesses import COLUMNS, ROWS, Colouring, History, guess_figure
from ..figures.sources import MEANINGS, origin_name, source_colours
from ..figures.theme import Figure, Theme
from .scales import error_scale

_CELL = 3.5
"""In pixels. Plotly paints the cells one by one."""


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / (self.total or 1)

    def __str__(self) -> str:
        return "<1%" if 0 < self.value < 0.005 else f"{self.value:.0%}"


@dataclass(frozen=True)
class OriginRow:
    name: str
    meaning: str
    colour: str
    guesses: Share
    improvements: Share


def guess_picture(
    run: Run,
    summary: Summary,
    theme: Theme,
    zoom: tuple[Span | None, Span | None] = (None, None),
    colouring: Colouring | None = None,
    spots: Sequence[Spot] = (),
    room: tuple[float, float] = (math.inf, math.inf),
) -> Figure | None:
    """None before the first guess. The zoom is in seconds and in logarithms of the error."""
    state, (times, errors) = summary.state, zoom
    if not (scale := error_scale(run, summary, errors)):
        return None
    scale = scale if errors else _down_to(state.random_error, scale)
    columns, rows = (
        int(min(most, pixels / _CELL)) for most, pixels in zip((COLUMNS, ROWS), room, strict=True)
    )
    guesses = run.stream.over_time(times, scale.span, columns=columns, rows=rows, **_narrowing(colouring))
    if not guesses:
        return None
    history = History(
        guesses,
        run.best_so_far(),
        state.seconds,
        horizon(summary),
        state.linear_error,
        run.stream.totals().singles_since,
        state.random_error,
        state.random_guesses,
        marks.read(run.results),
        spots,
    )
    return guess_figure(history, scale, theme, colouring)


def horizon(summary: Summary) -> float:
    """The time axis of a live run grows by doubling, so that the picture mostly stands still."""
    seconds, limit = summary.state.seconds, summary.about.settings.seconds
    if not summary.state.live:
        return seconds
    first = 60 if limit else 7.5
    doubled = first * 2 ** math.ceil(math.log2(max(seconds / first, 1)))
    return max(min(doubled, limit or math.inf), seconds)


def origin_rows(run: Run, theme: Theme) -> list[OriginRow]:
    made, improved = run.stream.guesses_by(Layer.ORIGIN), Counter(each.origin for each in run.arrivals())
    colours = source_colours(Layer.ORIGIN, theme)
    return [
        OriginRow(
            origin_name(origin),
            meaning,
            colours[origin],
            Share(made.get(origin, 0), sum(made.values())),
            Share(improved[origin], improved.total()),
        )
        for origin, meaning in MEANINGS.items()
        if origin in made or origin in improved
    ]


def _narrowing(colouring: Colouring | None) -> dict[str, Any]:
    if colouring is None:
        return {}
    if colouring.only is None:
        return {"by": colouring.layer}
    return (
        {"origin": Origin(colouring.only)} if colouring.layer == Layer.ORIGIN else {"island": colouring.only}
    )


def _down_to(error: float | None, scale: ErrorScale) -> ErrorScale:
    """Random guessing may have beaten the search."""
    level = scale.drawn(error)
    if level is None or math.log10(level) > scale.span[0]:
        return scale
    return replace(scale, span=(padded(math.log10(level), scale.span[1])[0], scale.span[1]))
