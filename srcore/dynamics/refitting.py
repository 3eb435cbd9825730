"""A system's parameters, fitted on the trajectory by multiple shooting (Bock, 1981).

The states at every row are unknowns too. So a poor start, or chaos, cannot lead the fit astray.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from srcore.dynamics.likelihood import Levels, Likelihood
from srcore.dynamics.shooting import Shooter
from srcore.dynamics.track import PRECISION, Track
from srcore.expressions.tree import Tree

DISTURBED = 4.0
"""In nats, the evidence needed that the equations leave something out."""
_SETTLED = 0.1
_SETBACKS = 3
_STRAYING = 0.4
"""A simulation that misses by more than this share of a spread has lost the rows, and would bend the fit."""


@dataclass(frozen=True, eq=False)
class Fit:
    shooter: Shooter
    values: np.ndarray
    likelihood: Likelihood

    @cached_property
    def trees(self) -> tuple[Tree, ...]:
        return self.shooter.trees(self.values)

    @property
    def path(self) -> np.ndarray:
        return self.likelihood.path

    @cached_property
    def precision(self) -> float:
        """In nats, to state the parameters as closely as the rows tell them (Occam's factor)."""
        relative = self.likelihood.jacobian * self.values
        return float(np.log1p(np.linalg.svdvals(relative) ** 2).sum()) / 2 if relative.size else 0.0

    @cached_property
    def undisturbed(self) -> float:
        """The rows' length in nats if the equations leave nothing out."""
        levels = self.likelihood.levels
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            calm = self.likelihood.under(Levels(levels.noise, 0 * levels.disturbance))
            # Only a small step of the parameters gains what the linearised system promises.
            return calm.nats - min(calm.gain, DISTURBED)
        return math.inf

    @property
    def is_disturbed(self) -> bool:
        return self.likelihood.nats + DISTURBED < self.undisturbed

    @property
    def nats(self) -> float:
        return min(self.likelihood.nats + DISTURBED, self.undisturbed) + self.precision


def refit(
    trees: Sequence[Tree],
    track: Track,
    start: Fit | None = None,
    *,
    calming: float | None = None,
    iterations: int = 12,
    to_beat: float = math.inf,
) -> Fit | None:
    """From the path and noise of a similar system, if there is one. None if this one cannot be followed.

    It gives up early if its length in nats has no prospect of falling below `to_beat`.
    With `calming`, the disturbances are held at that share of the start's.
    """
    shooter = Shooter(trees, track, max(start.shooter.substeps // 2, 1) if start else 1)
    path, levels = (start.path, start.likelihood.levels) if start else (track.path, _first_levels(track))
    if calming is not None:
        levels = Levels(levels.noise, calming * levels.disturbance)
    values, share = shooter.values, 1.0
    best: Fit | None = None
    kept: Fit | None = None
    for iteration in range(iterations):
        fit = _linearised(shooter, values, path, levels, best is None, calming is not None)
        progress = best.likelihood.least - fit.likelihood.least if best and fit else math.inf
        # A first path belongs to another system, and may flatter this one.
        if fit and (progress > -1 or (iteration == 1 and fit.likelihood.gain < 1)):
            best, share = fit, min(2 * share, 1)
            # Steps follow what is promised, but only what was reached is returned.
            kept = (
                kept
                if kept and kept.likelihood.nats + DISTURBED < fit.likelihood.nats and iteration > 1
                else fit
            )
            prospect = fit.likelihood.gain + abs(progress)
            if prospect < _SETTLED or fit.likelihood.least + fit.precision - 5 * prospect > to_beat:
                break
        elif best is None or (share := share / 3) < 3.0**-_SETBACKS:
            break
        assert best
        values = np.clip(best.values + share * best.likelihood.step, *shooter.bounds)
        path = best.path + share * (best.likelihood.better_path - best.path)
        path = np.where(track.positive, np.maximum(path, best.path / 10), path)
        levels = _next_levels(best.likelihood, calming is not None) if share == 1 else best.likelihood.levels
    return kept


def settled(fit: Fit, iterations: int = 25) -> Fit:
    """Without disturbances, so that the path is a simulation, if the rows can be followed that way."""
    track, calm = fit.shooter.track, fit
    if fit.is_disturbed:
        # Steps of a path that must close all at once can throw the fit far off.
        calm = refit(fit.trees, track, fit, calming=0.01, iterations=4) or fit
    calm = refit(calm.trees, track, calm, calming=0.0, iterations=iterations) or fit
    misses = np.nanmean((track.observed - calm.path)[:, : len(fit.trees)] ** 2, axis=0)
    strays = (misses > (_STRAYING * track.spreads[: len(misses)]) ** 2).any()
    return fit if calm.likelihood.gain > 1 or (fit.is_disturbed and strays) else calm


def _first_levels(track: Track) -> Levels:
    noise = np.zeros(len(track.spreads))
    noise[: track.noise.shape[1]] = track.noise.mean(axis=0)
    changes = np.diff(track.path, axis=0)[track.linked]
    least = (PRECISION * track.spreads) ** 2
    return Levels(noise + least, np.mean(changes**2, axis=0) / 100 + least)


def _next_levels(likelihood: Likelihood, holds: bool) -> Levels:
    """What is more than noise must count as disturbance, or the path would leave the rows."""
    noise, disturbance = likelihood.better_levels
    if holds:
        return Levels(noise, likelihood.levels.disturbance)
    return Levels(np.minimum(noise, likelihood.track.most_noise), disturbance)


def _linearised(
    shooter: Shooter, values: np.ndarray, path: np.ndarray, levels: Levels, first: bool, holds: bool
) -> Fit | None:
    track = shooter.track
    typical = np.sqrt(levels.noise * track.profiles[0][1:] + levels.disturbance * track.profiles[1]) / 10
    if velocities := len(track.names.velocities):
        typical[:, velocities:] += typical[:, :velocities] / track.steps.mean()
    shots = shooter.shoot(path, values, typical + 10 * PRECISION * track.spreads)
    if shots is None:
        return None
    try:
        with np.errstate(all="ignore"):
            likelihood = Likelihood(track, path, shots, levels, np.ones(len(values), dtype=bool))
            low, high = shooter.bounds
            stuck = np.where(likelihood.step < 0, values <= low, values >= high)
            if stuck.any():
                likelihood = Likelihood(track, path, shots, levels, ~stuck)
            for _ in range(2 if first else 1):
                better = _next_levels(likelihood, holds)
                likelihood = likelihood.under(better)
    except np.linalg.LinAlgError:
        return None
    return Fit(shooter, values, likelihood) if math.isfinite(likelihood.nats) else None
