"""The rows that a system is fitted to, with how far each is believed."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from srcore.dynamics.drivers import Drivers
from srcore.dynamics.equations import Names
from srcore.dynamics.noise import most_noise, variances
from srcore.dynamics.observations import Observations
from srcore.dynamics.smoothing import Smooth

PRECISION = 1e-6
"""No state is believed more closely than this share of its spread, so that no term is fitted to rounding."""
_GAP = 10.0
"""A step that is so many times longer than those around it is not integrated across."""


@dataclass(frozen=True, eq=False)
class Track:
    """Arrays are rows by states, or steps by states. A step leads from one row to the next."""

    names: Names
    rows: Observations
    drivers: Drivers
    smooth: Smooth
    path: np.ndarray
    """The best estimate of the states so far."""
    noise: np.ndarray
    """The variance of each measurement, up to a factor for each column."""
    _driving: dict[bytes, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, names: Names, rows: Observations, drivers: Drivers, smooth: Smooth) -> Self:
        return cls(names, rows, drivers, smooth, smooth.states(names.order).T, smooth.noise.T)

    def along(self, path: np.ndarray) -> Self:
        """With the noise told from what a better path leaves."""
        noise = [variances(*pair) for pair in zip(self.rows.values, path.T, strict=False)]
        return replace(self, path=path, noise=np.transpose(noise))

    def time_to_change(self, path: np.ndarray) -> float:
        """How long the states on a path take to move by their spread. A cycle lasts about six times that."""
        speeds = np.diff(path, axis=0)[self.linked] / self.steps[self.linked, None] / self.spreads
        return float(1 / (np.sqrt(np.mean(speeds**2)) or 1))

    @cached_property
    def observed(self) -> np.ndarray:
        """NaN where a state was not measured."""
        observed = np.full(self.path.shape, np.nan)
        observed[:, : len(self.rows.values)] = self.rows.values.T
        return observed

    @cached_property
    def known(self) -> np.ndarray:
        return np.isfinite(self.observed)

    @cached_property
    def linked(self) -> np.ndarray:
        steps = np.diff(self.rows.time)
        around = np.pad(steps, 2, mode="reflect")
        usual = np.max([around[:-4], around[1:-3], around[3:-1], around[4:]], axis=0)
        return (np.diff(self.rows.pieces) == 0) & (steps <= _GAP * usual)

    @cached_property
    def steps(self) -> np.ndarray:
        """0 across a break."""
        return np.diff(self.rows.time) * self.linked

    @cached_property
    def spreads(self) -> np.ndarray:
        sizes = np.abs(self.path).max(axis=0)
        return np.maximum(self.path.std(axis=0), PRECISION * np.where(sizes > 0, sizes, 1))

    @cached_property
    def positive(self) -> np.ndarray:
        return np.asarray(self.known.any(axis=0) & ~(self.observed <= 0).any(axis=0))

    @cached_property
    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        """How the variances of measurements and of disturbances in a step vary, around 1."""
        measured = self.noise.shape[1]
        noise = np.zeros(self.path.shape)
        noise[:, :measured] = self.noise + np.finfo(float).tiny
        noise[:, :measured] /= noise[:, :measured].mean(axis=0)
        # A quantity that cannot be negative is disturbed less when it is small.
        drift = np.where(self.positive, np.minimum(noise[1:], noise[:-1]), 1.0)
        drift[:, : len(self.names.velocities)] = 0
        return noise, drift * (self.steps / self.steps.mean())[:, None]

    @cached_property
    def most_noise(self) -> np.ndarray:
        rows, most = self.rows, np.zeros(self.path.shape[1])
        for at, (values, profile) in enumerate(zip(rows.values, self.profiles[0].T, strict=False)):
            most[at] = most_noise(rows.time, values, rows.pieces, profile)
        return most

    @cached_property
    def inputs(self) -> np.ndarray:
        """The states on the path and the drivers, by rows."""
        return np.vstack([self.path.T, self.rows.driving])

    def driving(self, shares: np.ndarray) -> np.ndarray:
        """Shares of a step, by drivers, by steps."""
        if (key := shares.tobytes()) not in self._driving:
            self._driving[key] = self.drivers.during(
                self.rows.series[:-1], self.rows.time[:-1], self.steps, shares
            )
        return self._driving[key]
