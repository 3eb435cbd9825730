"""Counts and lists as notes and messages word them."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(items: Iterable[str], most: int = 6) -> str:
    """`a, b and c`; a long list ends with how many more there are."""
    words = list(items)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(names: Iterable[str], most: int = 6) -> str:
    return listed(map(repr, names), most)
