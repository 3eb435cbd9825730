"""Dates and times as people write them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.tables.reading.cells import flags, floats, groups, matches

_MONTHS = (
    "jan|ene|gen", "feb|f[eé]v", "mar|mär|mrz|mrt", "apr|avr|abr", "ma[yig]|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|ago|ao[uû]", "se[pt]", "o[ckut]t", "nov", "d[eéi][cz]",
)  # fmt: skip
_CLOCK = r"(?P<hour>\d+):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
_DATE = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|[a-zà-ü]{3,10})(?:st|nd|rd|th)?[-/.年 ] ?"
    r"(?P<b>\d{1,2}|[a-zà-ü]{3,10})(?:st|nd|rd|th)?[-/.,月 ] ?"
    rf"(?P<c>\d{{1,4}})日?(?:(?:T|,? +){_CLOCK} ?(?:Z|UTC|GMT)?"
    r"(?:(?P<east>[-+]\d\d):?(?P<east_minutes>\d\d)?)?)?$"
)
_WHOLE_MONTHS = {
    r"^(\d{4})[-/](\d\d)$": r"\1-\2-01",
    r"(?i)^(\d\d?|[a-zà-ü]{3,10})[-/ ](\d{4})$": r"\2-\1-01",
}


def parse_dates(text: pa.Array) -> dict[str, np.ndarray]:
    """Seconds since 1970 under each order of day, month and year; NaN where a cell is no such date."""
    for pattern, first_day in _WHOLE_MONTHS.items():
        text = pc.replace_substring_regex(text, pattern, first_day)
    part = groups(pc.extract_regex(text, _DATE))
    a, b, c = (_number_or_month(part[name]) for name in "abc")
    digits_a, digits_c = (pc.utf8_length(part[name]).to_numpy() for name in "ac")
    named_a, named_b = (flags(pc.utf8_is_alpha(part[name])) for name in "ab")
    east = _number(part["east"]) * 3600 + np.copysign(
        _number(part["east_minutes"]) * 60, _number(part["east"])
    )
    time = _seconds(part) - east
    time[(time + east) > 86400] = np.nan

    year_first = _midnight(_year(a, np.where(named_a, 0, digits_a)), b, c)
    day_first = _midnight(_year(c, digits_c), b, np.where(named_a, np.nan, a))
    month_first = _midnight(_year(c, digits_c), a, np.where(named_b, np.nan, b))
    # A year of four digits in front, or a month's name, leaves one reading whatever the column's order.
    plain = np.where(named_a, month_first, np.where(digits_a == 4, year_first, day_first))
    is_plain = named_a | named_b | (digits_a == 4)
    orders = {"dmy": day_first, "mdy": month_first, "ymd": year_first}
    return {order: np.where(is_plain, plain, days) + time for order, days in orders.items()}


def shows_stopwatch(text: pa.Array) -> bool:
    """Only seconds have a fraction, so a cell such as 1:07.5 shows that two parts are minutes and seconds."""
    return bool(matches(text, r"-?\d+:[0-5]\d[.,]\d+").any())


def parse_times(text: pa.Array, stopwatch: bool) -> np.ndarray:
    """Times of day and durations, in seconds. On a `stopwatch`, 1:30 is 90."""
    part = groups(pc.extract_regex(text, rf"(?i)^-?{_CLOCK}$"))
    seconds = np.where(matches(part["hour"], ""), np.nan, _seconds(part))
    if stopwatch:
        lap = groups(pc.extract_regex(text, r"^-?(?P<minute>\d+):(?P<second>[0-5]\d(?:[.,]\d+)?)$"))
        laps = _number(lap["minute"]) * 60 + _number(lap["second"])
        seconds = np.where(matches(lap["minute"], ""), seconds, laps)
    return np.where(matches(text, "-.*"), -seconds, seconds)


def _number(text: pa.Array) -> np.ndarray:
    """Zero where the part is absent."""
    return np.nan_to_num(floats(pc.replace_substring(text, ",", "."), flags(pc.not_equal(text, ""))))


def _number_or_month(text: pa.Array) -> np.ndarray:
    distinct = text.dictionary_encode()
    values = [float(word) if word.isdecimal() else _month(word) for word in distinct.dictionary.to_pylist()]
    return np.array(values)[distinct.indices.to_numpy()]


def _month(word: str) -> float:
    return next((at for at, start in enumerate(_MONTHS, 1) if re.match(start, word.lower())), np.nan)


def _seconds(part: dict[str, pa.Array]) -> np.ndarray:
    hour = _number(part["hour"])
    hour = np.where(flags(pc.equal(part["half"], "")), hour, hour % 12 + 12 * matches(part["half"], "pm"))
    return hour * 3600 + _number(part["minute"]) * 60 + _number(part["second"])


def _year(written: np.ndarray, digits: np.ndarray) -> np.ndarray:
    """Two digits stand for 1969 to 2068, as in POSIX."""
    return np.select(
        [digits == 4, digits == 2], [written, written + np.where(written < 69, 2000, 1900)], np.nan
    )


def _midnight(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    valid = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("datetime64[M]")
    first, following = (
        start.astype("datetime64[D]").astype(np.int64) for start in (months, months + np.timedelta64(1, "M"))
    )
    return np.where(valid & (day <= following - first), (first + day - 1) * 86400, np.nan)
