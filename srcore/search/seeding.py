"""Algebra before luck: a few direct fits, handed to an island as guesses like any other."""

from collections.abc import Iterator

import numpy as np

from srcore.expressions.tree import Parameter, Tree, Variable, call, evaluate, total
from srcore.kernels.layout import INPUTS, LOSS_WEIGHT, START_WEIGHT, TARGET

MOST_INPUTS = 30
UNKNOWN = Parameter(2.0)
"""A parameter for the island to fit."""
_FEW_INPUTS = 8
_PERIODOGRAM_ROWS, _MOST_PERIODS = 256, 150
_CUTS = 64


def fits_to_sheet(sheet: np.ndarray) -> list[Tree]:
    used = sheet[LOSS_WEIGHT] > 0
    return direct_fits(sheet[INPUTS:][:MOST_INPUTS, used], sheet[TARGET, used], sheet[START_WEIGHT, used])


def direct_fits(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> list[Tree]:
    """The constant comes first, so that there is a model from the first guess on."""
    x = x[:MOST_INPUTS]
    trees: list[Tree] = [UNKNOWN, *map(Variable, range(len(x)))]
    with np.errstate(all="ignore"):
        trees += _power_products(x, y, weights)
        if len(x) <= _FEW_INPUTS:
            line = total([_linear(np.full(len(x), UNKNOWN.value)), UNKNOWN])
            trees += [line, *_exponential(x, y, weights), *_ratios(x, y), *_waves(x, y), *_switch(x, y)]
    return trees


def _linear(slopes: np.ndarray) -> Tree:
    return total([call("mul", Parameter(each), Variable(at)) for at, each in enumerate(slopes.tolist())])


def slopes_of_logarithm(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weights that fall with the value allow for noise, which sways the logarithm of a small one most."""
    rows = y != 0
    sizes = np.abs(y[rows]) * weights[rows]
    weights, scales = np.minimum(sizes, np.median(sizes)), np.ptp(x, axis=1, keepdims=True)
    scales[scales == 0] = 1
    design = np.vstack([(x - x[:, :1])[:, rows] / scales, np.ones(rows.sum())])
    return np.linalg.lstsq((design * weights).T, np.log(np.abs(y[rows])) * weights)[0][:-1] / scales[:, 0]


def _power_products(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Iterator[Tree]:
    """A log-log regression, with its exponents rounded to wholes, to halves, and not at all."""
    if np.count_nonzero(y) < 3:
        return
    columns = np.flatnonzero((x != 0).all(axis=1) & (np.ptp(x, axis=1) > 0))
    fitted = slopes_of_logarithm(np.log(np.abs(x[columns])), y, weights)
    for exponents in (np.round(fitted), np.round(2 * fitted) / 2, np.where(abs(fitted) > 0.03, fitted, 0)):
        product: Tree = UNKNOWN
        for column, exponent in zip(columns.tolist(), exponents.tolist(), strict=True):
            if exponent:
                product = call("mul", product, call("pow", Variable(column), Parameter(exponent)))
        yield product


def _exponential(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Iterator[Tree]:
    if np.count_nonzero(y) >= 3:
        yield call("mul", UNKNOWN, call("exp", _linear(slopes_of_logarithm(x, y, weights))))


def _ratios(x: np.ndarray, y: np.ndarray) -> Iterator[Tree]:
    """A linear fit over one shifted input. Multiplied out, it is linear in the shift too (Levy, 1959)."""
    centred = x - x.mean(axis=1, keepdims=True)
    design = np.vstack([y, centred, np.ones(len(y))])
    sizes = np.abs(design).max(axis=1).clip(min=1e-300)
    for column, values in enumerate(centred):
        if np.isfinite(aim := values * y).all():
            pole = np.linalg.lstsq(design.T / sizes, aim)[0][0] / sizes[0] + x[column].mean()
            divisor = call("sub", Variable(column), Parameter(float(pole)))
            others: list[Tree] = [Variable(other) for other in range(len(x)) if other != column]
            terms = [call("div", call("mul", UNKNOWN, each), divisor) for each in [*others, UNKNOWN]]
            yield total([*terms, UNKNOWN])


def _waves(x: np.ndarray, y: np.ndarray) -> Iterator[Tree]:
    """For each input, the highest peak of a periodogram (Schuster, 1898), if it explains much."""
    rows = np.linspace(0, len(y) - 1, min(len(y), _PERIODOGRAM_ROWS)).astype(int)
    signal = (y[rows] - y[rows].mean()) / y[rows].std()
    for column, values in enumerate(x[:, rows]):
        periods = np.arange(1.5, min(len(np.unique(values)) / 3, _MOST_PERIODS), 0.2)
        if periods.size:
            rates, start = 2 * np.pi * periods / np.ptp(values), float(values.min())
            angles = np.outer(rates, values - start).astype(np.float32)
            sums = (np.cos(angles) @ signal + 1j * (np.sin(angles) @ signal)) / len(rows)
            best = np.abs(sums).argmax()
            if 2 * abs(sums[best]) ** 2 > 0.25:
                rising = start + (np.angle(sums[best]) - np.pi / 2) / rates[best]
                angle = call("sub", Variable(column), Parameter(float(rising)))
                wave = call("sin", call("mul", Parameter(float(rates[best])), angle))
                yield total([call("mul", UNKNOWN, wave), UNKNOWN])


def _switch(x: np.ndarray, y: np.ndarray) -> Iterator[Tree]:
    """Two linear fits on either side of the best threshold, if that halves the error of one."""
    columns = np.vstack([x, y])
    columns = np.nan_to_num(
        (columns - columns.mean(axis=1, keepdims=True)) / columns.std(axis=1, keepdims=True)
    )
    rows, least = np.vstack([np.ones(len(y)), columns]).T, 3 * (len(x) + 1)
    products = rows[:, :, None] * rows[:, None, :]
    whole = products.sum(axis=0)

    def left_over(sums: np.ndarray) -> np.ndarray:
        """The squares that a linear fit leaves, from the sums of products of its columns and the target."""
        return 1 / np.linalg.inv(sums + 1e-9 * np.eye(len(whole)))[..., -1, -1]

    best, step = left_over(whole) / 4, None
    for column, values in enumerate(x):
        order = np.argsort(values)
        gaps = least + np.flatnonzero(np.diff(values[order])[least:-least])
        if (gaps := gaps[:: 1 + len(gaps) // _CUTS]).size:
            below = products[order].cumsum(axis=0)[gaps]
            if (squares := left_over(below) + left_over(whole - below)).min() < best:
                threshold = float(values[order][gaps[squares.argmin()] :][:2].mean())
                best, step = squares.min(), call("step", call("sub", Variable(column), Parameter(threshold)))
    if step:
        terms = np.vstack([x - x.mean(axis=1, keepdims=True), np.ones(len(y))])
        design = np.vstack([terms, terms * evaluate(step, x)]).T
        sizes = np.linalg.norm(design, axis=0).clip(min=1e-300)
        effects = np.linalg.lstsq(design / sizes, y)[0]
        noise = np.std(y - design / sizes @ effects) + 1e-9 * np.std(y)
        slopes = np.where(np.abs(effects) > 3 * noise, effects / sizes, 0).reshape(2, -1)[:, :-1]
        jump = total(
            [_linear(slopes[1]), Parameter(float(effects[-1] / sizes[-1] - slopes[1] @ x.mean(axis=1)))]
        )
        yield total([_linear(slopes[0]), call("mul", step, jump), UNKNOWN])
