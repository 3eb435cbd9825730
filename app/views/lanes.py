"""What a comparison reads from its runs. What it has read of a run is remembered until the run moves on."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tree import Tree, substituted
from srcore.library.merging import Merger
from srcore.store import marks
from srcore.store.catalog import open_run
from srcore.store.run import Run, Summary
from srcore.store.stream import Span
from srcore.tables.phrases import named

from ..figures.errors import ErrorScale, padded
from ..figures.guesses import thinned
from ..figures.races import COLUMNS, ROWS, Course, Lane
from .scales import floor

_REMEMBERED = 128
_STEPS = 150
_SHARE_IN_VIEW = 0.9


def readable(run_ids: Sequence[str]) -> list[Run]:
    """Without those that are deleted or damaged."""
    runs = []
    for run_id in dict.fromkeys(run_ids):
        with suppress(UserError):
            (run := open_run(run_id)).summary()
            runs.append(run)
    return runs


def cautions(runs: Sequence[Run]) -> list[str]:
    notes = []
    if len({_rows(run.id, run.about.created) for run in runs}) > 1:
        notes.append(
            "These runs trained on different rows, so part of any difference is the split's. "
            "Replicates and races share one."
        )
    notes += [
        f"{run.id} changed how it scores after {since:.3g} s: its earlier guesses are on the old terms."
        for run in runs
        if (since := marks.scored_since(run.results))
    ]
    return notes


def counted_alike(summaries: Sequence[Summary]) -> tuple[list[Summary], str]:
    """The runs with complexities that compare, and a note if those are not their own.

    A metavariable is one node to its own run, which would look far simpler than one that spells it out.
    """
    abouts = [run.about for run in summaries]
    derived = [list(about.source.recipe.get("derived", ())) for about in abouts]
    if all(each == derived[0] for each in derived):
        return list(summaries), ""
    try:
        inputs, written_out, trees = _common_inputs(tuple((run.id, run.about.created) for run in summaries))
    except UserError:
        return list(summaries), "These runs differ in their derived columns, and each counts as one input."
    if not written_out:
        return list(summaries), ""

    def recounted(run: Summary) -> Summary:
        whole = [(model, substituted(model.tree, trees[run.id])) for model in run.front]
        front = (model.rewritten(tree, inputs, run.about.settings) for model, tree in whole)
        return replace(run, front=tuple(front))

    return list(map(recounted, summaries)), f"Complexity is counted with {named(written_out)} written out."


def course_of(runs: Sequence[Run], summaries: Mapping[str, Summary], by_guesses: bool) -> Course | None:
    """Axes that hold all the runs. None before the first guess."""
    spans = [
        span for run in runs if (span := _span(run.id, run.about.created, summaries[run.id].state.rounds))
    ]
    if not spans:
        return None
    low, high = padded(min(low for low, _ in spans), max(high for _, high in spans))
    # In steps, so that a slightly better guess does not move the axes, nor have every run read again.
    step = 2.0 ** math.floor(math.log2((high - low) / 16))
    span = math.floor(low / step) * step, math.ceil(high / step) * step
    measure = "guesses" if by_guesses else "seconds"
    end = max(
        max(getattr(run.state, measure), run.state.live and getattr(run.about.settings, measure) or 0)
        for run in summaries.values()
    )
    return Course(by_guesses, end, ErrorScale(runs[0].about.settings.objective.name, floor(runs[0]), span))


def lane_of(run: Run, summary: Summary, span: Span) -> Lane | None:
    return _lane(run.id, run.about.created, summary.state.rounds, span)


# The time of creation is in the keys because a deleted run's id can be given out again.
@lru_cache(_REMEMBERED)
def _lane(run_id: str, created: float, rounds: int, span: Span) -> Lane | None:
    run = open_run(run_id)
    with run.snapshot():
        sketch, since = run.stream.sketch(span, COLUMNS, ROWS), marks.scored_since(run.results)
        best = thinned([step for step in run.best_so_far() if step.time >= since], _STEPS)
    steps = np.array([[step.time, step.train_error] for step in best]).reshape(-1, 2)
    return Lane(sketch, *steps.T) if sketch else None


@lru_cache(_REMEMBERED)
def _span(run_id: str, created: float, rounds: int) -> Span | None:
    return open_run(run_id).stream.error_span(_SHARE_IN_VIEW)


@lru_cache(8)
def _common_inputs(
    runs: tuple[tuple[str, float], ...],
) -> tuple[tuple[str, ...], list[str], dict[str, dict[int, Tree]]]:
    """Their names, the derived columns that follow from them, and each run's inputs in terms of them."""
    first, *others = ids = [run_id for run_id, _ in runs]
    merger = Merger(open_run(first))
    for run_id in others:
        merger.add(open_run(run_id))
    terms = merger.terms()
    return terms.dataset.inputs, list(terms.written_out), {run_id: merger.inputs_of(run_id) for run_id in ids}


@lru_cache(_REMEMBERED)
def _rows(run_id: str, created: float) -> bytes:
    dataset = open_run(run_id).dataset
    return hashlib.sha256(dataset.y[~dataset.held_out].tobytes()).digest()
