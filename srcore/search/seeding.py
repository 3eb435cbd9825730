"""Algebra before luck: a fixed number of direct fits, handed to an island as guesses like any other."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from srcore.formulas.tree import Constant, Tree, Variable, call
from srcore.kernels.layout import INPUTS, START_WEIGHT, TARGET
from srcore.search.settings import Settings


def direct_fits(sheet: np.ndarray, settings: Settings) -> Iterator[list[Tree]]:
    """The seeds for each of the first rounds."""
    used = sheet[START_WEIGHT] > 0
    x, y, weights = sheet[INPUTS:, used], sheet[TARGET, used], sheet[START_WEIGHT, used]
    yield [Constant(2.0), *map(Variable, range(min(len(x), 50))), *_power_products(x, y, weights)]


def _power_products(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> list[Tree]:
    columns = np.flatnonzero((x != 0).all(axis=1) & (np.ptp(x, axis=1) > 0))[:30]
    rows = y != 0
    if rows.sum() < 3:
        return []
    weights = (weights * np.minimum(np.abs(y) / np.median(np.abs(y[rows])), 1))[rows]
    design = np.vstack([np.log(np.abs(x[columns][:, rows])), np.ones(rows.sum())])
    exponents = np.linalg.lstsq((design * weights).T, np.log(np.abs(y[rows])) * weights)[0][:-1]
    trees: list[Tree] = []
    for rounded in (
        np.round(exponents),
        np.round(2 * exponents) / 2,
        np.where(abs(exponents) > 0.03, exponents, 0),
    ):
        factors = [
            call("pow", Variable(int(c)), Constant(float(e)))
            for c, e in zip(columns, rounded, strict=True)
            if e
        ]
        trees.append(reduce(partial(call, "mul"), factors, Constant(2.0)))
    return trees
