"""How well the data pin parameters down: their covariance, from the formula's linearisation at the fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from scipy.special import stdtrit

from srcore.fitting.blocks import Blocks
from srcore.fitting.jacobian import Directions
from srcore.fitting.residuals import FitProblem
from srcore.fitting.template import Template
from srcore.fitting.thresholds import thresholds
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss, probability
from srcore.problem.settings import Settings

_FLAT = 1e-12
"""A direction in which the fit changes by less than this, against the steepest, is rounding noise."""
_Z = 1.96
SEPARATED = (
    "The formula puts every training row on the right side, so larger constants always fit better. "
    "Its boundary may hold, but the constants' size and the probabilities are not pinned down."
)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    values: np.ndarray
    stderr: np.ndarray
    """Infinite for a parameter that others can stand in for, and NaN if no row is to spare, one fails,
    or the loss has no gradient by it."""
    root: np.ndarray
    """Parameters by directions that the data determine. The covariance is `root @ root.T`."""
    freedom: int
    """Rows, less those directions."""
    by_group: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The standard errors of each parameter that is the groups' own. In `stderr` it has NaN."""

    def factor(self, level: float = 0.95) -> float:
        """How many standard errors an interval reaches to each side."""
        return stdtrit(self.freedom, (1 + level) / 2)

    def margins(self, level: float = 0.95) -> np.ndarray:
        """Half the width of each parameter's interval."""
        return self.stderr * self.factor(level)


def uncertainty(
    template: Template, dataset: Dataset, settings: Settings, balanced: bool = False
) -> Uncertainty:
    """Of the template's parameters as they stand, on the rows that are not held out."""
    return uncertainty_at(FitProblem.of(template, dataset, settings.objective), template.values, balanced)


def uncertainty_at(problem: FitProblem, values: np.ndarray, balanced: bool = False) -> Uncertainty:
    """Weights count as inverse variances, up to a common factor that the residuals give.

    Those of `balanced` rows and of classes say what matters, not what is precise, and need a sandwich.
    """
    is_proportional = problem.objective.loss == Loss.PROPORTIONAL
    residuals, jacobian = (problem.losses if is_proportional else problem.residuals)(values)
    if problem.objective.loss == Loss.LOG:
        log_odds = residuals / problem.factors + problem.y
        jacobian = jacobian * np.sqrt(probability(log_odds) * probability(-log_odds))
    elif balanced and problem.has_corner:
        jacobian = jacobian / np.sqrt(problem.shares)
    blocks, own = Blocks.of(problem.template, problem.x), None
    names = list(compress(problem.template.names, blocks.own)) if blocks else []
    if not len(values) or not (np.isfinite(residuals).all() and np.isfinite(jacobian).all()):
        unknown = dict.fromkeys(names, np.full(blocks.count if blocks else 0, np.nan))
        return Uncertainty(values, values * np.nan, np.empty((len(values), 0)), len(residuals), unknown)
    if blocks:
        own = blocks.eliminated(jacobian[blocks.own], jacobian[~blocks.own])
        jacobian = np.zeros_like(jacobian)
        jacobian[~blocks.own] = own.left()
    scales, strengths, directions = found = Directions.of(jacobian, _FLAT)
    rank, root = len(strengths), found.root
    freedom = len(residuals) - rank - (own.rank if own else 0)
    noise = _noise(problem, residuals, freedom)
    if np.isnan(noise):
        root = root * np.nan
    elif balanced or problem.objective.loss == Loss.LOG:
        basis = jacobian.T / scales @ root
        noises = _noise_of_rows(problem, residuals, np.square(basis).sum(axis=1), rank)
        root = root @ np.transpose(np.linalg.qr(basis * noises[:, None], mode="r"))
    else:
        root = root * noise
    with np.errstate(over="ignore"):
        stderr = np.linalg.norm(root, axis=1) / scales
        stderr[np.linalg.norm(directions[rank:], axis=0) > 1e-6] = np.inf
        stderr[[number for number, _ in thresholds(problem.template) if not jacobian[number].any()]] = np.nan
        root, by_group = root / scales[:, None], {}
        if own:
            stderr[own.blocks.own] = np.nan
            # A group's own noise, and what it takes over from the shared parameters.
            parts = np.concatenate([noise * own.root, own.slopes @ root[~own.blocks.own]], axis=2)
            by_group = dict(
                zip(names, np.where(own.is_loose, np.inf, np.linalg.norm(parts, axis=2)).T, strict=True)
            )
        return Uncertainty(values, stderr, root, freedom, by_group)


def _noise(problem: FitProblem, residuals: np.ndarray, freedom: int) -> float:
    if freedom < 1 or not problem.objective.is_smooth:
        return np.nan
    if problem.has_corner:
        return _noise_about_corner(problem, residuals, len(residuals) - freedom)
    return float(np.sqrt(np.square(_influences(problem, residuals)).sum() / freedom))


def separates(log_odds: np.ndarray, observed: np.ndarray) -> bool:
    return bool((log_odds * (2 * observed - 1) > 0).all())


def _noise_of_rows(
    problem: FitProblem, residuals: np.ndarray, leverages: np.ndarray, rank: int
) -> np.ndarray:
    if problem.objective.loss == Loss.LOG:
        return problem.factors
    if problem.has_corner:
        return np.sqrt(problem.shares) * _noise_about_corner(problem, residuals / problem.shares, rank)
    # A heavy row draws the fit to itself, so its residual understates its noise.
    return _influences(problem, residuals) / np.maximum(1 - leverages, 0.01)


def _influences(problem: FitProblem, residuals: np.ndarray) -> np.ndarray:
    """The residuals. Where the loss eases off, eased, and scaled up for the curvature that so goes."""
    if not problem.objective.eases_off:
        return residuals
    trust = problem.objective.trust(residuals / problem.factors)
    curvatures = trust == 1 if problem.objective.loss == Loss.HUBER else trust * (2 * trust - 1)
    curvature = np.average(curvatures, weights=problem.shares)
    return residuals * trust / (curvature if curvature > 0 else np.nan)


def _noise_about_corner(problem: FitProblem, residuals: np.ndarray, rank: int) -> float:
    """What stands for the standard deviation in a fit of quantile q: √(q(1 - q)) / the density at 0.

    It is read from the width of the quantile's interval, without the rows that such a fit passes through.
    """
    below = problem.objective.tilts[0] / sum(problem.objective.tilts)
    spread = np.sqrt(below * (1 - below))
    free = residuals[np.argsort(np.abs(residuals))[rank:]]
    reach = min(_Z * spread / np.sqrt(len(free)), below, 1 - below)
    low, high = np.quantile(free, [below - reach, below + reach])
    return float(spread * (high - low) / (2 * reach)) if len(free) > 1 else np.nan
