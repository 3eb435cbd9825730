"""One step of boosting: choose a term, find a direction for all the weights, and search along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from srcore.boosting.gradients import Descent, descent, negative_gradient
from srcore.boosting.sums import Sum, Term
from srcore.boosting.tameness import Tameness
from srcore.expressions.operators import Family
from srcore.expressions.tree import Call, Tree, evaluate, nodes, size
from srcore.kernels.constraints import HANDICAP_AMONG
from srcore.problem.dataset import Dataset
from srcore.problem.domain import surroundings
from srcore.problem.objective import Objective
from srcore.problem.rows import telling_rows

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
    probed: np.ndarray
    """Likewise around the rows."""
    mean: float
    deviation: float
    size: int


class Offer(NamedTuple):
    merit: float
    number: int
    """Of the formula that it is taken from."""
    term: Term
    is_wild: bool


class Stepper:
    """A sum with its predictions: log-odds for classes, and logarithms if those are searched on."""

    def __init__(
        self, start: Sum, dataset: Dataset, objective: Objective, random: np.random.Generator
    ) -> None:
        self.sum, self._objective, self._dataset = start, objective.smooth, dataset
        self._train = train = np.flatnonzero(~dataset.held_out)
        self.x = np.ascontiguousarray(dataset.x[:, train])
        self._y = objective.linked(dataset.y[train])
        shares = dataset.weights[train] / dataset.weights[train].max()
        self._weights = shares * telling_rows(dataset, train) / shares.sum()
        self._judging = random.permutation(len(train))[:JUDGING_ROWS]
        self._around, self._tameness = surroundings(dataset, objective.classifies), Tameness(dataset)
        self._room = MOST_CELLS // len(dataset.y)
        self._columns = [self._column(part.shape) for part in _last(start.parts, self._room)]
        self.predicted = evaluate(start.tree(), dataset.x)
        self._probed = evaluate(start.tree(), self._around.points)

    def descent(self) -> Descent:
        return descent(self.predicted[self._train], self._y, self._weights, self._objective)

    def ranked(self, terms: Sequence[Term], descent: Descent) -> list[Offer]:
        """By what each would add to the sum so far, less the parts that are there already.

        Each is offered without its waves and wild parts, and with them under a handicap on what it leaves.
        """
        rows, x = self._judging, self.x[:, self._judging]
        known = {part.shape for part in self.sum.parts}
        shapes = dict.fromkeys(part.shape for term in terms for part in term if part.shape not in known)
        values = {shape: each for shape in shapes if _varies(each := evaluate(shape, x))}
        if not values:
            return []
        handicaps = {shape: self._handicap(shape, each) for shape, each in values.items()}
        places, fresh = {shape: at for at, shape in enumerate(values)}, np.array(list(values.values()))
        deviations = fresh.std(axis=1)
        fresh = (fresh - fresh.mean(axis=1, keepdims=True)) / deviations[:, None]
        design, amplitudes, ridge = self._system(descent)
        design = np.vstack([design[:, rows], fresh])
        weights = descent.weights[rows] * len(self._y) / len(rows)
        gram, moments = _normal_equations(design, descent.target[rows], weights, amplitudes, ridge)
        # What refitting the old weights could do anyway is no credit to a new term.
        old, moments = len(ridge), moments / descent.unit
        through = np.linalg.solve(gram[:old, :old], np.c_[gram[:old, old:], moments[:old]]).T
        through, refitted = through[:-1], through[-1] @ moments[:old]
        gram, moments = gram[old:, old:] - through @ gram[:old, old:], moments[old:] - through @ moments[:old]
        unexplained = ((np.sqrt(weights) * descent.target[rows] / descent.unit) ** 2).sum() - refitted

        def offer(number: int, parts: Term) -> Offer:
            at, sizes = (
                [places[part.shape] for part in parts],
                np.array([size(part.shape) + 3 for part in parts]),
            )
            own = self._ridge(deviations[at] * [part.weight for part in parts], sizes, descent)
            merit = moments[at] @ np.linalg.solve(gram[np.ix_(at, at)] + np.diag(own), moments[at])
            merit -= NODE_PRICE * descent.noise * sizes.sum()
            handicap = max(handicaps[part.shape] for part in parts)
            merit -= (handicap**2 - 1) * max(unexplained - merit, 0)
            return Offer(merit, number, parts, handicap == HANDICAP_AMONG)

        offers = []
        for number, term in enumerate(terms):
            new = {part.shape: part for part in term if part.shape in places}
            for most in sorted({handicaps[shape] for shape in new}):
                offers.append(offer(number, tuple(new[shape] for shape in new if handicaps[shape] <= most)))
        return sorted((each for each in offers if each.merit > 0), key=lambda each: -each.merit)

    def step(
        self, term: Term, descent: Descent, rate: float, exact: bool = False, wild: bool = False
    ) -> bool:
        """Add a term, which may be empty. False, with nothing changed, if the sum would not be safe with it.

        A term that leaves nothing unexplained is `exact`, and is not held back. One that the data show
        may be `wild` around the rows.
        """
        columns = [self._column(part.shape) for part in term]
        if not all(np.isfinite(column.values[self._train]).all() for column in columns):
            return False
        before = self.sum, self._columns, self.predicted, self._probed
        was_tame = self._is_tame()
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
        if wild or exact or not was_tame or self._is_tame():
            return True
        self.sum, self._columns, self.predicted, self._probed = before
        return False

    def _is_tame(self) -> bool:
        """Tame parts can still add up to a wild sum, where they no longer cancel."""
        probed, (low, high) = self._objective.unlinked(self._probed), self._around.limits
        return bool(((low <= probed) & (probed <= high)).all())

    def _handicap(self, shape: Tree, values: np.ndarray) -> float:
        if not self._tameness.holds(shape, values):
            return HANDICAP_AMONG
        operators = (node.operator for node in nodes(shape) if isinstance(node, Call))
        return max((each.handicap for each in operators if each.family == Family.PERIODIC), default=1.0)

    def _column(self, shape: Tree) -> _Column:
        values, probed = evaluate(shape, self._dataset.x), evaluate(shape, self._around.points)
        mean, deviation = float(values[self._train].mean()), float(values[self._train].std()) or 1.0
        return _Column(
            (values - mean) / deviation, (probed - mean) / deviation, mean, deviation, size(shape) + 3
        )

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
        """The step at which the loss, with the ridge, stops falling."""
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
        self.predicted, self._probed = self.predicted + changes[0], self._probed + changes[0]
        first = len(weights) - len(self._columns)
        for at, (column, change) in enumerate(zip(self._columns, changes[1:].tolist(), strict=True), first):
            self.predicted += change * column.values
            with np.errstate(invalid="ignore"):
                self._probed += change * column.probed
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


def _varies(values: np.ndarray) -> bool:
    """By more than rounding, and within a range whose squares are numbers."""
    low, high = float(values.min()), float(values.max())
    return 1e-9 * max(abs(low), abs(high), 1e-140) < high - low < 1e140


def _last(items: list[T], count: int) -> list[T]:
    return items[-count:] if count > 0 else []
