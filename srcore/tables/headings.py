"""What a column's name says: what was measured, and in which unit."""

import re
from dataclasses import dataclass

from srcore.expressions.parsing import is_reserved

_BASE_UNIT = (
    r"(?:[kMGcdmuµμnph]?(?:m|g|s|A|K|N|J|W|V|Pa|Hz|L|l|bar|mol|Wh|Ah|eV|Nm|Ω|[oO]hm|rad|T|F|S)"
    r"|[°º]\s?[CFK]?|deg\s?[CF]?|C|%|‰|[$€£]|h|hr|min|sec|d|t|rpm|RPM|pp[mb]|psi|ksi|atm|dB|in|ft|lbf?|lbs|mph|hp"
    r"|USD|EUR|GBP|[Vv]olts?|(?:second|minute|hour|day|year|count|degree|unit)s?|a\.?u\.?|1|-+)"
    r"(?:\^?-?\d|[²³]|⁻[¹²³])?"
)
UNIT = rf"{_BASE_UNIT}(?:[/*·. ]{_BASE_UNIT})*"
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")
_AFTER_A_MARK = re.compile(rf"(.+?)(?: / |, | in )(?![\d-])({UNIT})")
_SUFFIXES = (
    "m mm cm km um nm m2 m3 ft kg mg lb s ms sec seconds minutes hours days years Hz kHz Pa kPa MPa GPa "
    "bar psi kN kJ kW MW kWh mV mA ohm dB deg degC rad rpm ppm mph ml USD EUR"
)
_BY_SUFFIX = {unit.lower(): unit for unit in _SUFFIXES.split()} | {"pct": "%", "percent": "%"}
"""Fewer than a bracket may hold, since the end of `sensor_a` or `flow_in` is no unit."""
_LONGEST_PARSED = 300


@dataclass(frozen=True)
class Heading:
    label: str
    unit: str = ""
    """Text, which need not be a unit that anyone knows."""


def split_heading(name: str) -> Heading:
    """Of `Age (day)`, `T [K]`, `Time / s` or `age_days`. Any brackets before the last hold remarks."""
    name = " ".join(name.split())
    if len(name) > _LONGEST_PARSED or " = " in name:
        return Heading(name)
    brackets = [each for each in _BRACKETS.finditer(name) if not _is_call(name, each.start())]
    if brackets and brackets[0].start() and brackets[-1].end() == len(name):
        label = name
        for each in reversed(brackets):
            label = label[: each.start()] + label[each.end() :]
        return Heading(_spaced(label), brackets[-1][0][1:-1].partition(", ")[0].strip())
    if marked := _AFTER_A_MARK.fullmatch(name):
        return Heading(_spaced(marked[1]), marked[2])
    stem, _, suffix = name.rpartition("_")
    if len(stem) > 3 and suffix.lower() in _BY_SUFFIX:
        return Heading(_spaced(stem), _BY_SUFFIX[suffix.lower()] if suffix.islower() else suffix)
    return Heading(_spaced(name) or name)


def _is_call(name: str, bracket: int) -> bool:
    """As in `log(Re)`."""
    return is_reserved(re.split(r"\W", name[:bracket])[-1])


def _spaced(label: str) -> str:
    """An underscore before a short ending, as in `T_0`, marks a subscript and stays."""
    return " ".join((label.replace("_", " ") if len(label) > 6 else label).split())
