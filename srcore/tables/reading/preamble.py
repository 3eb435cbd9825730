"""Settings and comments above a table, which may have more lines than the table itself."""

import re
from collections.abc import Iterator
from itertools import islice

from srcore.tables.limits import MAX_PREAMBLE_LINES
from srcore.tables.reading.cells import Look, look
from srcore.tables.reading.separators import find_separator, split_plainly, table_width

_SETTING = re.compile(r"""\s*(#|//|["']?[^\W\d][^,;\t|:=]*(=|:(?!\d\d\b)))""")
_GAPS = re.compile(r'[,;|"\s]+')
_HEADER_LINES = 3
"""Names, units and a rule hold no numbers either."""
_TABLE_LINES = 30


def preamble_length(lines: Iterator[str], separator: str | None) -> int:
    """How many of the first lines come before the table, and so say nothing of its shape."""
    above = []
    for line in islice(lines, MAX_PREAMBLE_LINES):
        if not _SETTING.match(line) and _is_data(line):
            break
        above.append(line)
    else:
        return 0
    while len(above) > _HEADER_LINES and not above[-1].strip():
        above.pop()
    if len(above) <= _HEADER_LINES:
        return 0
    sample = [above[-1], line, *islice(lines, _TABLE_LINES)]
    separator = separator or find_separator(sample)
    rows = [split_plainly(line, separator) for line in sample]
    width = table_width(rows)
    if width < 2 or sum(len(row) == width for row in rows) < 3:
        return 0
    del above[-_HEADER_LINES:]
    return 0 if any(_may_be_header(line, separator, width) for line in above) else len(above)


def _may_be_header(line: str, separator: str, width: int) -> bool:
    """Then what follows it is no preamble, but rows that hold few numbers."""
    if line.startswith("#") or (separator == " " and _SETTING.match(line)):
        return False
    cells = split_plainly(line, separator)
    return len(cells) >= width and 2 * sum(map(bool, cells)) > width


def _is_data(line: str) -> bool:
    values = [look(word) is Look.VALUE for word in _GAPS.split(line[:1000]) if word]
    return any(values[:1]) or sum(values) > 1
