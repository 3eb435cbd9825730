"""Writing to a terminal. Users' text stays text: it cannot move the cursor or reorder a line."""

import argparse
import json
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    """Control characters are spelt out, as in `\\x1b`."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def note(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def print_file(content: bytes) -> None:
    """Lines of UTF-8, which go to a file or a pipe exactly as they are."""
    if sys.stdout.isatty():
        print(*map(safe, re.split("\r?\n", content.decode())[:-1]), sep="\n")
    else:
        sys.stdout.buffer.write(content)


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document and nothing else")


def print_json(document: Any) -> None:
    """A number that is not finite is printed as null."""
    print(json.dumps(json.loads(json.dumps(document), parse_constant=lambda _: None), indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> None:
    """`right` holds the positions of columns to align right. Nothing is cut or wrapped."""
    from rich.cells import cell_len

    lines = [[safe(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for position, (cell, width) in enumerate(zip(line, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if position in right else cell + padding)
        print("  ".join(cells).rstrip())
