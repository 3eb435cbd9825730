"""How a model responds to each input."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from srcore.diagnostics.factors import Factor
from srcore.diagnostics.response import Response, Sensitivity, Window, response_of, sensitivities, with_rivals
from srcore.problem.model import Model

from .subject import Subject
from .wording import number


def by_relevance(judged: Subject, factors: Sequence[Factor]) -> list[Factor]:
    """Named for an axis, and in an order that is the same for every model."""
    ranked = sorted(factors, key=lambda factor: -factor.relevance)
    return [replace(factor, name=judged.title(factor.name)) for factor in ranked]


def curves_of(
    judged: Subject,
    factors: Sequence[Factor],
    held: Mapping[str, float],
    windows: Mapping[str, Window],
    rivals: Sequence[Model] = (),
) -> Response:
    response = response_of(*judged.as_predicted, factors, held, windows=windows)
    trees = [replace(judged, model=rival).written_out.as_predicted[0] for rival in rivals]
    return with_rivals(response, trees, judged.all_factors, held)


def by_disagreement(responses: Sequence[Response]) -> list[int]:
    """The places of their curves, first those where the formulas typically lie furthest apart."""
    curves = zip(*(each.curves for each in responses), strict=True)
    with np.errstate(all="ignore"):
        apart = [np.median(np.nan_to_num(np.ptp([each.y for each in same], axis=0))) for same in curves]
    return sorted(range(len(apart)), key=lambda place: -apart[place])


def sensitivities_of(judged: Subject) -> list[Sensitivity]:
    """The largest first. For classes, the slopes are of the log-odds, and the sizes of the probability."""

    def work_out() -> list[Sensitivity]:
        found = sensitivities(judged.tree, judged.dataset, judged.factors)
        if judged.classes:
            sized = sensitivities(*judged.as_predicted, judged.factors)
            found = [replace(each, size=other.size) for each, other in zip(found, sized, strict=True)]
        return sorted(found, key=lambda each: -each.size)

    return judged.result("sensitivities", work_out)


def direction(found: Sensitivity) -> str:
    """Empty for a category."""
    return " and ".join(word for word, share in (("rises", found.rising), ("falls", found.falling)) if share)


def in_words(found: Sensitivity) -> str:
    if found.rising is None or found.falling is None:
        way = "a category has no slope"
    elif (most := max(found.rising, found.falling)) >= 0.995:
        way = f"{'rises' if found.rising == most else 'falls'} at {'almost ' * (most < 1)}every row"
    else:
        way = f"rises at {found.rising:.0%} of rows, falls at {found.falling:.0%}"
    return f"sensitivity {number(found.size, 2)} · {way}"


def surface_axes(judged: Subject, *chosen: str) -> list[str]:
    """The keys of the user's two while the model has them, and otherwise of the inputs that move it most."""
    free = {each.factor.key: each.factor.key for each in sensitivities_of(judged) if not each.factor.levels}
    kept = [free.pop(key, None) for key in chosen]
    others = iter(free)
    return [key for key in (each or next(others, None) for each in kept) if key]
