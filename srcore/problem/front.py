"""The Pareto front: the models that nothing dominates."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TypeVar

from srcore.problem.model import Model

T = TypeVar("T")
_STANDING = attrgetter("complexity", "train_error", "size")


def front_of(models: Iterable[T], standing: Callable[[T], tuple[float, ...]] = _STANDING) -> tuple[T, ...]:
    """The front of models given in the order found, from simple to complex. Of equals, the first stays.

    A standing is a complexity and an error, and then anything that should break a tie.
    """
    front: list[T] = []
    for model in sorted(models, key=standing):
        if not front or standing(model)[1] < standing(front[-1])[1]:
            front.append(model)
    return tuple(front)


def are_rivals(model: Model, complexity: int, error: float) -> bool:
    """Whether a front cannot hold both the model and a formula that stands there."""
    return (model.complexity - complexity) * (model.train_error - error) >= 0
