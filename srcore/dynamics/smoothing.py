"""The measured columns without their noise, and their rates. Differences of rows would amplify the noise."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from srcore.dynamics.noise import variances
from srcore.dynamics.observations import FEWEST_POINTS, Observations, runs_of, spanned
from srcore.dynamics.splines import Splines

_DEGREE = 7
_WIDEST = 12.0
"""In knots. A spline that averages over more gets fewer of them."""
_DRAWS = 24


@dataclass(frozen=True, eq=False)
class Smooth:
    derivatives: np.ndarray
    """The values, their rates and the rates of those, each as columns by rows."""
    errors: np.ndarray
    """Of those. Infinite before a column's first value and after its last."""
    noise: np.ndarray
    """The variance of each measurement."""

    def states(self, order: int) -> np.ndarray:
        """By rows. In equations of the second order, the rates are states too."""
        return np.vstack(list(self.derivatives[:order]))


def smoothed(observations: Observations) -> Smooth:
    columns = [_column(observations.time, values, observations.pieces) for values in observations.values]
    derivatives, errors, noise = zip(*columns, strict=True)
    return Smooth(np.stack(derivatives, axis=1), np.stack(errors, axis=1), np.array(noise))


def _column(time: np.ndarray, values: np.ndarray, pieces: np.ndarray) -> tuple[np.ndarray, ...]:
    known, inside = np.isfinite(values), np.zeros(len(time), dtype=bool)
    filled = values.copy()
    for each in runs_of(pieces):
        if known[each].sum() >= FEWEST_POINTS:
            inside[each] = spanned(known[each])
        else:  # a window of a long record that missed the column
            filled[each] = np.nanmean(values)
    used = np.isfinite(filled)
    sites, seen = (time[used], pieces[used]), filled[used]

    every, ones = 1, np.ones(len(seen))
    while True:
        splines = Splines(*sites, _DEGREE, every)
        solution = splines.fit(seen - seen.mean(), ones)
        if solution.width <= _WIDEST or len(seen) < 100 * every:
            break
        every *= 5
    fitted = splines.derivatives(solution.coefficients, *sites)[0] + seen.mean()
    uneven = splines.fit(seen - seen.mean(), 1 / variances(seen, fitted))
    solution, linked = min(solution, uneven, key=lambda each: each.nats), seen
    if seen.min() > 0:
        logs = np.log(seen)
        on_logs = splines.fit((logs - logs.mean()) * np.exp(logs.mean()), ones)
        if on_logs.nats < solution.nats:
            unit = np.exp(logs.mean())
            linked = logs
            solution = on_logs._replace(
                coefficients=on_logs.coefficients / unit, variance=on_logs.variance / unit**2
            )

    def curves(splines: Splines, coefficients: np.ndarray) -> np.ndarray:
        value, rate, bend = splines.derivatives(coefficients + linked.mean(), time, pieces)
        if linked is seen:
            return np.array([value, rate, bend])
        return np.exp(value) * np.array([np.ones_like(value), rate, bend + rate**2])

    best = curves(splines, solution.coefficients)
    draws = splines.responses(solution, np.random.default_rng(0).standard_normal((len(seen), _DRAWS)))
    drawn = curves(splines, solution.coefficients[:, None] + draws)
    # Where the rows are too far apart for the motion, a spline of another degree takes another way.
    rival = Splines(*sites, _DEGREE - 2, every)
    doubts = curves(rival, rival.fit(linked - linked.mean(), solution.weights).coefficients) - best
    errors = np.sqrt(((drawn - best[..., None]) ** 2).mean(axis=-1) + maximum_filter1d(doubts**2, 3))
    noise = np.interp(np.arange(len(time)), np.flatnonzero(used), solution.variance / solution.weights)
    return best, np.where(inside, errors, np.inf), noise * (1 if linked is seen else best[0] ** 2)
