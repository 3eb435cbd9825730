"""Places that the rows do not reach: just past each end of an input, and in its widest gap."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from srcore.diagnostics.factors import Factor
from srcore.expressions.tree import Tree, evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.domain import Domain, widened
from srcore.verdict.case import Grounds
from srcore.verdict.wording import place

_ROWS = 5
_WIDE_GAP = 0.15
_WILD = 2.0
"""How far a prediction may leave the target's range, in lengths of that range."""


@dataclass(frozen=True, eq=False)
class Probe:
    where: str
    """Such as "beyond the largest age"."""
    setting: str
    """Such as "age = 400"."""
    x: np.ndarray
    """The nearest rows, moved there."""


def probes(factors: Iterable[Factor], sample: Dataset, margin: float) -> list[Probe]:
    """`margin` is a share of each input's range."""
    found = []
    for factor in factors:
        values = factor.read(sample.x)
        for where, value in () if factor.levels else _places(factor, np.unique(values), margin):
            x = sample.x[:, np.argsort(np.abs(values - value), kind="stable")[np.arange(_ROWS) % len(values)]]
            factor.write(x, value)
            found.append(Probe(where, f"{factor.name} = {place(value, np.ptp(values))}", x))
    return found


def values_at(tree: Tree, places: Sequence[Probe]) -> np.ndarray:
    """Probes by rows."""
    return evaluate(tree, np.hstack([probe.x for probe in places])).reshape(len(places), _ROWS)


def is_wild(values: np.ndarray, grounds: Grounds) -> np.ndarray:
    """Where errors are shares, in decades. What falls towards zero is then never wild."""
    y = grounds.dataset.y
    low, high = y.min(), y.max()
    beyond = (values > high + _WILD * (high - low)) | (values < low - _WILD * (high - low))
    if grounds.objective.is_relative and (low > 0 or high < 0):
        least, most = (low, high) if low > 0 else (high, low)
        with np.errstate(all="ignore"):
            return beyond & ~(np.log(values / most) < np.log(most / least) / _WILD)
    return beyond


def _places(factor: Factor, seen: np.ndarray, margin: float) -> Iterator[tuple[str, float]]:
    if len(seen) < 3:
        return
    (below,), (above,) = widened(Domain(seen[None]), margin)
    if seen[0]:
        yield f"below the smallest {factor.name}", below
    if seen[-1]:
        yield f"beyond the largest {factor.name}", above
    is_logarithmic = factor.logarithmic and seen[0] > 0
    scaled = np.log(seen) if is_logarithmic else seen
    unscaled = np.exp if is_logarithmic else float
    gaps = np.diff(scaled)
    at = int(gaps.argmax())
    is_next_count = seen[at + 1] - seen[at] == 1 and not seen[at] % 1
    if gaps[at] > _WIDE_GAP * gaps.sum() and not is_next_count:
        yield f"in the gap in {factor.name}", unscaled(scaled[at] + gaps[at] / 2)
