"""Texts such as `Age (day)=t`, which give a column its symbol or its unit."""

from collections.abc import Iterable

from srcore.errors import UserError


def by_column(texts: Iterable[str], kind: str, example: str) -> dict[str, str]:
    given: dict[str, str] = {}
    for text in texts:
        column, _, value = (part.strip() for part in text.rpartition("="))
        if not (column and value):
            raise UserError(f"Write a {kind} as {example}, not {text[:80]!r}.")
        if len(column) > 2 and column[0] == column[-1] == "`":
            column = column[1:-1].replace("``", "`")
        if given.setdefault(column, value) != value:
            raise UserError(
                f"{column!r} is given two {kind}s, {given[column][:60]!r} and {value[:60]!r}. Choose one."
            )
    return given
