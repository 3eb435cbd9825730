"""Numbers as a verdict's sentences give them."""

import math

from srcore.expressions.printing import short_number

_DIGITS = 3
_MOST_DIGITS = 15


def number(value: float) -> str:
    return short_number(value, _DIGITS)


def place(value: float, span: float) -> str:
    """With the digits that tell it from other places in a range of this length, such as a Julian date."""
    if not (value and 0 < span < math.inf and math.isfinite(value)):
        return number(value)
    more = math.floor(math.log10(abs(value))) - math.floor(math.log10(span))
    return short_number(value, min(_DIGITS + max(more, 0), _MOST_DIGITS))


def percent(share: float) -> str:
    """Only the whole is 100%."""
    return "over 99%" if 0.995 <= share < 1 else f"{short_number(100 * share, 2 if share < 1 else 3)}%"


def relative(error: float, of_log: bool) -> str:
    """A large error of the logarithm is no percentage: it reaches further up than down."""
    if of_log and error > 0.4:
        return f"a factor of {short_number(math.exp(min(error, 700)), 2)}"
    return percent(error)
