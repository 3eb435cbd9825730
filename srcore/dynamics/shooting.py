"""Integrating a system from every row to the next. All steps, and all nudges, advance in one array."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.integrate import RK45

from srcore.dynamics.equations import function_of
from srcore.dynamics.track import Track
from srcore.expressions.tree import Tree
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template

_NUDGE = 1e-7
_MOST_SUBSTEPS = 32
"""A system that needs more between two rows is too stiff for them, or blows up."""
_TABLEAU = [*(RK45.A[stage, :stage] for stage in range(RK45.n_stages)), RK45.B]
_SHARES = np.r_[RK45.C, 1.0]


class Shots(NamedTuple):
    """Where each step ends. Arrays are steps by states, and then by what is varied."""

    ends: np.ndarray
    by_state: np.ndarray
    by_parameter: np.ndarray
    errors: np.ndarray
    """Of the integration."""


class Shooter:
    def __init__(self, trees: Sequence[Tree], track: Track, substeps: int = 1) -> None:
        self.track, self.substeps = track, substeps
        self.templates = [Template.of(tree, len(track.inputs)) for tree in trees]
        self._functions = [function_of(tree) for tree in track.names.rates([t.tree for t in self.templates])]
        self.owners = np.repeat(np.arange(len(trees)), [len(each.parameters) for each in self.templates])
        """The equation of each parameter."""
        self.values = np.hstack([template.values for template in self.templates])
        self.bounds = np.hstack([template.bounds for template in self.templates])
        self._nudges = _NUDGE * np.hstack([_sizes(template, track) for template in self.templates])
        self.work = 0
        """How often all steps were evaluated."""

    def trees(self, values: np.ndarray) -> tuple[Tree, ...]:
        return tuple(each.filled(values[self.owners == at]) for at, each in enumerate(self.templates))

    def shoot(self, path: np.ndarray, values: np.ndarray, tolerance: np.ndarray) -> Shots | None:
        """None if the system has no value somewhere, or cannot be followed."""
        while True:
            with np.errstate(all="ignore"):
                shots = self._shots(path, values)
                excess = np.max(np.abs(shots.errors) / tolerance)
            is_finite = all(np.isfinite(each).all() for each in shots)
            if is_finite and excess <= 1:
                return shots
            if self.substeps == _MOST_SUBSTEPS:
                return (
                    shots if is_finite and (np.abs(shots.errors) < self.track.spreads / 100).all() else None
                )
            if not np.isfinite(self._first_rates).all():
                return None
            factor = min(1.2 * excess**0.25, 4) if is_finite else 4
            self.substeps = min(math.ceil(self.substeps * factor), _MOST_SUBSTEPS)

    def _shots(self, path: np.ndarray, values: np.ndarray) -> Shots:
        """By Dormand and Prince's method. The first copy of a step is as it is, and the others are nudged."""
        track, states = self.track, path.shape[1]
        copies, steps = 1 + states + len(values), len(path) - 1
        nudges = _NUDGE * np.maximum(np.abs(path[:-1].T), track.spreads[:, None] / 100)
        x = np.repeat(path[:-1].T[:, None], copies, axis=1)
        x[np.arange(states), 1 + np.arange(states)] += nudges
        parameters = np.tile(values[:, None, None], (1, copies, steps))
        parameters[np.arange(len(values)), 1 + states + np.arange(len(values))] += self._nudges[:, None]
        own: list[list[np.ndarray]] = [[]] * len(track.names.velocities)
        own += [list(parameters[self.owners == at]) for at in range(len(self.templates))]
        driving = track.driving(((np.arange(self.substeps)[:, None] + _SHARES) / self.substeps).ravel())
        step = track.steps / self.substeps
        moves, errors = np.empty((len(_TABLEAU), *x.shape)), np.zeros((states, steps))
        flat = moves.reshape(len(moves), -1)
        for substep in range(self.substeps):
            for stage, weights in enumerate(_TABLEAU):
                if substep and not stage:
                    moves[0] = moves[-1]
                    continue
                point = x + (weights @ flat[:stage]).reshape(x.shape) if stage else x
                inputs = [*point, *driving[substep * len(_TABLEAU) + stage]]
                for out, function, numbers in zip(moves[stage], self._functions, own, strict=True):
                    np.multiply(function(inputs + numbers), step, out=out)
                if not stage:
                    self._first_rates = moves[0, :, 0].copy()
            x = point
            errors += np.abs(RK45.E @ moves[:, :, 0].swapaxes(0, 1))
        self.work += self.substeps
        changes = (x[:, 1:] - x[:, :1]).transpose(2, 0, 1)
        by_state, by_parameter = (
            changes[..., :states] / nudges.T[:, None],
            changes[..., states:] / self._nudges,
        )
        return Shots(x[:, 0].T, by_state, by_parameter, errors.T)


def _sizes(template: Template, track: Track) -> np.ndarray:
    """Of the parameters. A weight near 0 counts as large enough to matter, or its nudge would be lost."""
    rates, jacobian = values_and_jacobian(template, track.inputs, template.values)
    sizes, linear = np.abs(template.values), template.linear()
    with np.errstate(all="ignore"):
        sizes[linear] += np.abs(rates).max() / np.abs(jacobian[linear]).max(axis=1, initial=0)
    return np.where(np.isfinite(sizes) & (sizes > 0), sizes, 1.0)
