"""Finding inputs that give the target away, such as the parts of a total."""

import numpy as np

from srcore.problem.dataset import Dataset
from srcore.tables.phrases import named

SAMPLE_ROWS = 1_000
MOST_TERMS = 12
TOLERANCE = 1e-3
"""Of the target's spread: loose enough for a total or a change of unit that was rounded."""


def giveaway_notes(dataset: Dataset, classes: bool = False) -> list[str]:
    """With one input there is nothing to choose, and an exact law is what the user came for."""
    if len(dataset.inputs) < 2:
        return []
    rows = np.random.default_rng(0).choice(len(dataset.y), min(len(dataset.y), SAMPLE_ROWS), replace=False)
    x, y = dataset.x[:, rows], dataset.y[rows]
    if not (found := _sum(x, y) or _product(x, y) or (_separators if classes else _same_order)(x, y)):
        return []
    relation, positions = found
    names = named((dataset.inputs[position] for position in sorted(positions)), MOST_TERMS)
    return [
        f"{dataset.target!r} {relation} {names}. If that only gives the answer away, "
        f"leave {'it' if len(positions) == 1 else 'them'} out of the inputs."
    ]


def _sum(x: np.ndarray, y: np.ndarray) -> tuple[str, list[int]] | None:
    if not (terms := _linear_terms(x, y)):
        return None
    if np.allclose(x[terms].sum(axis=0), y, rtol=0, atol=TOLERANCE * np.ptp(y)):
        return "equals" if len(terms) == 1 else "is the sum of", terms
    return "is a linear function of", terms


def _product(x: np.ndarray, y: np.ndarray) -> tuple[str, list[int]] | None:
    positive = np.flatnonzero((x > 0).all(axis=1))
    if not (positive.size and (y > 0).all()):
        return None
    terms = positive[_linear_terms(np.log(x[positive]), np.log(y))].tolist()
    if len(terms) > 1 and np.allclose(np.log(x[terms]).sum(axis=0), np.log(y), rtol=0, atol=TOLERANCE * 10):
        return "is the product of", terms
    return None


def _same_order(x: np.ndarray, y: np.ndarray) -> tuple[str, list[int]] | None:
    """An input that always rises, or always falls, with the target: its logarithm or its rank, say."""
    order = np.argsort(y)
    rises = np.diff(y[order]) > 0
    if rises.sum() < 30:
        return None
    steps = np.sign(np.diff(x[:, order]))
    terms = np.flatnonzero((steps == rises).all(axis=1) | (-steps == rises).all(axis=1)).tolist()
    return ("rises or falls strictly with", terms) if 0 < len(terms) < len(x) else None


def _separators(x: np.ndarray, y: np.ndarray) -> tuple[str, list[int]] | None:
    """An input on which two classes do not overlap: what they were cut from, or a sorted file's serial."""
    ones, zeros = x[:, y == 1], x[:, y == 0]
    if min(ones.shape[1], zeros.shape[1]) < 15:
        return None
    apart = (ones.min(axis=1) > zeros.max(axis=1)) | (ones.max(axis=1) < zeros.min(axis=1))
    return ("follows from a threshold on", np.flatnonzero(apart).tolist()) if apart.any() else None


def _linear_terms(x: np.ndarray, y: np.ndarray) -> list[int]:
    """A few inputs that fit the target exactly, by forward selection; none if there are no such."""
    x, (y,) = _standardised(x), _standardised(y[np.newaxis])
    if not y.any():
        return []
    rest, residual = x.copy(), y.copy()
    terms: list[int] = []
    # Many more rows than terms, or one of many inputs would fit by chance.
    while len(terms) < min(MOST_TERMS, len(y) // 5) and np.linalg.norm(residual) > TOLERANCE:
        lengths = np.maximum(np.linalg.norm(rest, axis=1), 1e-8)
        best = int(np.argmax(np.abs(rest @ residual) / lengths))
        direction = rest[best] / lengths[best]
        residual -= direction * (direction @ residual)
        rest -= np.outer(rest @ direction, direction)
        terms.append(best)
    if not _fits(x[terms], y):
        return []
    for term in list(terms):
        if _fits(x[[other for other in terms if other != term]], y):
            terms.remove(term)
    return terms


def _fits(x: np.ndarray, y: np.ndarray) -> bool:
    return len(x) > 0 and bool(np.linalg.norm(np.linalg.lstsq(x.T, y)[0] @ x - y) <= TOLERANCE)


def _standardised(x: np.ndarray) -> np.ndarray:
    """Each input centred and of length 1, without overflow; a constant one is all zeros."""
    x = x / np.maximum(np.abs(x).max(axis=1, keepdims=True), 1e-300)
    x = x - x.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(x, axis=1, keepdims=True)
    return np.divide(x, lengths, out=np.zeros_like(x), where=lengths > 1e-13)
