"""The compiled twin of `Objective`: each penalty, and the weights that turn each into least squares."""

import numpy as np

from srcore.kernels.compiler import inlined, kernel, summing
from srcore.kernels.interpreter.evaluation import dot, line
from srcore.kernels.interpreter.vector_maths import by_width, exp, like, log
from srcore.kernels.layout import (
    ABSOLUTE,
    CAUCHY,
    FIT_WEIGHT,
    HUBER,
    LABEL,
    LOGISTIC,
    LOSS_WEIGHT,
    PROPORTIONAL,
    RESIDUAL,
    SHEET_TYPES,
    SQUARED,
    START_WEIGHT,
    TARGET,
    Record,
    RulesType,
)
from srcore.kernels.signatures import float64, int64, void

LONGEST_STEP = 4.0
"""In log-odds. Newton's own step is without bound on a row that a formula gets badly wrong."""
LEAST_SLOPE = 0.25
"""A proportional miss levels off when it is gross, and would then ask for an endless step."""


@summing
def _total_loss(sheet: np.ndarray, rows: int, rules: Record) -> float:
    residual, weight = line(sheet, RESIDUAL), line(sheet, LOSS_WEIGHT)
    total, shape = like(weight[0], 0.0), like(weight[0], rules.loss_shape)
    if rules.loss == SQUARED:
        for row in range(rows):
            deviation = residual[row] * weight[row]
            total += deviation * deviation
    elif rules.loss == ABSOLUTE:
        for row in range(rows):
            total += (abs(residual[row]) + shape * residual[row]) * weight[row]
    elif rules.loss == HUBER:
        for row in range(rows):
            deviation = abs(residual[row])
            near = (shape if shape < deviation else deviation) * weight[row]
            total += near * ((deviation + deviation) * weight[row] - near)
    elif rules.loss == CAUCHY:
        one = like(total, 1.0)
        for row in range(rows):
            square, unit = (residual[row] / shape) * (residual[row] / shape), shape * weight[row]
            # The logarithm would round a tiny square away.
            total += unit * unit * (square if square < by_width(one, 1e-3, 1e-8) else log(one + square))
    elif rules.loss == PROPORTIONAL:
        target, label, half = line(sheet, TARGET), line(sheet, LABEL), like(total, 0.5)
        for row in range(rows):
            predicted = target[row] - residual[row]
            share = (label[row] - predicted) / (shape + half * (abs(label[row]) + abs(predicted)))
            total += (share * weight[row]) * (share * weight[row])
    elif rules.loss == LOGISTIC:
        target, label = line(sheet, TARGET), line(sheet, LABEL)
        one, half = like(total, 1.0), like(total, 0.5)
        for row in range(rows):
            odds = target[row] - residual[row]
            total += weight[row] * (
                half * abs(odds) + (half - label[row]) * odds + log(one + exp(-abs(odds)))
            )
    return np.float64(total)


@inlined
def is_rooted(rules: Record) -> bool:
    """Whether the error is the root of a sum over the rows, rather than the sum."""
    return rules.loss != ABSOLUTE and rules.loss != LOGISTIC


@kernel(*(float64(sheet, int64, RulesType) for sheet in SHEET_TYPES))
def loss(sheet: np.ndarray, rows: int, rules: Record) -> float:
    """The error of the sheet's residuals; infinite if one is undefined."""
    total = _total_loss(sheet, rows, rules)
    return (np.sqrt(total) if is_rooted(rules) else total) if total < np.inf else np.inf


@inlined
def unweigh(sheet: np.ndarray, rules: Record) -> None:
    """Back to plain least squares, which for classes is Newton's step from even odds."""
    weight, start = line(sheet, FIT_WEIGHT), line(sheet, START_WEIGHT)
    target, label = line(sheet, TARGET), line(sheet, LABEL)
    for row in range(sheet.shape[1]):
        weight[row] = start[row]
    if rules.loss == LOGISTIC:
        for row in range(sheet.shape[1]):
            target[row] = 4 * label[row] - 2
    elif rules.loss == PROPORTIONAL:
        for row in range(sheet.shape[1]):
            target[row] = label[row]


@kernel(*(void(sheet, RulesType) for sheet in SHEET_TYPES))
def reweigh(sheet: np.ndarray, rules: Record) -> None:
    """From the residuals, set up the least-squares problem whose solution lowers the loss."""
    rows, weight = sheet.shape[1], line(sheet, FIT_WEIGHT)
    residual, loss_weight = line(sheet, RESIDUAL), line(sheet, LOSS_WEIGHT)
    one, shape = like(weight[0], 1.0), like(weight[0], rules.loss_shape)
    if rules.loss == ABSOLUTE:
        least = like(one, 0.01 * loss(sheet, rows, rules) / rows + 1e-20)
        for row in range(rows):
            side = one + shape if residual[row] > 0 else one - shape
            weight[row] = loss_weight[row] * np.sqrt(side / (abs(residual[row] * loss_weight[row]) + least))
    elif rules.loss == HUBER:
        for row in range(rows):
            weight[row] = loss_weight[row] * np.sqrt(shape / max(abs(residual[row]), shape))
    elif rules.loss == CAUCHY:
        for row in range(rows):
            weight[row] = loss_weight[row] / np.sqrt(one + (residual[row] / shape) * (residual[row] / shape))
    elif rules.loss == PROPORTIONAL:
        target, label, half = line(sheet, TARGET), line(sheet, LABEL), like(one, 0.5)
        for row in range(rows):
            predicted = target[row] - residual[row]
            miss, scale = label[row] - predicted, shape + half * (abs(label[row]) + abs(predicted))
            slope = max(one + (half if predicted > 0 else -half) * miss / scale, like(one, LEAST_SLOPE))
            weight[row], target[row] = loss_weight[row] * slope / scale, predicted + miss / slope
    elif rules.loss == LOGISTIC:
        target, label, least = line(sheet, TARGET), line(sheet, LABEL), like(one, 1 / LONGEST_STEP)
        for row in range(rows):
            odds = target[row] - residual[row]
            likely = one / (one + exp(-odds))
            curvature = max(likely * (one - likely), least * abs(label[row] - likely))
            weight[row] = np.sqrt(loss_weight[row] * curvature)
            target[row] = odds + (label[row] - likely) / curvature
    largest = like(one, 0.0)
    for row in range(rows):
        largest = max(largest, weight[row])
    for row in range(rows):
        weight[row] /= largest
    length = like(one, np.sqrt(dot(weight, weight, rows)))
    for row in range(rows):
        weight[row] /= length
