"""A direct fit for laws: take out the inputs that are mere factors, and fit what is left as a short sum."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from srcore.expressions.algebra import chained
from srcore.expressions.tree import Literal, Tree, Variable, call, evaluate
from srcore.problem.rows import some_rows
from srcore.search.pairing import POSSIBLE, SURE, Pair, pairs_in
from srcore.search.polynomials import ONE, Pool, best_polynomial
from srcore.search.training import TrainingProblem

_MOST_INPUTS, _MOST_QUANTITIES, _ROWS = 16, 5, 64
_MOST_GUIDES, _MOST_FITS = 16, 6
_DISCOUNTS = (0.45, 0.75)
"""Of a term for each degree, in a first try and a second."""
_NUDGE, _STEADY = 1e-4, 0.05
"""An input is a factor if, on most rows, its elasticity is this near to a whole or half number."""
_ANGLES = (1.0, 4 * np.pi)
"""The ranges within which a quantity may be an angle in radians."""


class Factoring:
    """A rough model soon shows which inputs are factors, long before the search finds the rest."""

    def __init__(self, problem: TrainingProblem) -> None:
        self._problem, self._x = problem, problem.x[:_MOST_INPUTS, some_rows(len(problem.y), _ROWS)]
        self._tries, self._guides = Counter[tuple[Tree, ...]](), 0

    @cached_property
    def _pairs(self) -> list[Pair]:
        return pairs_in(self._problem)

    def fits(self, guide: Tree) -> Iterator[Tree]:
        """Those that no earlier guide led to. Only the first few guides are heeded."""
        problem, self._guides = self._problem, self._guides + 1
        is_spent = self._guides > _MOST_GUIDES or self._tries.total() >= _MOST_FITS
        if is_spent or len(problem.x) > _MOST_INPUTS or problem.settings.classifies:
            return
        exponents = exponents_in(guide, self._x)
        powers = [call("pow", Variable(at), Literal(power)) for at, power in exponents.items() if power]
        scale = chained("mul", [ONE, *powers])
        for quantities in dict.fromkeys(self._quantities(set(exponents), each) for each in (SURE, POSSIBLE)):
            tries = self._tries[scale, *quantities]
            if 0 < len(quantities) <= _MOST_QUANTITIES and tries < len(_DISCOUNTS):
                self._tries[scale, *quantities] += 1
                pool = self._pool(quantities, scale, _DISCOUNTS[tries])
                if fit := best_polynomial(problem, problem.observed, pool):
                    yield fit.tree

    def _quantities(self, spent: set[int], discord: float) -> tuple[Tree, ...]:
        """The inputs that are not spent, with each pair among them as one."""
        pairs = [
            each for each in self._pairs if each.discord < discord and not spent & {each.first, each.second}
        ]
        spent = spent.union(*((each.first, each.second) for each in pairs))
        return *(each.tree for each in pairs), *(
            Variable(at) for at in range(len(self._x)) if at not in spent
        )

    def _pool(self, quantities: Sequence[Tree], scale: Tree, discount: float) -> Pool:
        """Products of two small powers, alone or with the sine or cosine of an angle."""
        values = {each: evaluate(each, self._x) for each in quantities}
        powers = [
            (call("pow", each, Literal(float(power))), abs(power) + (power < 0))
            for power in (1, -1, 2, -2)
            for each in quantities
            if power > 0 or values[each].min() * values[each].max() > 0
        ]
        waves = [
            (call(name, each), 1)
            for each in quantities
            for name in ("cos", "sin")
            if name in self._problem.settings.operators and _ANGLES[0] <= np.ptp(values[each]) <= _ANGLES[1]
        ]
        factors, degrees = zip((ONE, 0), *powers, *waves, strict=True)
        # Two powers of one quantity would repeat another term.
        bases = [ONE, *(power.operands[0] for power, _ in powers)]
        products = [(0, 0), *((a, b) for a, b in combinations(range(len(bases)), 2) if bases[a] != bases[b])]
        terms = np.array(
            [(*two, wave) for wave in (0, *range(1 + len(powers), len(factors))) for two in products]
        )
        return Pool(factors, terms, discount ** np.array(degrees)[terms].sum(axis=1), scale)


def exponents_in(tree: Tree, x: np.ndarray) -> dict[int, float]:
    """Of the inputs that only multiply a formula by a power of themselves. An unused one has 0."""
    exponents, values = {}, evaluate(tree, x)
    for column, nudge in enumerate(1 + _NUDGE * np.eye(len(x))):
        with np.errstate(all="ignore"):
            elasticities = np.log(evaluate(tree, x * nudge[:, None]) / values) / np.log1p(_NUDGE)
            power = np.round(2 * np.median(elasticities)) / 2
            if np.mean(np.abs(elasticities - power) < _STEADY * bool(power) + 1e-9) > 0.8:
                exponents[column] = float(power)
    return exponents
