"""How likely the rows are under a system that is linearised along a path.

Measurements hold noise, and the states may also be disturbed in each step by what the equations leave out.
The miss of a step is then correlated only with its neighbours', so the covariance of all is a band matrix.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from srcore.dynamics.shooting import Shots
from srcore.dynamics.track import PRECISION, Track

_VAGUE = 300.0
"""A state that was not measured counts as measured on the path, with so many times the usual variance."""
_PROBES = 6
_DORMANT = 0.03
"""A source of noise keeps so many degrees of freedom, from which it can grow again in a step or two."""
_RIDGE = 1e-9


class Levels(NamedTuple):
    """A variance for each state."""

    noise: np.ndarray
    disturbance: np.ndarray


class Likelihood:
    """Raises `LinAlgError` if the numbers are out of range."""

    def __init__(
        self, track: Track, path: np.ndarray, shots: Shots, levels: Levels, free: np.ndarray
    ) -> None:
        """Only the `free` parameters may move."""
        self.track, self.path, self.shots, self.levels, self._free = track, path, shots, levels, free
        noise, disturbance = (level * each for level, each in zip(levels, track.profiles, strict=True))
        self._noise, self._disturbance = noise * track.known, disturbance
        self.variances = noise + (PRECISION * track.spreads) ** 2
        vague = _VAGUE * (self.variances + levels.disturbance)
        if velocities := len(track.names.velocities):
            vague[:, velocities:] += vague[:, :velocities] / track.steps.mean() ** 2
        self.variances = np.where(track.known, self.variances, vague)
        self._linked = track.linked[:, None]
        self.by_state = shots.by_state * self._linked[..., None]
        self._factor = self._factorised()

        self._offsets = np.where(track.known, track.observed - path, 0)
        carried = (self.by_state @ self._offsets[:-1, :, None])[..., 0]
        misses = (self._offsets[1:] + path[1:] - shots.ends - carried) * self._linked
        both = self.whitened(np.concatenate([misses[..., None], shots.by_parameter * free], axis=2))
        self.misses, self.jacobian = both[:, 0], both[:, 1:]
        sizes = np.linalg.norm(self.jacobian, axis=0)
        sizes[sizes == 0] = 1
        left, strengths, right = np.linalg.svd(self.jacobian / sizes, full_matrices=False)
        self._basis = left[:, strengths > _RIDGE]
        self._root = right[strengths > _RIDGE].T / strengths[strengths > _RIDGE] / sizes[:, None]
        explained = self._basis.T @ self.misses
        self.step = self._root @ explained
        """Gauss and Newton's, for the parameters."""
        self.gain = float(explained @ explained) / 2
        """In nats, what that step promises."""
        self.residuals = self.misses - self._basis @ explained
        volume = np.log(self._factor[0]).sum() - np.log(vague[~track.known]).sum() / 2
        self.nats = float(self.misses @ self.misses / 2 + volume)
        self.least = self.nats - self.gain

    def whitened(self, columns: np.ndarray) -> np.ndarray:
        """From steps by states by columns, to independent rows with a variance of 1."""
        flat = columns.reshape(self._factor.shape[1], -1)
        return lapack.dtbtrs(self._factor, flat, uplo="L")[0]

    def under(self, levels: Levels) -> "Likelihood":
        return Likelihood(self.track, self.path, self.shots, levels, self._free)

    @property
    def standard_errors(self) -> np.ndarray:
        return np.linalg.norm(self._root, axis=1)

    @cached_property
    def better_path(self) -> np.ndarray:
        """The likeliest states, once the parameters have taken their step."""
        return self.path + self._offsets - self.variances * self._pulls[1][..., 0]

    @cached_property
    def better_levels(self) -> Levels:
        """MacKay's (1992) update. Hutchinson's random probes give the degrees of freedom of each source."""
        levels = []
        for level, variances, pulls in zip(
            self.levels, (self._noise, self._disturbance), self._pulls[::-1], strict=True
        ):
            squares = np.einsum("ks,ksp->sp", variances, pulls**2)
            freedom = squares[:, 1:].mean(axis=1)
            growth = np.maximum(squares[:, 0], _DORMANT) / np.where(freedom > 0, freedom, np.inf)
            levels.append(level * growth)
        return Levels(*levels)

    @cached_property
    def _pulls(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the residuals and then the probes: on each step's disturbance, and on each row's noise."""
        probes = _probes(len(self.misses))
        columns = np.column_stack([self.residuals, probes - self._basis @ (self._basis.T @ probes)])
        on_steps = lapack.dtbtrs(self._factor, columns, uplo="L", trans="T")[0]
        on_steps = on_steps.reshape(*self.shots.ends.shape, -1) * self._linked[..., None]
        on_rows = np.zeros((len(self.path), *on_steps.shape[1:]))
        on_rows[1:] = on_steps
        on_rows[:-1] -= self.by_state.mT @ on_steps
        return on_steps, on_rows

    def _factorised(self) -> np.ndarray:
        (steps, states), by_state = self.shots.ends.shape, self.by_state
        carried, own = by_state * self.variances[:-1, None], np.arange(states)
        blocks = np.zeros((steps, 3 * states, states))
        blocks[:, :states] = carried @ by_state.mT
        # The method's estimate of its error is that of the order below its own, and so too large.
        added = self.variances[1:] + self._disturbance + (self.shots.errors / 10) ** 2
        blocks[:, own, own] += np.where(self._linked, added, 1)
        blocks[:, own, own] *= 1 + 1e-14
        blocks[:-1, states : 2 * states] = -carried[1:] * self._linked[:-1, None]
        bands = blocks[:, np.arange(2 * states) + own[:, None], own[:, None]].reshape(steps * states, -1)
        factor, failed = lapack.dpbtrf(bands.T, lower=1)
        if failed or not np.isfinite(factor[0]).all():
            raise np.linalg.LinAlgError
        return factor


@cache
def _probes(rows: int) -> np.ndarray:
    return np.random.default_rng(0).choice([-1.0, 1.0], (rows, _PROBES))
