"""Simple numbers: those that a fitted value may snap to, and that people write as 1/3 or 2π."""

import math
from fractions import Fraction
from typing import NamedTuple

UNITS = {0: 1.0, 1: math.pi, -1: 1 / math.pi, 2: math.pi**2, -2: math.pi**-2, -0.5: math.pi**-0.5 * 2**-0.5}
"""By the power of π."""
_MOST_DIGITS = 6


class Simple(NamedTuple):
    """A fraction times a power of π. The power -0.5 is of 2π, as in a Gaussian."""

    above: int
    below: int
    power: float
    value: float


SIMPLE_NUMBERS = [
    Simple(above, below, power, above * unit / below)
    for power, unit in UNITS.items()
    for below in range(1, 13)
    for above in range(1, 13)
    if math.gcd(above, below) == 1
]
_BY_DIGITS = {f"{simple.value:.13g}": simple for simple in SIMPLE_NUMBERS}


def is_short(value: float) -> bool:
    return value == float(f"{value:.{_MOST_DIGITS}g}")


def in_symbols(value: float) -> Simple | None:
    """The simple number that has this size, unless a few digits write it as well."""
    return None if is_short(value) else _BY_DIGITS.get(f"{abs(value):.13g}")


def is_simple(value: float) -> bool:
    """Whether a number could be the outcome of anything but a fit."""
    return is_short(value) or in_symbols(value) is not None


def code_length(value: float) -> float:
    """In nats: about the logarithm of how many numbers are as simple. A half is the simplest."""
    if simple := in_symbols(value):
        return math.log(simple.above * simple.below * (1 + 2 * math.ceil(abs(simple.power))))
    above, below = Fraction(repr(abs(value) or 1.0)).as_integer_ratio()
    return math.log(2 * above // below if below <= 2 else above * below)


def is_plain_exponent(exponent: float) -> bool:
    """Halves and thirds are part of a formula's form; other exponents are fitted."""
    return abs(exponent) < 100 and (2 * exponent % 1 == 0 or 3 * exponent % 1 == 0)
