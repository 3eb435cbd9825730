"""Numbers and states, as the pages put them."""

import math
from collections.abc import Container, Iterable
from dataclasses import fields
from typing import Any

from srcore.expressions.literals import in_symbols
from srcore.expressions.printing import short_number, short_text
from srcore.expressions.tree import Constant, Literal
from srcore.problem.applicable import applies
from srcore.problem.model import Model
from srcore.problem.settings import Settings
from srcore.store.run import Summary
from srcore.store.state import Phase, Status


def count(number: float) -> str:
    """Such as 412, 35,100 or 4.2 million."""
    rounded = float(f"{number:.3g}")
    for size, unit in ((1e9, " billion"), (1e6, " million")):
        if rounded >= size:
            return f"{rounded / size:g}{unit}"
    return f"{rounded:,.0f}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def duration(seconds: float) -> str:
    return f"{short_number(seconds, 2)} s" if seconds < 59.5 else clock(round(seconds))


def span(seconds: float) -> str:
    """A rough length of time, for a sentence: 40 s, 12 min or 3.5 h."""
    if seconds < 99.5:
        return f"{seconds:.{1 if seconds < 1.5 else 0}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5970 else f"{seconds / 3600:.1f} h"


def error(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "–"
    return short_number(value) if math.isfinite(value) else "fails"


def number(value: float, digits: int = 4) -> str:
    return short_number(value, digits) if abs(value) < math.inf else "–"


def digits_to_resolve(value: float, difference: float, least: int = 4) -> int:
    """Enough for two digits of the difference to show in the value."""
    return next(
        (digits for digits in range(least, 15) if abs(value) < abs(difference) * 10 ** (digits - 2)), 15
    )


def errors(model: Model, validated: bool) -> list[str]:
    """The cells of a table, which has a column for validation only if rows are held out."""
    return [error(model.train_error), *[error(model.validation_error)] * validated]


def symbols(constant: Constant) -> str:
    """Such as π/3, for a constant that formulas do not show in digits. Otherwise empty."""
    return short_text(constant, ()) if isinstance(constant, Literal) and in_symbols(constant.value) else ""


def changes(errors: Iterable[tuple[float, float]]) -> list[str]:
    """From each error before to the one after: all as percentages, or all as factors if one is tenfold."""
    ratios = [new / old if old and new and math.isfinite(old + new) else 1 for old, new in errors]
    as_factors = not all(0.1 < ratio < 10 for ratio in ratios)
    return [_change(ratio, as_factors) if abs(ratio - 1) > 5e-5 else "" for ratio in ratios]


def _change(ratio: float, as_factor: bool) -> str:
    if as_factor:
        factor = max(ratio, 1 / ratio)
        return ("×" if ratio > 1 else "÷") + short_number(factor, 2 if factor > 1.1 else 4)
    return f"{ratio - 1:+.{0 if abs(ratio - 1) > 0.1 else 2}%}".replace("-", "−")


def r_squared(value: float | None) -> str:
    """With enough nines that only an exact fit shows as 1."""
    if value is None:
        return "–"
    if value < -10:
        return short_number(value, 3)
    decimals = max(3, 1 - math.floor(math.log10(max(1 - value, 1e-16))))
    return "1.000" if decimals > 11 else f"{value:z.{decimals}f}".replace("-", "−")


def status(summary: Summary) -> str:
    state, limit = summary.state, summary.about.settings.seconds
    if not state.live:
        return state.status.capitalize() + (f" · {duration(state.seconds)}" if state.seconds else "")
    if summary.stopping:
        return "Stopping"
    if state.phase == Phase.COMPILING:
        return f"Compiling · {state.compiled:.0%}"
    if state.phase != Phase.SEARCHING:
        return "Queued" if state.phase == Phase.QUEUED else "Starting"
    word = "Pausing" if summary.pausing else state.status.capitalize()
    return f"{word} · {clock(state.seconds)}" + (f" of {clock(max(round(limit), 1))}" if limit else "")


def tab_title(summary: Summary) -> str:
    """Progress comes first, since a narrow tab shows little else."""
    state, limits = summary.state, summary.about.settings
    word = status(summary).partition(" · ")[0]
    pairs = (state.seconds, limits.seconds), (state.guesses, limits.guesses)
    if word == "Running" and (shares := [done / limit for done, limit in pairs if limit]):
        word = f"{min(int(100 * max(shares)), 99)}%"
    return f"{word} · {summary.name} · paretoscope"


def progress(summary: Summary) -> str:
    state = summary.state
    if not state.guesses:
        return ""
    parts = [f"{count(state.guesses)} guesses", f"{count(state.guesses / state.seconds)} a second"]
    if state.live:
        quiet = state.seconds - state.improved_at
        parts.insert(1, "front improved " + ("just now" if quiet < 2 else f"{span(quiet)} ago"))
    return " · ".join(parts)


def r_squared_name(chosen: Settings) -> str:
    """R² is always in the target's own units, which needs saying beside an error of the logarithm."""
    return "R² without log" if chosen.log_target else "R²"


def settings(chosen: Settings, but: Container[str] = ()) -> dict[str, str]:
    """By label, those that have a value."""
    entries = [entry for entry in fields(Settings) if applies(entry, chosen) and entry.name not in but]
    values = {entry.metadata["label"]: getattr(chosen, entry.name) for entry in entries}
    return {label: _setting(value) for label, value in values.items() if value not in (None, ())}


def _setting(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:g}"
        case (str(name), int(cost)):
            return f"{name}={cost}"
        case tuple():
            return ", ".join(map(_setting, value))
    return str(value)


def why_empty(summary: Summary) -> str:
    """What a panel says while it has nothing to show."""
    state = summary.state
    if state.status == Status.FAILED:
        return "The search failed before it had anything to show."
    if not state.live:
        return "The search ended before it had anything to show."
    if state.status == Status.PAUSED:
        return "The search was paused before it had anything to show."
    if state.phase == Phase.QUEUED:
        return "Queued. It starts when the runs before it have ended."
    if state.phase == Phase.COMPILING:
        return f"Compiling the search (once): {state.compiled:.0%}"
    return "Waiting for the first guesses…"
