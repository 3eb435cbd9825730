"""Choosing an ensemble: accurate formulas whose errors differ. Where they disagree, the data say little."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from srcore.diagnostics.factors import Factor, points
from srcore.errors import UserError
from srcore.expressions.tree import Tree, evaluate, size
from srcore.problem.dataset import Dataset
from srcore.problem.domain import surroundings
from srcore.problem.losses import probability
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.rows import predictions, some_rows, telling_rows, training_sample
from srcore.selection.safety import believable

FEWEST_MEMBERS, USUAL_MEMBERS, MOST_MEMBERS = 3, 7, 15
_CLOSE, _TOLERANCE = 1.05, 1.2
"""Multiples of the least error. Formulas within the second are candidates only while there are few."""
_FEW_CANDIDATES = 40
_MOST_CHARGED_NODES = 64
"""A boosted sum is far larger, and its small steps fit far less noise than its size suggests."""
_MOST_CANDIDATES = 400
_PROBES = 512
"""Formulas are compared on so many rows, and at so many settings between the rows."""
_ALIKE = 1e-7
"""Formulas whose predictions differ by less than this share of their spread are one formula."""


class Choice(NamedTuple):
    positions: list[int]
    doubt: str
    """What the user should know about it, if anything."""


def choose_members(
    models: Sequence[Model], dataset: Dataset, objective: Objective, factors: Sequence[Factor], count: int
) -> Choice:
    """The best safe model, and then each time the accurate one that is least like any chosen so far.

    No validation row's target is looked at.
    """
    if not FEWEST_MEMBERS <= count <= MOST_MEMBERS:
        raise UserError(f"An ensemble has from {FEWEST_MEMBERS} to {MOST_MEMBERS} members, not {count}.")
    errors = _charged(models, telling_rows(dataset, ~dataset.held_out))
    candidates = _accurate(models, errors, dataset, objective, _probes(dataset, factors))
    # One member without a value leaves the whole ensemble without one, and a wild one spoils its band.
    whole = {each: values for each, values in candidates.items() if not np.isnan(values).any()}
    if len(whole) >= max(FEWEST_MEMBERS, len(candidates) / 2):
        candidates = whole
    positions, values = list(candidates), np.array(list(candidates.values()))
    chosen, apart = [0], np.full(len(positions), np.inf)
    while len(chosen) < min(count, len(positions)):
        apart = np.minimum(apart, np.nansum(np.abs(values - values[chosen[-1]]), axis=1))
        apart[chosen] = -1
        chosen.append(int(apart.argmax()))
    members, doubt = [positions[each] for each in sorted(chosen)], ""
    if errors[members[-1]] > _TOLERANCE * errors[members[0]]:
        doubt = (
            f"Fewer than {FEWEST_MEMBERS} different models are about as good as the best, so worse ones have "
            "joined, and the band may only show their misfit. Pool more runs, or use the best model alone."
        )
    elif len(members) < count:
        doubt = f"Only {len(members)} different models are about as good as the best."
    return Choice(members, doubt)


def votes(members: Sequence[Tree], x: np.ndarray, classifies: bool) -> np.ndarray:
    """The lowest member, the median and the highest, by points. For classes they are probabilities."""
    values = np.array([evaluate(member, x) for member in members])
    found = np.array([values.min(axis=0), np.median(values, axis=0), values.max(axis=0)])
    return probability(found) if classifies else found


def _charged(models: Sequence[Model], rows: float) -> list[float]:
    """The Bayesian information criterion, as a factor on the error, with each node as a parameter.

    The least training errors belong to formulas that have fitted the noise.
    """
    sizes = (min(size(model.tree), _MOST_CHARGED_NODES) for model in models)
    return [model.train_error * rows ** (each / 2 / rows) for model, each in zip(models, sizes, strict=True)]


def _probes(dataset: Dataset, factors: Sequence[Factor]) -> np.ndarray:
    """Training rows, where a difference is one of errors, and settings throughout the inputs' ranges."""
    random, sample = np.random.default_rng(0), training_sample(dataset)
    values: dict[str, np.ndarray] = {}
    for factor in factors:
        if factor.levels:
            values[factor.key] = random.integers(len(factor.levels), size=_PROBES)
        else:
            spaced = np.geomspace if factor.logarithmic else np.linspace
            values[factor.key] = random.permutation(spaced(factor.low, factor.high, _PROBES))
    return np.hstack([sample.x[:, some_rows(len(sample.y), _PROBES)], points(factors, values, _PROBES)])


def _accurate(
    models: Sequence[Model],
    errors: Sequence[float],
    dataset: Dataset,
    objective: Objective,
    probes: np.ndarray,
) -> dict[int, np.ndarray]:
    """Their values at the probes, from the best down, without repeats. If too few, the next best join.

    A wild value counts as none, or the wildest formula would be the least like the others.
    """
    safe = believable([model.tree for model in models], errors, dataset, objective.classifies)
    low, high = surroundings(dataset, objective.classifies).limits
    found: list[int] = []
    seen = np.empty((_MOST_CANDIDATES, probes.shape[1]))
    for each in sorted(safe, key=lambda each: (errors[each], models[each].size)):
        limit = _TOLERANCE if len(found) < _FEW_CANDIDATES else _CLOSE
        enough = len(found) >= FEWEST_MEMBERS and errors[each] > limit * errors[found[0]]
        if enough or len(found) == _MOST_CANDIDATES:
            break
        if np.isnan(predictions(models[each].tree, dataset)).any():
            continue
        values = evaluate(models[each].tree, probes)
        values = _as_the_loss_sees(np.where((low <= values) & (values <= high), values, np.nan), objective)
        differences = np.nan_to_num(np.abs(seen[: len(found)] - values)).max(axis=1)
        if (differences > _ALIKE * np.ptp(np.nan_to_num(values[:-_PROBES]))).all():
            seen[len(found)] = values
            found.append(each)
    if len(found) < FEWEST_MEMBERS:
        raise UserError(
            f"An ensemble needs {FEWEST_MEMBERS} different models that are safe around the rows, and there "
            f"are only {len(found)} to choose from. Pool more runs, or search for longer."
        )
    return dict(zip(found, seen, strict=False))


def _as_the_loss_sees(values: np.ndarray, objective: Objective) -> np.ndarray:
    if objective.is_relative:
        return np.log(np.maximum(np.abs(values), 1e-300))
    return probability(values) if objective.classifies else values
