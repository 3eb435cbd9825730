"""Identifiers for users' names."""

import re
import unicodedata
from collections.abc import Callable, Sequence

_LONGEST = 48


def is_plain(name: str) -> bool:
    return re.fullmatch(rf"[A-Za-z]\w{{0,{_LONGEST + 10}}}", name, re.ASCII) is not None


def identifiers(names: Sequence[str], is_allowed: Callable[[str], bool]) -> list[str]:
    """All different. A name that is allowed as it stands keeps it, whatever the others turn into."""
    free = {name for name in names if is_allowed(name)}
    taken, chosen = set(free), []
    for name in names:
        if name in free:
            free.remove(name)
            chosen.append(name)
            continue
        stem = _plain(name)
        stem = next(each for each in (stem, f"{stem}_", f"x_{stem}") if is_allowed(each))
        identifier, number = stem, 1
        while identifier in taken or not is_allowed(identifier):
            number += 1
            identifier = f"{stem.rstrip('_')}_{number}"
        taken.add(identifier)
        chosen.append(identifier)
    return chosen


def greek_name(character: str) -> str | None:
    """Such as `alpha` or `Delta`."""
    match unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", "SMALL", "LETTER", name]:
            return name.lower()
        case ["GREEK", "CAPITAL", "LETTER", name]:
            return name.capitalize()
    return None


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.replace("ß", "ss"))
    spelt = "".join(greek_name(each) or each for each in letters if not unicodedata.combining(each))
    stem = "_".join(re.findall("[A-Za-z0-9]+", spelt))[:_LONGEST].rstrip("_")
    return stem if stem[:1].isalpha() else f"x{stem}"
