"""Reading a unit that the user typed.

Pint knows the names, and is never given more than one at a time: its own parser does arithmetic,
and would not come back from `m**9**9**9`.
"""

import math
import re
from fractions import Fraction
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import lark

from srcore.errors import UserError
from srcore.units.unit import Atom, Unit, exact

if TYPE_CHECKING:
    import pint

LONGEST_UNIT = 100
HIGHEST_POWER = 24
_WIDEST_FACTOR = 1e100

# Units side by side bind more tightly than a stroke, so that W/m2 K is W/(m2 K).
_GRAMMAR = r"""
?start: product
?product: run | product ("*" | "·" | "⋅" | "×" | ".") run -> times | product "/" run -> over
    | "/" run -> inverse
?run: power | run power -> times
?power: atom | atom POWER -> raised
?atom: NAME | NUMBER | "(" product ")"

NAME: /[°º]\s?[CFKR]\b|[°º%‰℃℉]|(Δ°)?[^\W\d⁰¹²³⁴-⁹]+(2O)?/
NUMBER: /[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?/
POWER.2: /(\^|\*\*)\s*(-?[0-9]+(\.[0-9]+)?|\(-?[0-9]+(\.[0-9]+)?(\/[1-9][0-9]*)?\))/
    | /(?<=[^\W\d])-?[0-9]+/ | /⁻?[⁰¹²³⁴-⁹]+/
%ignore /\s+/
"""
_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", "^*() ")
_MISREAD = re.compile(r"\b([mkM]?N)(mm|m)\b|\b([mµμ]?Pa)(s)\b")
"""Pint takes Nm for a count of yarn, and Pas for several pascals."""
_SPELLINGS = {"°": "degree", "%": "percent", "‰": "permille", "℃": "degC", "℉": "degF", "Torr": "torr"}


@lru_cache(maxsize=4096)
def parse_unit(text: str) -> Unit:
    """Such as `kg/m^3`, `W/m2 K` or `1`."""
    text = text.strip()
    if len(text) > LONGEST_UNIT:
        raise UserError(f"A unit may have up to {LONGEST_UNIT} characters, not {len(text):,}.")
    if text in ("-", "dimensionless"):
        return Unit()
    plain = _MISREAD.sub(lambda match: " ".join(filter(None, match.groups())), text.replace("−", "-"))
    try:
        unit = Unit.of(_powers(_parser().parse(plain)))
    except lark.UnexpectedInput:
        raise UserError(
            f"{text!r} cannot be read as a unit. Write one as in kg/m^3, or 1 for none."
        ) from None
    if any(abs(power) > HIGHEST_POWER for _, power in unit.powers):
        raise UserError(f"The unit {text!r} has a power above {HIGHEST_POWER}.")
    if not 1 / _WIDEST_FACTOR < unit.factor < _WIDEST_FACTOR:
        raise UserError(f"The unit {text!r} is too large or too small to compute with.")
    return unit


def in_words(unit: Unit) -> str:
    """How it was understood, such as `kilometer/hour`. That shows when `C` was taken for a coulomb."""
    return str(Unit(tuple((_spelt_out(atom), power) for atom, power in unit.powers)))


def _spelt_out(atom: Atom) -> Atom:
    name = atom.symbol if atom.symbol[0].isdigit() else _name(atom.symbol).replace("_", " ")
    return Atom(name, atom.dimensions, atom.factor)


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr")


@cache
def _registry() -> "pint.UnitRegistry":
    import pint  # slow to load, and only wanted where units are given

    return pint.UnitRegistry(system="SI")


def _powers(syntax: lark.Tree | lark.Token, power: float = 1.0) -> list[tuple[Atom, float]]:
    if isinstance(syntax, lark.Token):
        if syntax.type == "NAME":
            return [(_atom(str(syntax)), power)]
        if not 0 < (number := float(syntax)) < math.inf:
            raise UserError(f"A unit cannot hold the number {syntax}.")
        return [] if number == 1 else [(Atom(str(syntax), factor=number), power)]
    first, last = syntax.children[0], syntax.children[-1]
    if syntax.data == "raised":
        above, _, below = str(last).translate(_PLAIN).partition("/")
        return _powers(first, power * float(above) / float(below or 1))
    lead = [] if syntax.data == "inverse" else _powers(first, power)
    return lead + _powers(last, power if syntax.data == "times" else -power)


def _name(symbol: str) -> str:
    spelling = re.sub(r"[°º]\s?", "°", symbol)
    spelling = _SPELLINGS.get(spelling) or spelling.replace("°", "deg").replace("Δdeg", "delta_deg")
    registry = _registry()
    from pint import PintError

    try:
        if name := registry.get_name(spelling):
            return name
    except PintError:
        pass
    raise UserError(f"There is no unit called {symbol!r}. Write one as in kg/m^3, or 1 for none.")


@lru_cache(maxsize=4096)
def _atom(symbol: str) -> Atom:
    registry = _registry()
    alone = registry.UnitsContainer({_name(symbol): 1})
    start, one, two = (registry.Quantity(each, alone).to_base_units().magnitude for each in (0.0, 1.0, 2.0))
    if not math.isclose(two - one, one - start, rel_tol=1e-6):
        raise UserError(
            f"{symbol!r} is a logarithmic unit, which cannot be multiplied. Give that column the unit 1."
        )
    if one <= start:
        raise UserError(f"{symbol!r} is a negative constant, and no unit.")
    # Taking the zero away costs digits, and a degree's size is a simple fraction.
    factor = float(Fraction(one - start).limit_denominator(1000)) if start else exact(one)
    dimensions = tuple(
        (name, float(power.real)) for name, power in sorted(registry.get_dimensionality(alone).items())
    )
    return Atom(symbol, dimensions, factor, exact(start / factor))
