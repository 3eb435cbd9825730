"""The subexpressions of one or two operations that the models keep using. Every run has one vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from weakref import WeakKeyDictionary

from srcore.expressions.skeletons import (
    INPUT,
    PRODUCT,
    SUM,
    Part,
    Skeleton,
    product_of,
    skeleton,
    sum_of,
    tree_of,
)
from srcore.expressions.tree import Tree
from srcore.library.models import Library, Pooled, runs_of, votes
from srcore.problem.rows import predictions

HIGHEST_ORDER = 2
_MOST_FOR_TRIPLES = 12
"""Among more terms or factors than this, as in a boosted sum, any three would be found by chance."""
_HELD: WeakKeyDictionary[Library, dict[str, frozenset[Skeleton]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Metavariable:
    tree: Tree
    order: int
    is_sum: bool
    share: float
    runs: int
    """How many runs have a model that holds it."""


class Census:
    """A ratio and its reciprocal count as one, and are shown the way round that is commoner."""

    def __init__(self, library: Library, models: Sequence[Pooled]) -> None:
        self._dataset, self._models = library.dataset, models
        self._votes = votes(models)
        self._holders: dict[Skeleton, list[int]] = {}
        held = _HELD.setdefault(library, {})
        for position, model in enumerate(models):
            if model.id not in held:
                held[model.id] = modules(skeleton(model.tree))
            for module in held[model.id]:
                self._holders.setdefault(module, []).append(position)

    def commonest(self) -> Iterator[Metavariable]:
        """Only those that could be inputs: they have a value on every row, and it varies."""
        weights = self._votes.tolist()
        shares: dict[Skeleton, float] = {}
        for module in self._holders:
            if (pair := min(module, _reciprocal(module))) not in shares:
                shares[pair] = round(sum(weights[at] for at in self._holding(module)), 12)
        for pair in sorted(shares, key=lambda module: (-shares[module], module.order, module)):
            ways = sorted({pair, _reciprocal(pair)})
            for way in sorted(ways, key=lambda way: -self._votes[self._holders.get(way, [])].sum()):
                values = predictions(tree := tree_of(way), self._dataset)
                if values.min() < values.max():
                    yield self._counted(way, tree)
                    break

    def of(self, tree: Tree) -> Metavariable | None:
        """None for a formula of a kind that is not counted."""
        module = skeleton(tree)
        if module is None or not 1 <= module.order <= HIGHEST_ORDER:
            return None
        return self._counted(_upright(module), tree)

    def _holding(self, module: Skeleton) -> list[int]:
        return sorted({*self._holders.get(module, ()), *self._holders.get(_reciprocal(module), ())})

    def _counted(self, module: Skeleton, tree: Tree) -> Metavariable:
        holding = self._holding(module)
        share, runs = float(self._votes[holding].sum()), runs_of([self._models[at] for at in holding])
        return Metavariable(tree, module.order, module.kind == SUM, round(share, 12), len(runs))


@lru_cache(maxsize=20_000)
def modules(whole: Skeleton | None) -> frozenset[Skeleton]:
    """All that it holds, also as some of the factors of a product or some of the terms of a sum."""
    if whole is None or whole.kind == INPUT:
        return frozenset()
    found = [_upright(whole)]
    if whole.kind == SUM:
        found += [sum_of(terms)[0] for terms in _few(whole.parts)]
    elif whole.kind == PRODUCT:
        raised = [((factor, power),) for factor, power in whole.parts if abs(power) > 1]
        for factors in (*raised, *_few(whole.parts)):
            plain = [(factor, 1 if power > 0 else -1) for factor, power in factors]
            found += [_upright(product_of(factors)), _upright(product_of(plain))]
    # 1/b counts only where it stands alone. Every ratio would hold it, and it would outrank them all.
    # 1/exp(b) would only repeat exp(b).
    found = [
        each for each in found if not _is_inverse(each) or (each == whole and each.parts[0][0].kind != "exp")
    ]
    small = frozenset(each for each in found if 1 <= each.order <= HIGHEST_ORDER)
    return small.union(*(modules(part) for part, _ in whole.parts))


def _few(parts: Sequence[Part]) -> Iterator[tuple[Part, ...]]:
    """The pairs and triples that could be of a low enough order."""
    inputs = [part for part in parts if part[0].order == 0]
    yield from combinations(inputs, 2)
    yield from product(inputs, [part for part in parts if part[0].order == 1])
    if len(inputs) <= _MOST_FOR_TRIPLES:
        yield from combinations(inputs, 3)


def _is_inverse(module: Skeleton) -> bool:
    return module.kind == PRODUCT and [power for _, power in module.parts] == [-1]


def _upright(module: Skeleton) -> Skeleton:
    """`1/(a*b)` holds `a*b`."""
    if module.kind == PRODUCT and not _is_inverse(module) and all(power < 0 for _, power in module.parts):
        return product_of((factor, -power) for factor, power in module.parts)
    return module


def _reciprocal(module: Skeleton) -> Skeleton:
    """Of a ratio. Anything else is returned as it is."""
    if module.kind == PRODUCT and len({power > 0 for _, power in module.parts}) == 2:
        return product_of((factor, -power) for factor, power in module.parts)
    return module
