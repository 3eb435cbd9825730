"""One step of boosting: choose a term, find a direction for all the weights, and search along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from srcore.boosting.gradients import Descent, descent, negative_gradient
from srcore.boosting.sums import Sum, Term
from srcore.boosting.tameness import is_tame, probes
from srcore.expressions.tree import Tree, evaluate, size
from srcore.problem.dataset import Dataset
from srcore.problem.objective import Objective
from srcore.problem.rows import effective_rows

T = TypeVar("T")
RIDGE = 0.5
"""How many rows' worth of noise a search can fit with one node."""
WEAKEST = 0.5
"""The ridge never holds a part that stands alone to less than this share of its best weight."""
NODE_PRICE = 0.3
"""What a node of a new term must gain, in rows' worth of noise."""
JUDGING_ROWS = 4000
MOST_CELLS = 4_000_000
"""The newest parts whose values fit in so many cells are refitted. Older ones keep their weights."""
LONGEST_STEP = 4.0


@dataclass(frozen=True, eq=False)
class _Column:
    """A part's values on all rows, less their mean and divided by their deviation on the training rows."""

    values: np.ndarray
    mean: float
    deviation: float
    size: int


class Stepper:
    """A sum with its predictions: log-odds for classes, and logarithms if those are searched on."""

    def __init__(
        self, start: Sum, dataset: Dataset, objective: Objective, random: np.random.Generator
    ) -> None:
        self.sum, self._objective, self._all_x = start, objective.smooth, dataset.x
        self._train = train = np.flatnonzero(~dataset.held_out)
        self.x = np.ascontiguousarray(dataset.x[:, train])
        self._y = objective.linked(dataset.y[train])
        shares = dataset.weights[train] / dataset.weights[train].max()
        self._weights = shares * effective_rows(shares) / shares.sum()
        self._judging = random.permutation(len(train))[:JUDGING_ROWS]
        self._probes = probes(self.x, random)
        self._room = MOST_CELLS // len(dataset.y)
        self._columns = [self._column(part.shape) for part in _last(start.parts, self._room)]
        self.predicted = evaluate(start.tree(), dataset.x)

    def descent(self) -> Descent:
        return descent(self.predicted[self._train], self._y, self._weights, self._objective)

    def ranked(self, terms: Sequence[Term], descent: Descent) -> list[tuple[int, Term]]:
        """By what each would add to the sum so far, less the parts that are wild or there already."""
        rows, x = self._judging, self.x[:, self._judging]
        known = {part.shape for part in self.sum.parts}
        shapes = dict.fromkeys(part.shape for term in terms for part in term if part.shape not in known)
        values = {shape: evaluate(shape, x) for shape in shapes}
        values = {shape: each for shape, each in values.items() if is_tame(shape, x, each, self._probes)}
        if not values:
            return []
        places, fresh = {shape: at for at, shape in enumerate(values)}, np.array(list(values.values()))
        deviations = fresh.std(axis=1)
        fresh = (fresh - fresh.mean(axis=1, keepdims=True)) / deviations[:, None]
        design, amplitudes, ridge = self._system(descent)
        design = np.vstack([design[:, rows], fresh])
        weights = descent.weights[rows] * len(self._y) / len(rows)
        gram, moments = _normal_equations(design, descent.target[rows], weights, amplitudes, ridge)
        # What refitting the old weights could do anyway is no credit to a new term.
        old = len(ridge)
        through = np.linalg.solve(gram[:old, :old], gram[:old, old:]).T
        gram, moments = gram[old:, old:] - through @ gram[:old, old:], moments[old:] - through @ moments[:old]
        moments, merits = moments / descent.unit, []
        for number, term in enumerate(terms):
            if parts := tuple({part.shape: part for part in term if part.shape in places}.values()):
                at, sizes = (
                    [places[part.shape] for part in parts],
                    np.array([size(p.shape) + 3 for p in parts]),
                )
                own = self._ridge(deviations[at] * [part.weight for part in parts], sizes, descent)
                gain = moments[at] @ np.linalg.solve(gram[np.ix_(at, at)] + np.diag(own), moments[at])
                merits.append((gain - NODE_PRICE * descent.noise * sizes.sum(), number, parts))
        return [
            (number, parts) for merit, number, parts in sorted(merits, key=lambda each: -each[0]) if merit > 0
        ]

    def step(self, term: Term, descent: Descent, rate: float, exact: bool = False) -> bool:
        """Add a term, which may be empty. False, with nothing changed, if it fails on a training row.

        A term that leaves nothing unexplained is `exact`, and is not held back.
        """
        columns = [self._column(part.shape) for part in term]
        if not all(np.isfinite(column.values[self._train]).all() for column in columns):
            return False
        self._columns = _last(self._columns, self._room - len(columns)) + columns
        self.sum = Sum(self.sum.offset, self.sum.terms + (term,) * bool(term))
        design, amplitudes, ridge = self._system(descent)
        amplitudes[len(amplitudes) - len(term) :] = 0
        if exact:
            rate, ridge = 1.0, np.minimum(ridge, 1e-14 * descent.weights.sum())
        direction = np.linalg.solve(
            *_normal_equations(design, descent.target, descent.weights, amplitudes, ridge)
        )
        # Only the sign of the slope matters, so one factor of each product is in the descent's unit.
        scaled = direction / descent.unit
        pull, stiffness = scaled @ (ridge * amplitudes), scaled @ (ridge * direction)
        changes = rate * self._line_search(direction @ design, descent.unit, pull, stiffness) * direction
        self._move(changes, len(term))
        return True

    def _column(self, shape: Tree) -> _Column:
        values = evaluate(shape, self._all_x)
        mean, deviation = float(values[self._train].mean()), float(values[self._train].std()) or 1.0
        return _Column((values - mean) / deviation, mean, deviation, size(shape) + 3)

    def _system(self, descent: Descent) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns that are refitted, their present coefficients and their ridge. The offset is first."""
        design = np.array([np.ones(len(self._y)), *(column.values[self._train] for column in self._columns)])
        parts = _last(self.sum.parts, len(self._columns))
        amplitudes = np.array([p.weight * c.deviation for p, c in zip(parts, self._columns, strict=True)])
        ridge = self._ridge(amplitudes, np.array([column.size for column in self._columns]), descent)
        return design, np.append(0.0, amplitudes), np.append(0.0, ridge)

    def _ridge(self, amplitudes: np.ndarray, sizes: np.ndarray, descent: Descent) -> np.ndarray:
        """Next to none for a part far above the noise, and much for one that luck could explain."""
        whole = descent.weights.sum()
        with np.errstate(all="ignore"):
            ridge = RIDGE * sizes * descent.noise / (amplitudes / descent.unit) ** 2
        return np.fmin(ridge, whole * (1 / WEAKEST - 1)).clip(min=1e-12 * whole)

    def _line_search(self, movement: np.ndarray, unit: float, pull: float, stiffness: float) -> float:
        """The step at which the loss, with the ridge, stops falling. Every loss here is convex."""
        predicted, weighted = self.predicted[self._train], self._weights * (movement / unit)
        low, high = 0.0, LONGEST_STEP
        for _ in range(16):
            middle = (low + high) / 2
            slope = pull + middle * stiffness
            slope -= weighted @ negative_gradient(predicted + middle * movement, self._y, self._objective)
            low, high = (middle, high) if slope < 0 else (low, middle)
        return 1.0 if low <= 1 <= high else low

    def _move(self, changes: np.ndarray, new_parts: int) -> None:
        offset, weights = self.sum.offset + float(changes[0]), [part.weight for part in self.sum.parts]
        weights[len(weights) - new_parts :] = [0.0] * new_parts
        self.predicted = self.predicted + changes[0]
        first = len(weights) - len(self._columns)
        for at, (column, change) in enumerate(zip(self._columns, changes[1:].tolist(), strict=True), first):
            self.predicted += change * column.values
            weights[at] += change / column.deviation
            offset -= change / column.deviation * column.mean
        self.sum = self.sum.reweighted(offset, weights)


def _normal_equations(
    design: np.ndarray, target: np.ndarray, weights: np.ndarray, amplitudes: np.ndarray, ridge: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For changes to the coefficients. The ridge is on the first of them, and draws each one to zero."""
    roots = np.sqrt(weights)
    weighted, first = design * roots, np.arange(len(ridge))
    gram, moments = weighted @ weighted.T, weighted @ (roots * target)
    gram[first, first] += ridge
    moments[first] -= ridge * amplitudes
    return gram, moments


def _last(items: list[T], count: int) -> list[T]:
    return items[-count:] if count > 0 else []
