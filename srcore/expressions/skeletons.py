"""Formulas without their constants, in one order of terms and factors, so that their parts can be matched."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from srcore.expressions.algebra import POWERS, chained, quotient, sides
from srcore.expressions.tree import Call, Constant, Tree, Variable, call, fold

SUM, PRODUCT, INPUT = "sum", "product", "input"
_LOST = "lost"
"""A part that means nothing without its constants, such as `min(a, 3)` or `a/(a + 3)`."""
_BEYOND_ANY_ORDER = 99
_SIGN_MATTERS = ("exp", "log", "sqrt")


class Skeleton(str):
    """It is its own description, such as `product(000000:1,000001:-1)`, and so hashes and sorts quickly."""

    kind: str
    """A sum, a product, an input, or the name of a function."""
    parts: tuple["Part", ...]
    order: int
    """How many operations it takes."""

    def __new__(cls, description: str, kind: str, parts: tuple["Part", ...], order: int) -> Self:
        made = super().__new__(cls, description)
        made.kind, made.parts, made.order = kind, parts, order
        return made


Part = tuple[Skeleton, int]
"""A term or an operand with its sign, or a factor with its power."""
_Signed = tuple[Skeleton | None, int]
"""None is a constant."""


def skeleton(tree: Tree) -> Skeleton | None:
    """None for a constant."""
    return fold(tree, _combined)[0]


def sum_of(terms: Iterable[Part]) -> Part:
    """With its first term positive, and the sign that this takes out."""
    ordered = sorted(dict(terms).items())
    if len(ordered) == 1:
        return ordered[0]
    sign = ordered[0][1]
    order = sum(term.order for term, _ in ordered) + len(ordered) - 1
    return _made(SUM, [(term, own * sign) for term, own in ordered], order), sign


def product_of(factors: Iterable[Part]) -> Skeleton:
    return _product(tuple(factors))


@lru_cache(maxsize=20_000)
def _product(factors: tuple[Part, ...]) -> Skeleton:
    powers: dict[Skeleton, int] = {}
    for factor, power in factors:
        if powers.get(factor, 0) * power < 0:
            factor, power = _made(_LOST, [(factor, powers.pop(factor))], _BEYOND_ANY_ORDER), 1
        powers[factor] = powers.get(factor, 0) + power
    ordered = sorted(powers.items())
    if len(ordered) == 1 and ordered[0][1] == 1:
        return ordered[0][0]
    shared = math.gcd(*powers.values())
    raisings = (shared > 1 or len(ordered) == 1) + sum(abs(power) > shared for power in powers.values())
    return _made(PRODUCT, ordered, sum(factor.order for factor in powers) + len(ordered) - 1 + raisings)


def tree_of(part: Skeleton) -> Tree:
    if part.kind == INPUT:
        return Variable(int(part))
    if part.kind == SUM:
        return _signed_tree((part, 1))
    if part.kind != PRODUCT:
        return call(part.kind, *map(_signed_tree, part.parts))
    return quotient(*sides([(tree_of(factor), power) for factor, power in part.parts]))


@lru_cache(maxsize=2_000)
def _input(column: int) -> Skeleton:
    return Skeleton(f"{column:06}", INPUT, (), 0)


def _made(kind: str, parts: list[Part], order: int) -> Skeleton:
    key = ",".join([f"{part}:{number}" for part, number in parts])
    return Skeleton(f"{kind}({key})", kind, tuple(parts), order)


def _combined(node: Tree, operands: list[_Signed]) -> _Signed:
    if isinstance(node, Variable):
        return _input(node.column), 1
    if isinstance(node, Constant):
        return None, -1 if node.value < 0 else 1
    name, (first, sign), (last, last_sign) = node.operator.name, operands[0], operands[-1]
    if name == "neg":
        return first, -sign
    if first is None and last is None:
        return None, sign * last_sign if name in ("mul", "div") else 1
    if name in ("add", "sub"):
        return sum_of(_terms(first, sign) + _terms(last, last_sign if name == "add" else -last_sign))
    if name in ("mul", "div"):
        return product_of(_factors(first, 1) + _factors(last, 1 if name == "mul" else -1)), sign * last_sign
    if name in POWERS:
        return product_of(_factors(first, POWERS[name])), sign ** abs(POWERS[name])
    if name == "pow":
        return _power(node, operands)
    if name == "exp":
        return _exponential(first, sign), 1
    if first is None or last is None:
        return _made(_LOST, _terms(first or last, 1), _BEYOND_ANY_ORDER), 1
    parts = sorted([(first, sign), (last, last_sign)][: node.operator.arity])
    return _function(name, parts if name in _SIGN_MATTERS or len(parts) > 1 else [(first, 1)]), 1


def _function(name: str, operands: list[Part]) -> Skeleton:
    return _made(name, operands, 1 + sum(operand.order for operand, _ in operands))


def _power(node: Call, operands: list[_Signed]) -> _Signed:
    """A fitted exponent goes like any other constant, and leaves only its sign."""
    (base, sign), (exponent, exponent_sign) = operands
    if base is None:
        decays = isinstance(node.operands[0], Constant) and node.operands[0].value < 1
        return _exponential(exponent, -exponent_sign if decays else exponent_sign), 1
    if exponent is not None:
        return _function("pow", [(base, sign), (exponent, exponent_sign)]), 1
    size = abs(node.operands[1].value) if isinstance(node.operands[1], Constant) else 1
    if size == 0.5:
        return product_of([(_function("sqrt", [(base, sign)]), exponent_sign)]), 1
    power = int(size) if size >= 1 and size == int(size) else 1
    return product_of(_factors(base, power * exponent_sign)), sign**power


def _exponential(exponent: Skeleton | None, sign: int) -> Skeleton:
    """`exp(0.8*log(a))` is how a search writes a fitted power of `a`."""
    terms = _terms(exponent, sign)
    factors = [each for term, own in terms if term.kind == "log" for each in _factors(term.parts[0][0], own)]
    if rest := [(term, own) for term, own in terms if term.kind != "log"]:
        factors.append((_function("exp", [sum_of(rest)]), 1))
    return product_of(factors)


def _terms(part: Skeleton | None, sign: int) -> list[Part]:
    if part is None:
        return []
    return [(term, own * sign) for term, own in part.parts] if part.kind == SUM else [(part, sign)]


def _factors(part: Skeleton | None, power: int) -> list[Part]:
    if part is None:
        return []
    return [(factor, own * power) for factor, own in part.parts] if part.kind == PRODUCT else [(part, power)]


def _signed_tree(part: Part) -> Tree:
    terms = _terms(*part)
    added, taken = ([tree_of(term) for term, sign in terms if sign == side] for side in (1, -1))
    return chained("sub", [chained("add", added), *taken]) if added else call("neg", chained("add", taken))
