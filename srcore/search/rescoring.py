"""Old models under new settings. They are scored again before they compete."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from srcore.expressions.tree import evaluate
from srcore.problem.complexity import complexity
from srcore.problem.dataset import Dataset
from srcore.problem.front import front_of
from srcore.problem.scoring import error, error_floor, suited
from srcore.problem.settings import Settings
from srcore.search.checkpoint import Past
from srcore.search.rounds import Model
from srcore.search.typed_seeds import is_within_limits

_MEASURES = ("loss", "huber_threshold", "quantile", "complexity", "costs")


def scores_alike(one: Settings, other: Settings) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in _MEASURES)


def rescored(model: Model, dataset: Dataset, settings: Settings, floor: float | None = None) -> Model:
    """The same formula under the same id, with the errors and complexity that these settings give it."""
    floor = error_floor(dataset, settings) if floor is None else floor
    predicted, held_out = evaluate(model.tree, dataset.x), dataset.held_out

    def error_on(rows: np.ndarray) -> float:
        found = error(predicted[rows], dataset.y[rows], dataset.weights[rows], settings)
        return found if found > floor else 0.0

    return replace(
        model,
        complexity=complexity(model.tree, dataset.inputs, settings),
        train_error=error_on(~held_out),
        validation_error=error_on(held_out) if held_out.any() else None,
    )


def carried_over(past: Past, dataset: Dataset, settings: Settings, others: Iterable[Model] = ()) -> Past:
    """The past with the front that its models and some others form under these settings, with new ids."""
    settings = suited(settings, dataset)
    floor = error_floor(dataset, settings)
    distinct = {model.tree: model for model in (*past.front, *others)}.values()
    scored = (
        rescored(model, dataset, settings, floor)
        for model in distinct
        if is_within_limits(model.tree, settings)
    )
    front = tuple(
        replace(model, id=f"m{number}", progress=0.0)
        for number, model in enumerate(
            front_of(model for model in scored if model.train_error < np.inf), past.models + 1
        )
    )
    return replace(past, front=front, models=past.models + len(front))
