"""Noise that grows with the target, as where an instrument is good to so many per cent."""

import numpy as np

from srcore.expressions.tree import Tree
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template
from srcore.problem.dataset import Dataset
from srcore.problem.rows import some_rows, subset

_MOST_ROWS = 20_000
_FLOORS = (1e-1, 1e-2, 1e-3, 1e-4)
"""The part of the variance that all rows share, against the mean of the part that grows."""
_EVIDENCE, _EVIDENCE_A_ROW = 5.0, 0.03
"""In nats. With less, the growth may be chance, or is too slight to matter."""


def sample_of(dataset: Dataset) -> Dataset:
    """As many rows as can be refitted on every round, and always the same."""
    return subset(dataset, some_rows(len(dataset.y), _MOST_ROWS))


def growing_noise(predicted: np.ndarray, dataset: Dataset) -> np.ndarray | None:
    """What to multiply each residual by to make the noise even, or None if its weight alone does that."""
    with np.errstate(all="ignore"):
        sizes = (predicted / np.abs(predicted).max()) ** 2
        scales = [_inverse((floor + sizes / sizes.mean()) ** 0.5) for floor in _FLOORS]
    roots = _roots_of_weights(dataset)
    residuals = (dataset.y - predicted) * roots
    likeliest = min(scales, key=lambda scale: length_of_residuals(residuals * scale))
    return likeliest * roots if _evens_out(residuals, likeliest) else None


def is_noise_relative(predicted: np.ndarray, dataset: Dataset) -> bool:
    """Whether the target keeps clear of zero, and the residuals are more alike as shares of it."""
    if dataset.y.min() <= 0 <= dataset.y.max():
        return False
    return _evens_out((dataset.y - predicted) * _roots_of_weights(dataset), _inverse(np.abs(dataset.y)))


def residuals_once_refitted(tree: Tree, dataset: Dataset, scale: np.ndarray) -> np.ndarray:
    """The scaled residuals after one Gauss-Newton step on them.

    Squared error sets parameters by the noisiest rows, so without this even the law misses the others.
    """
    template = Template.of(tree, len(dataset.inputs))
    predicted, jacobian = values_and_jacobian(template, dataset.x, template.values)
    with np.errstate(all="ignore"):
        residuals, derivatives = (dataset.y - predicted) * scale, jacobian * scale
        derivatives = np.nan_to_num(derivatives / np.abs(derivatives).max(axis=1, keepdims=True))
    if not np.isfinite(residuals).all():
        return residuals
    return residuals - np.linalg.lstsq(derivatives.T, residuals)[0] @ derivatives


def length_of_residuals(residuals: np.ndarray) -> float:
    """In nats, less a constant, if they are normal and alike. Infinite if any is missing."""
    largest = np.abs(residuals).max()
    if not 0 < largest < np.inf:
        return -np.inf if largest == 0 else np.inf
    return len(residuals) * float(np.log(largest) + np.log(np.mean((residuals / largest) ** 2)) / 2)


def _roots_of_weights(dataset: Dataset) -> np.ndarray:
    return np.sqrt(dataset.weights / dataset.weights.max())


def _inverse(spreads: np.ndarray) -> np.ndarray:
    """Scaled to a geometric mean of 1, so that the lengths of residuals under any two can be compared."""
    return np.exp(np.log(spreads).mean()) / spreads


def _evens_out(residuals: np.ndarray, scale: np.ndarray) -> bool:
    gain = length_of_residuals(residuals) - length_of_residuals(residuals * scale)
    return gain > _EVIDENCE + _EVIDENCE_A_ROW * len(residuals)
