"""Which other equations are worth a fit on the trajectory, by regressions that need no integration."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from srcore.dynamics.refitting import Fit
from srcore.dynamics.smoothing import Smooth
from srcore.dynamics.subsets import best_subsets
from srcore.dynamics.terms import Sum, length, length_in, put_together, shape_of, taken_apart
from srcore.dynamics.track import Track
from srcore.expressions.tree import Parameter, Tree, evaluate, nodes
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template

_KEPT = 12
_LEAST_LEFT = 1e-3
"""The regressions are approximate, so none promises to leave less than this share of the squared misses."""


class Proposal(NamedTuple):
    change: float
    """In nats, by estimate."""
    tree: Tree


def rate_weights(smooth: Smooth, order: int, column: int) -> np.ndarray:
    """How much each row's smoothed rate counts. 0 where a state is not known."""
    errors, rates = smooth.errors[order, column], smooth.derivatives[order, column]
    usable = np.isfinite(smooth.errors[0]).all(axis=0)
    usual = max(np.median(errors[usable]), 1e-4 * np.abs(rates[usable]).mean(), 1e-150)
    return np.where(usable, 1 / (1 + (errors / usual) ** 2), 0)


def from_rates(track: Track, column: int, pool: Sequence[Tree]) -> list[Tree]:
    """Sparse regression on the smoothed rates (Brunton, Proctor and Kutz, 2016), best first."""
    smooth, order, inputs = track.smooth, track.names.order, len(track.inputs)
    roots = np.sqrt(rate_weights(smooth, order, column))
    terms, values = _usable(pool, track.inputs)
    target = smooth.derivatives[order, column] * roots
    # The smoothing has made neighbouring rows alike, so few of them count.
    doubt = np.sum((np.nan_to_num(smooth.errors[order, column], posinf=0) * roots) ** 2) + 1e-300
    rows = min(len(target), 30)
    prices = np.array([length(term, inputs) for term in terms])
    subsets = best_subsets(
        (values * roots).T, target, prices, lambda left: rows / 2 * np.log(np.abs(left) + doubt)
    )
    return [put_together({terms[at]: w for at, w in zip(*each[1:], strict=True)}) for each in subsets[:_KEPT]]


def all_of(track: Track, column: int, pool: Sequence[Tree]) -> Tree:
    """Every term at once, fitted to the smoothed rates."""
    roots = np.sqrt(rate_weights(track.smooth, track.names.order, column))
    terms, values = _usable(pool, track.inputs)
    sizes = np.abs(values).max(axis=1).clip(min=1e-300)
    target = track.smooth.derivatives[track.names.order, column]
    weights = np.linalg.lstsq((values * roots).T / sizes, target * roots, rcond=1e-6)[0] / sizes
    return put_together(dict(zip(terms, weights.tolist(), strict=True)))


class Neighbourhood:
    """Of a fitted system. A term's effect on each step is its integral along the path: the weak form."""

    def __init__(self, fit: Fit, belief: float) -> None:
        """The rows' evidence counts `belief` times."""
        self._fit, self._belief, self._track = fit, belief, fit.shooter.track
        self._x = np.vstack([fit.path.T, self._track.rows.driving])
        self._sums = [taken_apart(tree) for tree in fit.trees]
        self._a_parameter = max(belief * fit.precision / max(len(fit.values), 1) / 2, 1.0)

    def sums(self, equation: int, pool: Sequence[Tree]) -> Iterator[Proposal]:
        """The equation as another sum of terms."""
        own = self._sums[equation]
        terms, values = _usable([*own, *pool], self._x)
        columns, target, now = self._regression(equation, values)
        prices = np.array([self._price(term, equation) for term in terms])
        paid = sum(self._price(term, equation) for term in own)
        misfit = self._misfit(now)
        around = [at for at, term in enumerate(terms) if term in own]
        subsets = best_subsets(columns, target, prices, misfit, around)
        smaller = [each for each in subsets[_KEPT:] if set(each.columns) < set(around)]
        for nats, chosen, weights in subsets[:_KEPT] + smaller:
            found: Sum = {terms[at]: float(weight) for at, weight in zip(chosen, weights, strict=True)}
            yield Proposal(nats - paid, put_together(found))

    def formulas(self, equation: int, trees: Sequence[Tree]) -> Iterator[Proposal]:
        """The equation as each of these, whose parameters may all move a little."""
        templates = [Template.of(tree, len(self._x)) for tree in trees]
        parts = [np.vstack(values_and_jacobian(each, self._x, each.values)) for each in templates]
        usable = [(tree, part) for tree, part in zip(trees, parts, strict=True) if np.isfinite(part).all()]
        if not usable:
            return
        columns, target, now = self._regression(equation, np.vstack([part for _, part in usable]))
        paid = sum(self._price(term, equation) for term in self._sums[equation])
        blocks = np.split(columns, np.cumsum([len(part) for _, part in usable])[:-1], axis=1)
        for (tree, _), block in zip(usable, blocks, strict=True):
            aim, slopes = target - block[:, 0], block[:, 1:]
            slopes = slopes / np.linalg.norm(slopes, axis=0).clip(min=1e-300)
            left = aim - slopes @ np.linalg.lstsq(slopes, aim)[0]
            price = sum(self._price(term, equation) for term in taken_apart(tree))
            yield Proposal(float(self._misfit(now)(left @ left)) + price - paid, tree)

    def _regression(self, equation: int, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Columns for the values, the target, and the squares that the present equation leaves of it."""
        fit, track = self._fit, self._track
        likelihood, state = fit.likelihood, len(track.names.velocities) + equation
        values = np.vstack([evaluate(fit.trees[equation], self._x), values]).T
        effects = likelihood.by_state[:, :, state, None] * values[:-1, None]
        effects[:, state] += values[1:]
        columns = likelihood.whitened(effects * (track.steps / 2)[:, None, None])
        columns = np.column_stack([likelihood.misses, columns])
        others = np.linalg.qr(likelihood.jacobian[:, fit.shooter.owners != equation])[0]
        columns -= others @ (others.T @ columns)
        return columns[:, 2:], columns[:, 0] + columns[:, 1], float(columns[:, 0] @ columns[:, 0])

    def _misfit(self, now: float) -> Callable[[np.ndarray], np.ndarray]:
        """From the squares left to a change in nats, given that the noise levels will follow."""
        rows = self._track.known.sum() / len(self._sums)
        return lambda left: self._belief * rows / 2 * np.log(np.maximum(1 + (left - now) / rows, _LEAST_LEFT))

    def _price(self, term: Tree, equation: int) -> float:
        is_shared = any(
            shape_of(term) == shape_of(other)
            for at, terms in enumerate(self._sums)
            for other in terms
            if at != equation
        )
        parameters = 1 + sum(isinstance(node, Parameter) for node in nodes(term))
        state = len(self._track.names.velocities) + equation
        return length_in(term, state, len(self._x), is_shared) + parameters * self._a_parameter


def _usable(pool: Sequence[Tree], x: np.ndarray) -> tuple[list[Tree], np.ndarray]:
    """The terms that have a value on every row, each once, and those values."""
    values = {term: evaluate(term, x) for term in pool}
    terms = [term for term, each in values.items() if np.abs(each).max() < 1e100]
    return terms, np.array([values[term] for term in terms])
