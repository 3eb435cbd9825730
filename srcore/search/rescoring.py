"""Old models under new settings. They are scored again before they compete."""

from collections.abc import Callable, Container, Iterable
from dataclasses import replace

import numpy as np

from srcore.expressions.tree import Tree
from srcore.fitting.forms import form_for
from srcore.kernels.constraints import breach
from srcore.problem.dataset import Dataset
from srcore.problem.front import front_of
from srcore.problem.model import Model
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.scoring import Scorer, suited
from srcore.problem.settings import Settings
from srcore.search.checkpoint import Checkpoint
from srcore.search.typed_seeds import is_within_limits


def scores_alike(one: Settings, other: Settings) -> bool:
    names = "objective", "complexity", "costs", "without_rows"
    return all(getattr(one, name) == getattr(other, name) for name in names)


def admission(dataset: Dataset, settings: Settings) -> Callable[[Tree], bool]:
    """Tells whether a formula keeps within the limits, and obeys the rules."""
    form, domain = form_for(dataset, settings), ruled_domain(dataset, settings)
    return lambda tree: is_within_limits(tree, settings, form) and not breach(tree, domain)


def carried_over(
    checkpoint: Checkpoint,
    dataset: Dataset,
    settings: Settings,
    others: Iterable[Model] = (),
    up_to_date: Container[str] = (),
) -> Checkpoint:
    """With the front that its models and some others form under these settings, with new ids.

    Those whose ids are `up_to_date` keep their scores.
    """
    settings = suited(settings, dataset)
    scorer, distinct = (
        Scorer(dataset, settings),
        {model.tree: model for model in (*checkpoint.front, *others)},
    )
    scored = (each if each.id in up_to_date else scorer.rescored(each) for each in distinct.values())
    is_allowed, kept = admission(dataset, settings), list[Model]()
    # Limits and rules take time to check, so only a model that would reach the front is asked.
    for model in sorted(scored, key=lambda model: (model.complexity, model.train_error)):
        is_better = model.train_error < (kept[-1].train_error if kept else np.inf)
        if is_better and is_allowed(model.tree):
            kept.append(model)
    front = tuple(
        replace(model, id=f"m{number}", progress=0.0)
        for number, model in enumerate(front_of(kept), checkpoint.models + 1)
    )
    return replace(checkpoint, front=front, models=checkpoint.models + len(front))
