"""The flow of a system with its drivers held still: arrows over a plane of states, and its fixed points."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.optimize import root

from srcore.dynamics.equations import function_of
from srcore.expressions.tree import Tree, evaluate

_ARROWS, _CURVE = 21, 200
_SEEDS = 24
_MARGIN = 0.15
_FLAT = 1e-6
"""An eigenvalue under this share of the usual speed counts as 0."""


class Stability(StrEnum):
    STABLE = "stable"
    UNSTABLE = "unstable"
    SADDLE = "saddle"
    NEUTRAL = "neutral"


@dataclass(frozen=True)
class FixedPoint:
    states: tuple[float, ...]
    stability: Stability
    eigenvalues: tuple[complex, ...]
    period: float | None
    """Of the slowest-dying oscillation around it, if there is one."""

    @property
    def kind(self) -> str:
        if self.stability is Stability.NEUTRAL:
            return "centre" if self.period else "neutral point"
        if self.stability is Stability.SADDLE:
            return "saddle"
        return f"{self.stability} {'spiral' if self.period else 'point'}"


@dataclass(frozen=True, eq=False)
class Portrait:
    axes: tuple[int, ...]
    """Two states, or the only one."""
    points: np.ndarray
    """Those states by points of a grid."""
    rates: np.ndarray
    """Their rates there, with the other states at their medians. NaN where there is none."""


def portrait(rates: Sequence[Tree], path: np.ndarray, driving: np.ndarray, axes: Sequence[int]) -> Portrait:
    """Around a path, which is states by times."""
    low, high = _box(path, _MARGIN)
    lines = [np.linspace(low[at], high[at], _ARROWS if len(axes) > 1 else _CURVE) for at in axes]
    points = np.array([each.ravel() for each in np.meshgrid(*lines)])
    x = np.repeat(np.r_[np.nanmedian(path, axis=1), driving][:, None], points.shape[1], axis=1)
    x[list(axes)] = points
    return Portrait(tuple(axes), points, np.array([evaluate(rates[at], x) for at in axes]))


def fixed_points(rates: Sequence[Tree], path: np.ndarray, driving: np.ndarray) -> list[FixedPoint]:
    """Those within a path's range of it. Of a line of them, one is given."""
    functions, (low, high) = list(map(function_of, rates)), _box(path, 1.0)
    width, seeds = high - low, np.random.default_rng(0).random((_SEEDS, len(rates)))
    seen = path[:, np.isfinite(path).all(axis=0)]
    on_path = np.vstack([seen, np.repeat(driving[:, None], seen.shape[1], axis=1)])
    speed = np.nanmax(np.abs([evaluate(tree, on_path) for tree in rates]) / width[:, None], initial=1e-300)

    def flow(place: np.ndarray) -> np.ndarray:
        inputs = [*(low + width * place), *driving]
        return np.array([function(inputs) for function in functions]) / width / speed

    found: list[tuple[np.ndarray, FixedPoint]] = []
    has_line = False
    with np.errstate(all="ignore"):
        for seed in ((seen[:, -1] - low) / width, (-low / width).clip(0, 1), *seeds):
            place = root(flow, seed, options={"maxfev": 40 * len(seed), "xtol": 1e-12}).x
            is_new = all(np.abs(place - other).max() > 1e-3 for other, _ in found)
            if not (is_new and np.abs(flow(place)).max() < 1e-9 and np.abs(place - 0.5).max() <= 0.5):
                continue
            nudges = 1e-6 * np.eye(len(place))
            jacobian = np.transpose([(flow(place + each) - flow(place - each)) / 2e-6 for each in nudges])
            if not np.isfinite(jacobian).all():
                continue
            eigenvalues = np.linalg.eigvals(jacobian)
            is_on_line = bool(np.abs(eigenvalues).min() < _FLAT)
            if not (is_on_line and has_line):
                states = low + width * place
                found.append(
                    (place, _classified(np.where(abs(states) > 1e-9 * width, states, 0), eigenvalues, speed))
                )
            has_line |= is_on_line
    return sorted((point for _, point in found), key=lambda point: point.states)


def _classified(states: np.ndarray, eigenvalues: np.ndarray, speed: float) -> FixedPoint:
    grows, decays = eigenvalues.real > _FLAT, eigenvalues.real < -_FLAT
    if grows.any():
        stability = Stability.SADDLE if decays.any() else Stability.UNSTABLE
    else:
        stability = Stability.STABLE if decays.all() else Stability.NEUTRAL
    turning = max(eigenvalues[eigenvalues.imag > _FLAT], key=np.real, default=None)
    period = None if turning is None else float(2 * np.pi / turning.imag / speed)
    return FixedPoint(tuple(states.tolist()), stability, tuple(map(complex, eigenvalues * speed)), period)


def _box(path: np.ndarray, margin: float) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.nanmin(path, axis=1), np.nanmax(path, axis=1)
    room = margin * np.where(high > low, high - low, np.abs(high) + 1)
    return low - room, high + room
