"""Reading and writing `LOW..HIGH`. A blank end is open, and a lone value is both ends."""

import re

from srcore.errors import UserError
from srcore.expressions.tree import UNBOUNDED

_NUMBER = re.compile(r"[-+−]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?)|∞)")


def typed_ends(text: str) -> tuple[str, str] | None:
    """They may be anything, such as dates. None if it is unclear where the first one ends."""
    low, dots, high = text.partition("..")
    return None if high.startswith(".") else (low.strip(), (high if dots else low).strip())


def range_in(text: str) -> tuple[float, float] | None:
    """None unless its ends are numbers."""
    ends = typed_ends(text)
    if not (text.strip() and ends and all(map(_NUMBER.fullmatch, filter(None, ends)))):
        return None
    low, high = (
        float(end.replace("−", "-").replace("∞", "inf")) if end else open_end
        for end, open_end in zip(ends, UNBOUNDED, strict=True)
    )
    if low > high:
        raise UserError(f"The range {text.strip()[:80]} runs backwards. Put the lower end first.")
    return low, high


def range_text(low: float, high: float) -> str:
    ends = (repr(float(end)).removesuffix(".0") for end in (low, high))
    return next(ends) if low == high else "..".join(end * ("inf" not in end) for end in ends)
