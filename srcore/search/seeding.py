"""Algebra before luck: a few direct fits, handed to an island as guesses like any other."""

import numpy as np

from srcore.expressions.tree import Parameter, Tree, Variable, call
from srcore.kernels.layout import INPUTS, START_WEIGHT, TARGET

MOST_INPUTS = 30
UNKNOWN = Parameter(2.0)
"""A parameter for the island to fit."""


def direct_fits(sheet: np.ndarray) -> list[Tree]:
    """The constant comes first, so that there is a model from the first guess on."""
    used = sheet[START_WEIGHT] > 0
    x, y, weights = sheet[INPUTS:][:MOST_INPUTS, used], sheet[TARGET, used], sheet[START_WEIGHT, used]
    with np.errstate(all="ignore"):
        return [UNKNOWN, *map(Variable, range(len(x))), *_power_products(x, y, weights)]


def _power_products(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> list[Tree]:
    """A log-log regression, with its exponents rounded to wholes, to halves, and not at all."""
    columns, rows = np.flatnonzero((x != 0).all(axis=1) & (np.ptp(x, axis=1) > 0)), y != 0
    if rows.sum() < 3:
        return []
    # Noise sways the logarithm of a small value most.
    weights = (weights * np.minimum(np.abs(y) / np.median(np.abs(y[rows])), 1))[rows]
    design = np.vstack([np.log(np.abs(x[columns][:, rows])), np.ones(rows.sum())])
    fitted = np.linalg.lstsq((design * weights).T, np.log(np.abs(y[rows])) * weights)[0][:-1]
    trees = []
    for exponents in (np.round(fitted), np.round(2 * fitted) / 2, np.where(abs(fitted) > 0.03, fitted, 0)):
        product: Tree = UNKNOWN
        for column, exponent in zip(columns.tolist(), exponents.tolist(), strict=True):
            if exponent:
                product = call("mul", product, call("pow", Variable(column), Parameter(exponent)))
        trees.append(product)
    return trees
