"""A unit, as a product of powers of the units that the user named."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from srcore.expressions.literals import in_symbols

NEGLIGIBLE = 1e-9
"""A power as small as this is 0 but for rounding."""


@dataclass(frozen=True)
class Atom:
    """One named unit, such as `km`."""

    symbol: str
    dimensions: tuple[tuple[str, float], ...] = ()
    factor: float = 1.0
    """Its size in SI units."""
    zero: float = 0.0
    """What a reading lacks of an absolute one: 273.15 for °C."""
    is_known: bool = True
    """False for the unit of a column that has been given none."""


@dataclass(frozen=True)
class Unit:
    powers: tuple[tuple[Atom, float], ...] = ()

    @classmethod
    def of(cls, powers: Iterable[tuple[Atom, float]]) -> Self:
        totals: dict[Atom, float] = defaultdict(float)
        for atom, power in powers:
            totals[atom] += power
        return cls(tuple((atom, power) for atom, power in totals.items() if abs(power) > NEGLIGIBLE))

    @property
    def dimensions(self) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for atom, power in self.powers:
            for name, each in atom.dimensions:
                totals[name] += power * each
        return {name: total for name, total in totals.items() if abs(total) > NEGLIGIBLE}

    @property
    def factor(self) -> float:
        """Its size in SI units. Infinite or 0 if no float holds that."""
        try:
            return exact(math.prod(atom.factor**power for atom, power in self.powers))
        except OverflowError:
            return math.inf

    @property
    def zero(self) -> float:
        """Within a compound unit, °C stands for a difference, which has no zero of its own."""
        return self.powers[0][0].zero if [power for _, power in self.powers] == [1] else 0.0

    @property
    def is_known(self) -> bool:
        return all(atom.is_known for atom, _ in self.powers)

    @property
    def is_ratio(self) -> bool:
        """Whether it is only a number, as mm/m and a degree are."""
        return self.is_known and not self.dimensions and 0 < self.factor < math.inf

    @property
    def is_one(self) -> bool:
        return self.is_ratio and self.factor == 1

    def __str__(self) -> str:
        return self.text()

    def text(self, digits: int = 4) -> str:
        """With so many digits in a power."""
        if self.is_one:
            return "1"
        above, below = (
            [atom.symbol + _exponent(abs(power), digits) for atom, power in self.powers if sign * power > 0]
            for sign in (1, -1)
        )
        divisor = "" if not below else f"/{below[0]}" if len(below) == 1 else f"/({'·'.join(below)})"
        return ("·".join(above) or "1") + divisor


def exact(value: float, tolerance: float = 1e-14) -> float:
    """A product of factors without the error of its last digits: 0.3048, and not 0.30479999999999996."""
    if not math.isfinite(value):
        return value
    if math.isclose(short := float(f"{value:.10g}"), value, rel_tol=tolerance):
        return short
    simple = in_symbols(value)
    return math.copysign(simple.value, value) if simple else value


def _exponent(power: float, digits: int) -> str:
    return "" if (text := f"{power:.{digits}g}") == "1" else f"^{text}"
