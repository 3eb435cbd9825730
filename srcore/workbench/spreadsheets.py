"""Users' text in a file that a spreadsheet may open."""

FORMULA_STARTS = ("=", "+", "-", "@")


def inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
