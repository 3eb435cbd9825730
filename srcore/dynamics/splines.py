"""A penalised spline through one column, as smooth as its restricted likelihood says (Wahba, 1985)."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.linalg import lapack
from scipy.ndimage import gaussian_filter1d

from srcore.dynamics.noise import most_noise
from srcore.dynamics.observations import runs_of

_PENALISED = 3
"""The derivative that is kept small."""
_WIDTHS = np.geomspace(0.02, 40, 18)
"""Of the window that the spline averages over, in knots. A wider one would drown in rounding errors."""
_EVIDENCE = 4.0
"""In nats, for a smoothness that varies along the series."""


class Solution(NamedTuple):
    nats: float
    width: float
    coefficients: np.ndarray
    factor: np.ndarray
    weights: np.ndarray
    variance: float
    """Of a row whose weight is 1."""


class Splines:
    """One for each piece of a record, all equally smooth."""

    def __init__(self, time: np.ndarray, pieces: np.ndarray, degree: int, every: int = 1) -> None:
        """There is a knot at `every` so many rows."""
        self._time, self._pieces = time, pieces
        self._bases, designs, differences, spans = [], [], [], []
        for each in runs_of(pieces):
            times = time[each]
            count = max(len(times) // every, min(len(times), degree + 1))
            sites = times[np.linspace(0, len(times) - 1, count).round().astype(int)]
            own = min(degree, count - 1)
            # With no knots near the ends, a spline through exact rows is as accurate there as within.
            inner = sites[(own + 1) // 2 :][: count - own - 1]
            knots = np.r_[[times[0]] * (own + 1), inner, [times[-1]] * (own + 1)]
            self._bases.append((knots, own))
            designs.append(BSpline.design_matrix(times, knots, own))
            difference, span = _derivative(knots, own)
            differences.append(difference)
            spans.append(span)
        self._design, self._difference = (sparse.block_diag(each, "csr") for each in (designs, differences))
        self._spans, self._bands = np.hstack(spans), degree + 1
        self._step = float(np.median(self._spans))

    def fit(self, values: np.ndarray, weights: np.ndarray) -> Solution:
        """It then eases the penalty where the curve bends most, so that a spike does not roughen the rest."""
        weights = weights / np.exp(np.log(weights).mean())
        most = most_noise(self._time, values, self._pieces, 1 / weights)
        best = even = self._best(values, weights, np.ones_like(self._spans), most)
        for _ in range(2):
            bending = gaussian_filter1d((self._difference @ best.coefficients) ** 2, max(3 * even.width, 4))
            if not bending.any():
                break
            best = self._best(values, weights, 1 / (bending / bending.mean() + 1e-4), most)
        return best if best.nats + _EVIDENCE < even.nats else even

    def responses(self, solution: Solution, noise: np.ndarray) -> np.ndarray:
        """The coefficients that each column of standard normal `noise` would give, at the fitted level."""
        sums = self._design.T @ (noise * np.sqrt(solution.weights * solution.variance)[:, None])
        return lapack.dpbtrs(solution.factor, sums, lower=1)[0]

    def derivatives(self, coefficients: np.ndarray, time: np.ndarray, pieces: np.ndarray) -> np.ndarray:
        """The value and two derivatives, by rows. Outside a piece's own rows, they are those of its end."""
        parts, first = [], 0
        for (knots, degree), each in zip(self._bases, runs_of(pieces), strict=True):
            count = len(knots) - degree - 1
            spline = BSpline.construct_fast(knots, coefficients[first : first + count], degree)
            parts.append([spline(time[each].clip(knots[0], knots[-1]), order) for order in range(3)])
            first += count
        return np.concatenate(parts, axis=1)

    def _best(self, values: np.ndarray, weights: np.ndarray, stiffness: np.ndarray, most: float) -> Solution:
        design, difference = self._design, self._difference
        (rows, count), penalised = design.shape, len(stiffness)
        stiffness = stiffness * self._spans / self._step
        stiffness *= self._step ** (2 * _PENALISED) * rows / count / np.exp(np.log(stiffness).mean())
        fitting, bending = self._banded(design, weights), self._banded(difference, stiffness)
        sums, freedom = design.T @ (weights * values), rows - count + penalised
        rounding = 1e-26 * weights @ values**2 + np.finfo(float).tiny

        def solved(width: float) -> Solution:
            strength = width ** (2 * _PENALISED)
            factor, failed = lapack.dpbtrf(fitting + strength * bending, lower=1)
            coefficients = lapack.dpbtrs(factor, sums, lower=1)[0]
            if failed:
                return Solution(math.inf, width, coefficients, factor, weights, math.inf)
            squares = weights @ (values - design @ coefficients) ** 2 + rounding
            squares += strength * stiffness @ (difference @ coefficients) ** 2
            nats = freedom * math.log(squares) - np.log(strength * stiffness).sum()
            return Solution(
                nats / 2 + np.log(factor[0]).sum(), width, coefficients, factor, weights, squares / freedom
            )

        return min(map(solved, _WIDTHS), key=lambda each: (max(each.variance, most), each.nats))

    def _banded(self, matrix: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
        square = (matrix.T @ sparse.diags_array(weights) @ matrix).tocsr()
        bands = np.zeros((self._bands, square.shape[0]))
        for offset, band in enumerate(bands[: square.shape[0]]):
            band[: len(band) - offset] = square.diagonal(offset)
        return bands


def _derivative(knots: np.ndarray, degree: int) -> tuple[sparse.csr_array, np.ndarray]:
    """What makes the penalised derivative's coefficients of a spline's, and the time that each stands for."""
    matrix = sparse.eye_array(len(knots) - degree - 1, format="csr")
    for order in range(1, _PENALISED + 1):
        own = degree - order + 1
        spans = (knots[order + own : len(knots) - order] - knots[order : len(knots) - order - own]) / own
        matrix = sparse.diags_array(1 / spans) @ (matrix[1:] - matrix[:-1])
    return matrix, spans
