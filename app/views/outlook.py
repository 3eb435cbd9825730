"""Whether a search is worth waiting for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from srcore.diagnostics.hypervolume import Progress, progress_of
from srcore.store import marks
from srcore.store.run import Run, Summary

from . import wording
from .scales import floor

_TOO_EARLY = 3
"""Seconds."""
_CLEAR_GAIN, _SMALL_GAIN = 0.05, 0.01
_MEANING = (
    "Hypervolume is the area that the front has won on its plot, here as a share of what it has now. "
    "Flat means no progress. A search can still jump after a long pause, so this is a guide and no proof."
)


@dataclass(frozen=True)
class Outlook:
    answer: str
    facts: Sequence[str]
    progress: Progress | None = None
    meaning: str = ""


def outlook_of(run: Run) -> Outlook:
    with run.snapshot():
        summary, arrivals = run.summary(), run.comparable_arrivals()
        since, pick = marks.scored_since(run.results), summary.state.recommended
        picked_at = run.found_at(pick) if pick else None
    if not arrivals or summary.state.seconds - since < _TOO_EARLY:
        start = "the front was scored anew" if since else "the start"
        text = f"There have been less than {_TOO_EARLY} seconds of searching since {start}."
        return Outlook("Too early to say", [text])
    columns = np.array([(each.time, each.complexity, each.train_error) for each in arrivals]).T
    progress = progress_of(columns[0], columns[1], columns[2], (since, summary.state.seconds), floor(run))
    exact = summary.front[-1].train_error <= floor(run)
    return Outlook(
        "No: a formula fits exactly" if exact else _answer(progress),
        _facts(summary, progress, picked_at),
        progress,
        _MEANING + " It begins at the last change of scoring." * bool(since),
    )


def _answer(progress: Progress) -> str:
    gain = max(progress.recent_gain, progress.recent_gain_of_best)
    if gain >= _CLEAR_GAIN:
        return "Probably: the front is still improving"
    return (
        "Perhaps: the gains are small" if gain >= _SMALL_GAIN else "Probably not: the front has levelled off"
    )


def _facts(summary: Summary, progress: Progress, picked_at: float | None) -> list[str]:
    state = summary.state

    def ago(moment: float) -> str:
        quiet = wording.span(state.seconds - moment)
        return f"{quiet} ago" if state.live else f"{quiet} before the end"

    half = wording.span((progress.times[-1] - progress.times[0]) / 2)
    fall = "no error on the front fell"
    if progress.recent_gain:
        best = progress.recent_gain_of_best
        fall = f"the front's errors fell by {_share(progress.recent_gain)} on average, and the least of them "
        fall += f"by {_share(best)}" if best else "not at all"
    facts = [f"In the last {half} (shaded), {fall}.", f"The front last improved {ago(state.improved_at)}."]
    if picked_at is not None:
        facts.append(f"The recommended formula was found {ago(picked_at)}.")
    return facts


def _share(gain: float) -> str:
    return "under 0.01%" if 0 < gain < 1e-4 else f"{float(f'{100 * gain:.2g}'):g}%"
