"""A formula of dimensionless groups, written in the columns as a person would.

`m*v**2*(1 + (u/v)**2)` becomes `m*(v**2 + u**2)`. Every part is held as a product of powers, and each
input's power is then shared between a sum's terms and the factors around it, so that it is written least.
"""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from srcore.expressions.algebra import POWERS, chained
from srcore.expressions.literals import is_plain_exponent, is_simple
from srcore.expressions.tree import Call, Constant, Literal, Parameter, Tree, Variable, call, fold
from srcore.units.unit import NEGLIGIBLE, exact

_SETTLED = 1e-12
"""A fitted number as near as this to a simple one is that number."""
_MOST_SUMS = 3
"""Of one product that are rearranged, since every combination is tried."""


@dataclass(frozen=True, eq=False)
class _Sum:
    terms: tuple["Product", ...]


_Factor = int | _Sum | Call
"""An input by its position, a sum, or a formula that is already written."""


@dataclass(frozen=True, eq=False)
class Product:
    number: float = 1.0
    is_fitted: bool = False
    factors: Mapping[_Factor, float] = field(default_factory=dict)

    def times(self, other: "Product", power: float = 1.0) -> Self:
        factors = dict(self.factors)
        for factor, each in other.factors.items():
            factors[factor] = factors.get(factor, 0.0) + each * power
        with np.errstate(all="ignore"):
            number = float(self.number * np.float64(other.number) ** power)
        is_fitted = self.is_fitted or other.is_fitted
        return replace(
            self,
            number=number if is_fitted else exact(number),
            is_fitted=is_fitted,
            factors={factor: each for factor, each in factors.items() if abs(each) > NEGLIGIBLE},
        )


_ONE = Product()


def written(product: Product, zeros: Sequence[float]) -> Tree:
    """`zeros` are what each column lacks of an absolute reading."""
    return _Writer(zeros, ()).product(product)


def rewritten(
    tree: Tree, groups: Sequence[Product], scale: Product, zeros: Sequence[float], positive: Collection[int]
) -> Tree:
    """The scale times a formula of the groups, less the target's zero. Roots pass into `positive` inputs."""
    writer = _Writer(zeros, positive)
    whole = scale.times(fold(tree, lambda node, operands: writer.read(node, operands, groups)))
    if zeros[-1]:
        whole = _sum([writer.arranged(whole), Product(-zeros[-1])])
    return writer.product(whole)


def _sum(terms: Sequence[Product]) -> Product:
    flat: list[Product] = []
    for term in terms:
        match list(term.factors.items()):
            case [(_Sum(inner), 1)] if abs(term.number) == 1 and not term.is_fitted:
                flat += [each.times(Product(term.number)) for each in inner]
            case _:
                flat.append(term)
    return Product(factors={_Sum(tuple(flat)): 1.0})


def _effort(power: float) -> float:
    """Of reading an input with this power."""
    if abs(power) < NEGLIGIBLE:
        return 0.0
    return 1 + 0.1 * (power < 0) + 0.3 * (abs(power) != 1) + 0.3 * (power % 1 != 0) + 0.01 * abs(power)


def _is_shown(product: Product, factor: float) -> bool:
    return product.is_fitted or exact(abs(product.number * factor)) != 1


def _common_number(total: _Sum, power: float, product: Product) -> float:
    """The exact number to take out of a sum that leaves the fewest numbers."""
    choices = [1.0, *(abs(term.number) for term in total.terms if not term.is_fitted)]
    if not product.is_fitted and abs(power) == 1 and product.number:
        choices.append(abs(product.number) ** -power)

    def numbers(taken: float) -> int:
        outside = _ONE.times(Product(taken), power).number
        return _is_shown(product, outside) + sum(_is_shown(term, 1 / taken) for term in total.terms)

    return min(filter(None, choices), key=numbers)


def _common_sign(total: _Sum, power: float, product: Product) -> int:
    """-1 if taking it out of a sum saves a leading minus."""
    negative = [term.number < 0 for term in total.terms]
    return (
        -1
        if power % 1 == 0 and (all(negative) or (any(negative) and power % 2 and product.number < 0))
        else 1
    )


@dataclass(frozen=True)
class _Writer:
    zeros: Sequence[float]
    positive: Collection[int]

    def read(self, node: Tree, operands: list[Product], groups: Sequence[Product]) -> Product:
        if isinstance(node, Constant):
            return Product(node.value, isinstance(node, Parameter) and abs(node.value) != 1)
        if isinstance(node, Variable):
            return groups[node.column]
        first, last = operands[0], operands[-1]
        match node.operator.name, node.operands[-1]:
            case "add" | "sub" as name, _:
                return _sum([first, last if name == "add" else last.times(Product(-1.0))])
            case "mul" | "div" as name, _:
                return first.times(last, 1 if name == "mul" else -1)
            case "neg", _:
                return first.times(Product(-1.0))
            case "sqrt", _:
                return self._raised(first, 0.5)
            case "pow", Constant(exponent) if is_plain_exponent(exponent):
                return self._raised(first, exponent)
            case name, _ if name in POWERS:
                return self._raised(first, POWERS[name])
        return Product(factors={Call(node.operator, tuple(map(self.product, operands))): 1.0})

    def _raised(self, base: Product, power: float) -> Product:
        """A root does not pass into what may be negative: sqrt(x*y) is not sqrt(x)*sqrt(y)."""
        doubtful = {factor: each for factor, each in base.factors.items() if factor not in self.positive}
        if power % 1 == 0 or (base.number > 0 and [*map(abs, doubtful.values())] in ([], [1])):
            return _ONE.times(base, power)
        rest = Product(math.copysign(1, base.number), factors=doubtful)
        return Product(factors={_Sum((rest,)): power}).times(base.times(rest, -1), power)

    def arranged(self, product: Product) -> Product:
        """With inputs and exact numbers moved into its sums or out of them."""
        sums = {each: power for each, power in product.factors.items() if isinstance(each, _Sum)}
        sums = dict(itertools.islice(sums.items(), _MOST_SUMS))
        if not sums:
            return product
        inputs = {key for each in sums for term in each.terms for key in term.factors if isinstance(key, int)}
        shares = {column: self._shares(column, product, sums) for column in sorted(inputs)}
        for place, (each, power) in enumerate(sums.items()):
            taken = Product(factors={column: share[place] for column, share in shares.items()})
            taken = replace(
                taken, number=_common_sign(each, power, product) * _common_number(each, power, product)
            )
            rest = _Sum(tuple(term.times(taken, -1) for term in each.terms))
            product = product.times(taken, power).times(Product(factors={each: -1.0, rest: 1.0}), power)
        return product

    def _shares(self, column: int, product: Product, sums: Mapping[_Sum, float]) -> tuple[float, ...]:
        """The power of an input to take out of each sum."""
        outside = product.factors.get(column, 0.0)
        inside = [[term.factors.get(column, 0.0) for term in each.terms] for each in sums]
        choices = [
            [
                share
                for share in dict.fromkeys([0.0, *powers, -outside / power])
                if not share or column in self.positive or share % 1 == power % 1 == 0
            ]
            for powers, power in zip(inside, sums.values(), strict=True)
        ]

        def effort(shares: tuple[float, ...]) -> float:
            left = sum(
                _effort(each - share) for row, share in zip(inside, shares, strict=True) for each in row
            )
            return left + _effort(outside + sum(map(math.prod, zip(shares, sums.values(), strict=True))))

        return min(itertools.product(*choices), key=effort)

    def product(self, product: Product) -> Tree:
        """Factors with equal powers share them, as in `(x/y)**2`."""
        product = self.arranged(product)
        if product.is_fitted and is_simple(rounded := exact(product.number, _SETTLED)):
            product = replace(product, number=rounded, is_fitted=False)
        above: list[Tree] = []
        below: list[Tree] = []
        # Inputs come first, in the columns' order.
        factors = sorted(product.factors.items(), key=lambda pair: _rank(pair[0]))
        for size in sorted(
            {abs(power) for _, power in factors}, key=lambda size: (size != 1, size < 1, size)
        ):
            up, down = ([self._factor(f) for f, power in factors if power == side] for side in (size, -size))
            if size == 1:
                above, below = up, down
            elif up:
                above.append(_power(_fraction(up, down), size))
            else:
                below.append(_power(chained("mul", down), size))
        if product.number != 1 or product.is_fitted or not above:
            above.insert(0, (Parameter if product.is_fitted else Literal)(product.number))
        return _fraction(above, below)

    def _factor(self, factor: _Factor) -> Tree:
        if isinstance(factor, int):
            zero = self.zeros[factor]
            return call("add", Variable(factor), Literal(zero)) if zero else Variable(factor)
        return factor if isinstance(factor, Call) else self._total(factor)

    def _total(self, total: _Sum) -> Tree:
        """The zeros of temperatures are added up, so that they cancel in a difference."""
        terms, shifts = [], []
        for term in total.terms:
            match list(term.factors.items()):
                case [] if not term.is_fitted:
                    shifts.append(term.number)
                case [(int(column), 1)] if not term.is_fitted:
                    shifts.append(exact(term.number * self.zeros[column]))
                    terms.append((term, replace(self, zeros=[0.0] * len(self.zeros))))
                case _:
                    terms.append((term, self))
        if (shift := exact(math.fsum(shifts))) or not terms:
            terms.append((Product(shift), self))
        (first, writer), *others = sorted(terms, key=lambda pair: pair[0].number < 0)
        tree = writer.product(first)
        for term, writer in others:
            size = writer.product(replace(term, number=abs(term.number)))
            tree = call("sub" if term.number < 0 else "add", tree, size)
        return tree


def _rank(factor: _Factor) -> float:
    return factor if isinstance(factor, int) else math.inf


def _fraction(above: Sequence[Tree], below: Sequence[Tree]) -> Tree:
    return call("div", chained("mul", above), chained("mul", below)) if below else chained("mul", above)


def _power(base: Tree, exponent: float) -> Tree:
    name = {2: "square", 0.5: "sqrt"}.get(exponent)
    return call(name, base) if name else call("pow", base, Literal(exponent))
