"""Short names for long headers, as a paper would choose them: mostly initials."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from srcore.expressions.parsing import is_plain_name, is_reserved
from srcore.tables.headings import split_heading

_SHORT = 12
_SHORT_AMONG_LONG = 8
"""For a name of several words, where others like it are abbreviated."""
_SHORT_TARGET = 20
"""It stands only once in an equation."""
_MOST_LETTERS = 4
_CUSTOMARY = {"time": "t", "age": "t", "temperature": "T"}
"""All others are capitals, which leaves a, b, c and k to the parameters of typed formulas."""
_LAG = re.compile(r"[ _](lag\d+)$")
_LINKS = {"of", "the", "in", "on", "at", "to", "by", "for", "per", "and", "with", "de", "du", "der"}


def abbreviations(
    inputs: Sequence[str], target: str, taken: Collection[str], stems: Mapping[str, str]
) -> dict[str, str]:
    """For those that need one. All differ from each other, from these columns and from what is `taken`.

    `stems` are the user's symbols for columns that inputs are made of: categories and dates.
    """
    all_short = all(len(name) <= _SHORT and is_plain_name(name) for name in inputs)
    long = [] if all_short else [name for name in inputs if not _is_short(name)]
    offers = {name: list(_offers(name, stems)) for name in long}
    if len(target) > _SHORT_TARGET or not is_plain_name(target):
        offers = {target: list(_target_offers(target))} | offers
    # An offer that would suit two columns tells neither from the other.
    suited = Counter(offer for each in offers.values() for offer in set(each))
    used, found = {*taken, *inputs, target}, {}

    numbers = defaultdict[str, Iterator[int]](lambda: count(1))

    def is_free(offer: str) -> bool:
        return offer not in used and is_plain_name(offer) and not is_reserved(offer)

    for name, wanted in offers.items():
        stem = next((each for each in wanted if is_plain_name(each) and not is_reserved(each)), "x")
        clear = (each for each in wanted if suited[each] == 1 and is_free(each))
        numbered = filter(is_free, (f"{stem}{'_' * stem[-1].isdigit()}{number}" for number in numbers[stem]))
        found[name] = next(clear, None) or next(numbered)
        used.add(found[name])
    return found


def _is_short(name: str) -> bool:
    name = _LAG.sub("", name)
    return is_plain_name(name) and len(name) <= (_SHORT if len(_words(name)) == 1 else _SHORT_AMONG_LONG)


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", label))


def _offers(name: str, stems: Mapping[str, str]) -> Iterator[str]:
    """The best first."""
    column, is_indicator, level = name.partition(" = ")
    label = split_heading(column).label
    if is_indicator:
        level = "_".join(_words(level))
        stem = stems.get(column) or (label if _is_short(label) else next(_offers(column, {})))
        yield from (each for each in (f"{stem}_{level}", level) if 2 < len(each) <= _SHORT)
        yield f"{stem[:_MOST_LETTERS]}_{level[:_MOST_LETTERS]}"
        return
    if lag := _LAG.search(label):
        present = label[: lag.start()]
        yield from (f"{each}_{lag[1]}" for each in _offers(present, stems))
        return
    if (dates := name.rpartition(" (")[0]) in stems:
        yield stems[dates]
    if label.lower() in _CUSTOMARY:
        yield from (_CUSTOMARY[label.lower()], label)
        return
    if len(label) <= _MOST_LETTERS and is_plain_name(label) and not is_reserved(label):
        yield label
        return
    if label[:1].isdecimal():  # as the wavelengths of a spectrum are
        yield "x" + "_".join(_words(label))[: _SHORT - 1]
    words = [word for word in _words(label) if word.lower() not in _LINKS] or _words(label)
    words = words if len(words) <= _MOST_LETTERS else [*words[: _MOST_LETTERS - 1], words[-1]]
    initials = [_initial(word) for word in words]
    yield "".join(initials)
    for at in reversed(range(len(words))):
        for letters in range(2, _MOST_LETTERS + 1):
            yield "".join([*initials[:at], words[at][:letters].capitalize(), *initials[at + 1 :]])


def _initial(word: str) -> str:
    """A number stays whole, and so does a word such as `log` or `max`, which changes the meaning."""
    if word.isdecimal() or (is_reserved(word) and len(word) <= _MOST_LETTERS):
        return word.lower()[:_SHORT]
    return word[0].upper()


def _target_offers(name: str) -> Iterator[str]:
    """The noun: `strength` of `compressive strength`, and `loss` of `loss of weight`."""
    label = split_heading(name).label
    if len(label) <= _SHORT:
        yield label
    words = _words(label)
    # The logarithm of a price is not the price.
    if not any(map(is_reserved, words)) and not re.search(r"[*/^+]", label):
        link = next((at for at, word in enumerate(words) if at and word.lower() in _LINKS), len(words))
        yield from (word for word in words[link - 1 : link] if 2 < len(word) <= _SHORT)
    yield "y"
