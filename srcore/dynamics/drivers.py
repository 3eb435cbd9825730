"""The known inputs at any time, between the rows too."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.interpolate import PchipInterpolator, PPoly

from srcore.dynamics.observations import Observations, runs_of

_KNOTS = 3000


class Drivers:
    """One that mostly stays put, as a set point does, holds each value until the next row. Others curve."""

    def __init__(self, observations: Observations, clock: int | None = None) -> None:
        """`clock` is the place of the time itself, if it is among them."""
        self._observations, self._clock = observations, clock
        self._series = runs_of(observations.series)
        self.count = len(observations.driving)
        self.held = (np.diff(observations.driving) == 0).mean(axis=1) > 0.5
        self._curve, self._calm = cache(self._curve_of), cache(self._calm_of)

    def at(self, series: int, time: np.ndarray | float) -> np.ndarray:
        """Drivers by times. Beyond the rows, each keeps its last value."""
        curve = self._curve(series)
        values = curve(np.clip(time, curve.x[0], curve.x[-1])).T
        if self._clock is not None:
            values[self._clock] = time
        return values

    def function(
        self, series: int, used: Collection[int], fixed: Mapping[int, float]
    ) -> Callable[[float], list[float]]:
        """As `at`, for the `used` ones alone. An integrator asks so often that this avoids NumPy."""
        values: list[float] = [np.float64(fixed.get(at, 0.0)) for at in range(self.count)]
        curves = {
            at: self._curve(series) if self.held[at] else self._calm(series)
            for at in used
            if at not in fixed and at != self._clock
        }
        moving = [(at, curve.x.tolist(), curve.c[:, :, at].T) for at, curve in curves.items()]

        def at_time(time: float) -> list[float]:
            now = values.copy()
            for at, times, pieces in moving:
                within = min(max(time, times[0]), times[-1])
                row = min(bisect_right(times, within), len(times) - 1) - 1
                step = float(within - times[row])
                a, b, c, d = pieces[row].tolist()
                now[at] = np.float64(((a * step + b) * step + c) * step + d)
            if self._clock is not None:
                now[self._clock] = np.float64(time)
            return now

        return at_time

    def during(
        self, series: np.ndarray, starts: np.ndarray, steps: np.ndarray, shares: np.ndarray
    ) -> np.ndarray:
        """Shares of a step, by drivers, by steps. One that jumps within a step acts there by its mean."""
        values = np.empty((len(shares), self.count, len(starts)))
        for each in runs_of(series) if self.count else ():
            curve, start, step = self._curve(int(series[each.start])), starts[each], steps[each]
            values[..., each] = curve(start + shares[:, None] * step).mT
            if self.held.any():
                area = curve.antiderivative()
                means = (area(start + step) - area(start)).T / np.where(step > 0, step, 1)
                values[:, self.held, each] = np.where(step > 0, means, values[0, :, each])[self.held]
        return values

    def jumps(self, series: int, used: list[int]) -> np.ndarray:
        """The times at which a held one of these changes."""
        rows = self._series[series]
        changes = np.diff(self._observations.driving[[at for at in used if self.held[at]], rows]).any(axis=0)
        return self._observations.time[rows][1:][changes]

    def knots(self, series: int, used: list[int]) -> np.ndarray:
        """The times at which the curve of one of these bends anew, in a simulation."""
        curves = any(not self.held[at] and at != self._clock for at in used)
        return np.asarray(self._calm(series).x) if curves else np.zeros(0)

    def _calm_of(self, series: int) -> PPoly:
        """Through local means, if the series is long: an integrator would follow all of the noise."""
        rows = self._observations.rows(self._series[series])
        stride = replace(rows, values=np.vstack([rows.values, rows.driving[~self.held]])).stride(_KNOTS)
        if stride == 1:
            return self._curve(series)
        columns, count = np.vstack([rows.time, rows.driving]), len(rows.time)
        edges = np.r_[0, np.arange(1, count - 1, stride), count - 1]
        means = np.add.reduceat(columns, edges, axis=1) / np.diff(edges, append=count)
        return PchipInterpolator(means[0], means[1:].T)

    def _curve_of(self, series: int) -> PPoly:
        rows = self._series[series]
        curve = PchipInterpolator(self._observations.time[rows], self._observations.driving[:, rows].T)
        curve.c[:-1, :, self.held] = 0
        return curve
