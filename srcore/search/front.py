"""The Pareto front: the models that nothing dominates."""

from collections.abc import Iterable

from srcore.search.rounds import Model


def front_of(models: Iterable[Model]) -> tuple[Model, ...]:
    """The front of models given in the order found, from simple to complex. Of equals, the first stays."""
    front: list[Model] = []
    for model in sorted(models, key=lambda model: (model.complexity, model.train_error, model.size)):
        if not front or model.train_error < front[-1].train_error:
            front.append(model)
    return tuple(front)
