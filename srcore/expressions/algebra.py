"""Taking sums and products apart, and putting them together in one canonical way."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from srcore.expressions.tree import (
    Call,
    Constant,
    Literal,
    Tree,
    Variable,
    call,
    columns_used,
    evaluate,
    is_number,
    is_plain_number,
)

ZERO, ONE = Literal(0.0), Literal(1.0)
POWERS = {"square": 2, "cube": 3, "inverse": -1}
SUMS = ("add", "sub", "neg")


def terms(tree: Tree, through: Collection[str] = SUMS) -> list[Tree]:
    """What these operators join at the root, in order and without signs."""
    if isinstance(tree, Call) and tree.operator.name in through:
        return [term for operand in tree.operands for term in terms(operand, through)]
    return [tree]


def factors(tree: Tree, power: int = 1) -> Iterator[tuple[int, Tree]]:
    """What is multiplied at the root, with the power 1, and what divides, with -1."""
    if isinstance(tree, Call) and tree.operator.name in ("mul", "div"):
        yield from factors(tree.operands[0], power)
        yield from factors(tree.operands[1], power if tree.operator.name == "mul" else -power)
    else:
        yield power, tree


def gathered(tree: Tree) -> tuple[float, Counter[Tree]]:
    """A coefficient, and the power of each factor. Equal factors cancel."""
    if is_plain_number(tree):
        return tree.value, Counter()
    if not isinstance(tree, Call):
        return 1.0, Counter([tree])
    if not columns_used(tree):
        return float(evaluate(tree, np.zeros((0, 1)))[0]), Counter()
    name = tree.operator.name
    powers = {"mul": (1, 1), "div": (1, -1), "neg": (1,)}.get(name) or (POWERS.get(name),)
    if name == "pow" and (is_number(tree.operands[1], 0) or is_number(tree.operands[1], 1)):
        return gathered(tree.operands[0] if is_number(tree.operands[1], 1) else ONE)
    coefficient, counts = np.float64(-1 if name == "neg" else 1), Counter[Tree]()
    for operand, power in zip(tree.operands, powers, strict=False):
        if power is None:
            return 1.0, Counter([tree])
        inner, inner_counts = gathered(operand)
        with np.errstate(all="ignore"):
            coefficient *= np.float64(inner) ** power
        counts.update({factor: count * power for factor, count in inner_counts.items()})
    return (float(coefficient), counts) if np.isfinite(coefficient) else (1.0, Counter([tree]))


def product(coefficient: float, counts: Mapping[Tree, int]) -> Tree:
    """The inverse of `gathered`."""
    if not coefficient:
        return ZERO
    above, below = sides(counts.items())
    if coefficient == -1 and above:
        above[0] = call("neg", above[0])
    elif coefficient != 1 or not above:
        above.insert(0, Literal(coefficient))
    return quotient(above, below)


def sides(powers: Collection[tuple[Tree, int]]) -> tuple[list[Tree], list[Tree]]:
    """The factors of the numerator and of the denominator, each raised to its power."""
    above = [_raised(factor, power) for factor, power in powers if power > 0]
    return above, [_raised(factor, -power) for factor, power in powers if power < 0]


def quotient(above: Sequence[Tree], below: Sequence[Tree]) -> Tree:
    if not above:
        return call("inverse", chained("mul", below))
    return call("div", chained("mul", above), chained("mul", below)) if below else chained("mul", above)


def chained(name: str, trees: Sequence[Tree]) -> Tree:
    """Joined by one operator, from the left."""
    return reduce(lambda left, right: call(name, left, right), trees)


def form(tree: Tree) -> Hashable:
    """A formula without its numbers' values, its signs, and the order of its terms and factors."""
    if isinstance(tree, Constant):
        return "constant"
    if isinstance(tree, Variable):
        return tree.column
    if tree.operator.name in SUMS:
        return "sum", *sorted(map(form, terms(tree)), key=repr)
    if tree.operator.name in ("mul", "div"):
        kept = [(power, form(each)) for power, each in factors(tree) if not isinstance(each, Constant)]
        return kept[0][1] if [power for power, _ in kept] == [1] else ("product", *sorted(kept, key=repr))
    return tree.operator.name, *map(form, tree.operands)


def _raised(base: Tree, power: int) -> Tree:
    if power > 3:
        return call("pow", base, Literal(float(power)))
    return base if power == 1 else call("square" if power == 2 else "cube", base)
