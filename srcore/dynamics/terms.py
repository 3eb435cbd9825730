"""Rates as weighted sums of terms: taking one apart, what a term costs, and the terms worth trying."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np

from srcore.dynamics.track import Track
from srcore.expressions.algebra import ONE, ZERO, factors, gathered, product
from srcore.expressions.operators import Family
from srcore.expressions.parsing import parse
from srcore.expressions.prices import price
from srcore.expressions.tree import (
    Call,
    Constant,
    Literal,
    Parameter,
    Tree,
    Variable,
    call,
    columns_used,
    evaluate,
    nodes,
    rebuilt,
    substituted,
    total,
)
from srcore.problem.lengths import form_length

Sum = dict[Tree, float]
"""The weight of each term."""
_MOST_MONOMIALS = 60
_FEW_INPUTS = 4
# In nats.
_A_WEIGHT, _A_DEGREE, _UNUSUAL = 2.2, 1.3, 2.0
_OWN, _SHARED, _DRAINS = 0.7, 2.5, 2.0
_READING = 0.007
_OF_AMOUNTS = ("sqrt(u)", "u*log(u)", "log(u)")
_WITH_A_SCALE = ("u/(u + k)", "u**2/(u**2 + k**2)", "exp(-1*u/k)")
_OF_PAIRS = ("v*u/(u + k)",)


def taken_apart(tree: Tree, weight: float = 1.0) -> Sum:
    """A product of sums is multiplied out if that needs no further parameter."""
    found: Counter[Tree] = Counter()
    if isinstance(tree, Call) and tree.operator.name in ("add", "sub", "neg"):
        signs = {"add": (1, 1), "sub": (1, -1), "neg": (-1,)}[tree.operator.name]
        for operand, sign in zip(tree.operands, signs, strict=True):
            found.update(taken_apart(operand, weight * sign))
        return dict(found)
    coefficient, powers = gathered(tree)
    sums = [each for each, power in powers.items() if power == 1 and _is_sum(each)]
    if len(sums) == 1:
        rest = product(1, {each: power for each, power in powers.items() if each != sums[0]})
        for term, inner in taken_apart(sums[0], weight * coefficient).items():
            found.update(taken_apart(call("mul", rest, term), inner))
        return dict(found)
    ordered = sorted(
        powers.items(), key=lambda pair: (not isinstance(_base(pair[0]), Variable), repr(pair[0]))
    )
    return {product(1, {_opened(each): power for each, power in ordered}): weight * coefficient}


def put_together(terms: Sum) -> Tree:
    ordered = sorted(terms.items(), key=lambda pair: (pair[1] < 0, length(pair[0], 1)))
    return total([_weighted(term, weight) for term, weight in ordered]) if terms else ZERO


@lru_cache(maxsize=4096)
def shape_of(term: Tree) -> Tree:
    """Equal for terms that differ only in their parameters."""
    return rebuilt(term, lambda _, node: Parameter(2.0) if isinstance(node, Parameter) else node)


def degree_of(term: Tree) -> float:
    """Infinite unless it is a product of inputs."""
    powers = gathered(term)[1]
    is_product = all(isinstance(each, Variable) and power > 0 for each, power in powers.items())
    return powers.total() if is_product else math.inf


@lru_cache(maxsize=4096)
def length(term: Tree, inputs: int) -> float:
    """In nats, with its weight. Any smooth rate starts as a low polynomial, so other terms cost more."""
    if (degree := degree_of(term)) < math.inf:
        return _A_WEIGHT + degree * (_A_DEGREE + math.log(inputs) / 2)

    def plain(_: int, node: Tree) -> Tree:
        """The sine of a bare state is no wave that the rows must prove: the state is an angle."""
        if isinstance(node, Call) and node.operator.family == Family.PERIODIC:
            has_numbers = any(isinstance(each, Constant) for each in nodes(node))
            return node if has_numbers else call("square", *node.operands)
        return node

    tree = rebuilt(_weighted(shape_of(term), 2.0), plain)
    return form_length(tree, price(tree), inputs) + _UNUSUAL


def length_in(term: Tree, state: int, inputs: int, is_shared: bool) -> float:
    """In the rate of a state. That mostly depends on the state, and what leaves one often enters another."""
    whole = length(term, inputs) - _OWN * (state in columns_used(term))
    return (
        min(whole, _SHARED + sum(isinstance(node, Parameter) for node in nodes(term))) if is_shared else whole
    )


def system_length(trees: Sequence[Tree], track: Track) -> float:
    """In nats. The effort of reading an equation grows with the square of its length."""
    # Among many systems, some long one always fits a few rows by luck.
    whole, seen, reading = 0.0, set[Tree](), max(_READING, 1 / len(track.path))
    for state, tree in enumerate(trees, len(track.names.velocities)):
        shapes = list(map(shape_of, taken_apart(tree)))
        own = sum(length_in(each, state, len(track.inputs), each in seen) for each in shapes)
        whole += own + reading * own**2 + _DRAINS * _drains(tree, state, track)
        seen.update(shapes)
    return whole


def _drains(tree: Tree, state: int, track: Track) -> bool:
    """Whether an amount that comes near 0 would go on falling there, or have no finite rate."""
    x = track.inputs.copy()
    if not track.positive[state] or x[state].min() > x[state].max() / 3:
        return False
    with np.errstate(all="ignore"):
        usual = np.abs(evaluate(tree, x)).max()
        x[state] *= 1e-9
        rates = evaluate(tree, x)
        return not (rates.min() > -1e-3 * usual and rates.max() < 100 * usual)


def shelf(track: Track) -> list[Tree]:
    """Low powers of the inputs, and everyday terms of rate laws: saturation, decay, an angle's sine."""
    x = track.inputs
    varying = [at for at in range(len(x)) if np.ptp(x[at]) > 0]
    terms = list(_monomials(varying))
    if len(varying) > _FEW_INPUTS:
        varying = varying[: track.path.shape[1]][:_FEW_INPUTS]
    amounts = [at for at in varying if x[at].min() >= 0]
    # The rows must follow an angle round for its sine to mean anything.
    angles = [at for at in varying if np.ptp(x[at]) > 1 > np.median(np.abs(np.diff(x[at])))]

    def add(texts: Sequence[str], u: int, v: int = 0, k: float = 1.0) -> None:
        for text in texts:
            tree = substituted(
                parse(text, ("u", "v", "k")), {0: Variable(u), 1: Variable(v), 2: Parameter(k)}
            )
            terms.extend(taken_apart(tree))

    for u in varying:
        add(["u*abs(u)"] * (u not in amounts) + ["1/u"] * bool(x[u].min() > 0), u)
    for u in amounts:
        add(_OF_AMOUNTS, u)
        for k in x[u].max() * np.array([0.05, 0.25, 1.0]):
            add(_WITH_A_SCALE, u, k=float(k))
            for v in set(varying) - {u}:
                add(_OF_PAIRS, u, v, float(k))
    for u in angles:
        add(["sin(u)", "cos(u)", "sin(u)*cos(u)"], u)
    for u, v in combinations(angles, 2):
        add(["sin(u - v)"], u, v)
    for u, v in permutations(angles, 2):
        add(["sin(u)*cos(v)"], u, v)
    return terms


def _monomials(columns: Sequence[int]) -> Iterator[Tree]:
    yield ONE
    for degree in (1, 2, 3):
        if degree == 1 or math.comb(len(columns) + degree, degree) <= _MOST_MONOMIALS:
            for chosen in combinations_with_replacement(columns, degree):
                yield from taken_apart(product(1, Counter(map(Variable, chosen))))


def _weighted(term: Tree, weight: float) -> Tree:
    """The weight leads, as in `a*x/(x + b)`."""
    above = [each for power, each in factors(term) if power > 0 and each != ONE]
    below = [each for power, each in factors(term) if power < 0]
    if isinstance(term, Call) and term.operator.name == "inverse":
        above, below = [], list(term.operands)
    tree: Tree = Parameter(weight)
    for name, parts in (("mul", above), ("div", below)):
        for part in parts:
            tree = call(name, tree, part)
    return tree


def _opened(tree: Tree) -> Tree:
    """A number that snapped to a simple value on the smoothed rates may differ on the trajectory."""
    if isinstance(tree, Call) and columns_used(tree):
        if tree.operator.name == "pow" and isinstance(tree.operands[1], Literal):
            return call("pow", _opened(tree.operands[0]), tree.operands[1])
        return Call(tree.operator, tuple(map(_opened, tree.operands)))
    return Parameter(tree.value) if isinstance(tree, Literal) and abs(tree.value) != 1 else tree


def _is_sum(tree: Tree) -> bool:
    return isinstance(tree, Call) and tree.operator.name in ("add", "sub")


def _base(tree: Tree) -> Tree:
    return tree.operands[0] if isinstance(tree, Call) and tree.operator.name == "pow" else tree
