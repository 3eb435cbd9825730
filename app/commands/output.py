"""Where a command writes. In a terminal, users' text cannot move the cursor or reorder a line."""

import argparse
import errno
import io
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from srcore.errors import UserError
from srcore.json_text import json_text
from srcore.whole_file import whole_file

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    """Control characters are spelt out, as in `\\x1b`."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def note(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def add_output_options(parser: argparse.ArgumentParser, default: str = "standard output") -> None:
    parser.add_argument("--output", metavar="FILE", type=Path, help=f"a new file (default: {default})")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")


@contextmanager
def destination(path: Path | None, force: bool) -> Iterator[BinaryIO]:
    """For lines of UTF-8, which go to a file or a pipe exactly as they are."""
    if path:
        refusal = f"{path} exists. Name another file with --output, or replace it with --force."
        with whole_file(path, None if force else refusal) as file:
            yield file
        note(f"Wrote {path}.")
    elif sys.stdout.isatty():
        yield (content := io.BytesIO())
        print(*map(safe, re.split("\r?\n", content.getvalue().decode())[:-1]), sep="\n")
    else:
        yield sys.stdout.buffer


def print_file(content: bytes) -> None:
    with destination(None, force=False) as file:
        file.write(content)


@contextmanager
def flushed_output() -> Iterator[None]:
    """Around a whole command, so that a full disk is one message."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as problem:
        if problem.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise UserError(f"Cannot write {problem.filename or 'the output'}: {problem.strerror}.") from problem


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document and nothing else")


def add_all_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="print every model in full, not only one screen")


def print_json(document: Any) -> None:
    print(json_text(document))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> None:
    print(*table_lines(headers, rows, right), sep="\n")


def table_lines(
    headers: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()
) -> list[str]:
    """`right` holds the positions of columns to align right. Nothing is cut or wrapped."""
    from rich.cells import cell_len  # JSON output starts sooner without Rich

    lines = [[safe(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    padded = []
    for line in lines:
        cells = []
        for position, (cell, width) in enumerate(zip(line, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if position in right else cell + padding)
        padded.append("  ".join(cells).rstrip())
    return padded
