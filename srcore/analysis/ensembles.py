"""Choosing an ensemble: accurate formulas whose errors differ. Where they disagree, the data say little."""

from collections.abc import Sequence

import numpy as np

from srcore.analysis.rows import predictions, some_rows, subset, training_sample
from srcore.errors import UserError
from srcore.formulas.tree import Tree, evaluate, size
from srcore.search.class_scoring import probability
from srcore.search.settings import Settings
from srcore.tables.dataset import Dataset

FEWEST_MEMBERS, USUAL_MEMBERS, MOST_MEMBERS = 3, 7, 15
TOLERANCE = 0.2
"""An accurate formula's training error is at most this share above the least."""
_MOST_CANDIDATES = 400
_COMPARED_ROWS = 2000
_PROBES = 256
_ALIKE = 1e-7
"""Formulas whose predictions differ by less than this share of their spread are one formula."""


def choose_members(
    trees: Sequence[Tree], errors: Sequence[float], dataset: Dataset, settings: Settings, count: int
) -> list[int]:
    """Positions of up to `count` formulas: the best, and then each time the one least like those chosen.

    `errors` are on the training rows. No validation row's target is looked at.
    """
    if not FEWEST_MEMBERS <= count <= MOST_MEMBERS:
        raise UserError(f"An ensemble has from {FEWEST_MEMBERS} to {MOST_MEMBERS} members, not {count}.")
    sample = training_sample(dataset)
    sample = subset(sample, some_rows(len(sample.y), _COMPARED_ROWS))
    candidates = _accurate(trees, errors, dataset, sample, settings)
    misses = np.array([_misses(trees[each], sample, settings) for each in candidates])
    chosen, apart = [0], np.full(len(candidates), np.inf)
    while len(chosen) < min(count, len(candidates)):
        apart = np.minimum(apart, np.linalg.norm(misses - misses[chosen[-1]], axis=1))
        chosen.append(int(apart.argmax()))
    return sorted((candidates[each] for each in chosen), key=errors.__getitem__)


def votes(members: Sequence[Tree], x: np.ndarray, classifies: bool) -> np.ndarray:
    """The lowest member, the median and the highest, by points. For classes they are probabilities."""
    values = np.array([evaluate(member, x) for member in members])
    found = np.array([values.min(axis=0), np.median(values, axis=0), values.max(axis=0)])
    return probability(found) if classifies else found


def _accurate(
    trees: Sequence[Tree], errors: Sequence[float], dataset: Dataset, sample: Dataset, settings: Settings
) -> list[int]:
    """From the least error up, without repeats. If too few are within the tolerance, the next best join."""
    probes = np.random.default_rng(0).permuted(sample.x[:, some_rows(len(sample.y), _PROBES)], axis=1)
    order = sorted(range(len(trees)), key=lambda each: (errors[each], size(trees[each])))
    found: list[int] = []
    seen = np.empty((_MOST_CANDIDATES, probes.shape[1]))
    for each in order:
        enough = len(found) >= FEWEST_MEMBERS and errors[each] > (1 + TOLERANCE) * errors[found[0]]
        if enough or len(found) == _MOST_CANDIDATES or not np.isfinite(errors[each]):
            break
        values = np.nan_to_num(evaluate(trees[each], probes))
        with np.errstate(all="ignore"):
            repeats = (np.abs(seen[: len(found)] - values).max(axis=1) <= _ALIKE * np.ptp(values)).any()
        if not repeats and np.isfinite(predictions(trees[each], dataset)).all():
            seen[len(found)] = values
            found.append(each)
    if len(found) < FEWEST_MEMBERS:
        raise UserError(
            f"An ensemble needs {FEWEST_MEMBERS} different models, and these are only {len(found)}. "
            "Pool more runs, or search for longer."
        )
    return found


def _misses(tree: Tree, sample: Dataset, settings: Settings) -> np.ndarray:
    """As a direction, so that two formulas are close when they miss the same rows in the same way."""
    predicted = evaluate(tree, sample.x)
    predicted = probability(predicted) if settings.classifies else predicted
    with np.errstate(all="ignore"):
        misses = np.log(predicted / sample.y) if settings.log_target else predicted - sample.y
        misses = np.sqrt(sample.weights) * misses / np.abs(misses).max()
        return np.nan_to_num(misses / np.linalg.norm(misses))
