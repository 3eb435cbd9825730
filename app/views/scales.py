"""A run's digits and error axis. Results that need its data are remembered."""

import math
from functools import lru_cache

from srcore.diagnostics.digits import digits_needed
from srcore.expressions.tree import Tree
from srcore.problem.settings import Settings
from srcore.store.catalog import open_run
from srcore.store.rates import is_a_rate
from srcore.store.run import Run, Summary
from srcore.store.stream import Span

from ..figures.errors import ErrorScale, padded

_MOST_DECADES_FOR_VALIDATION = 0.5


def digits(run: Run, tree: Tree) -> int:
    return _digits(run.id, run.first.created, run.about.settings, tree)


def floor(run: Run) -> float:
    return _floor(run.id, run.first.created, run.about.settings)


def error_scale(
    run: Run, summary: Summary, zoom: Span | None, *, for_front: bool = False
) -> ErrorScale | None:
    """None before the first guess. The front's scale makes room for validation errors and labels."""
    span = run.stream.error_span()
    if span is None:
        return None
    errors = [model.train_error for model in summary.front]
    if for_front:
        errors += [model.validation_error for model in summary.front if model.validation_error is not None]
    logs = [math.log10(max(error, floor(run))) for error in errors]
    low = min([span[0], *logs])
    high = max([span[1], *(log for log in logs if log < span[1] + _MOST_DECADES_FOR_VALIDATION)])
    name = run.about.settings.objective.name + ", smoothed rate" * is_a_rate(run)
    return ErrorScale(name, floor(run), zoom or padded(low, high, 0.22 if for_front else 0.07))


# The time of creation is in the keys because a deleted run's id can be given out again.
@lru_cache(maxsize=4096)
def _digits(run_id: str, created: float, settings: Settings, tree: Tree) -> int:
    return digits_needed(tree, open_run(run_id).dataset, settings)


@lru_cache(maxsize=64)
def _floor(run_id: str, created: float, settings: Settings) -> float:
    return settings.objective.floor(open_run(run_id).dataset)
