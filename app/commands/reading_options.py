"""The options that say how to read a file, shared by every command that takes one."""

import argparse
import shlex

from srcore.tables.table import DATE_ORDERS, DECIMALS, HIDDEN_ROWS, PLACEHOLDERS, SEPARATORS, Reading


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading the file", "Each is worked out from the file unless you give it."
    )
    group.add_argument("--separator", metavar="S", help=f"{', '.join(SEPARATORS)}, or any one character")
    group.add_argument("--decimal", metavar="MARK", help="the decimal mark: point or comma")
    group.add_argument("--header-row", metavar="N", type=int, help="the row with the names; 0 for none")
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet, by name or by position from 1")
    group.add_argument("--date-order", choices=DATE_ORDERS, help="the order of day, month and year")
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as utf-8 or cp1252")
    group.add_argument(
        "--hidden-rows", choices=HIDDEN_ROWS, help="rows that a workbook hides; read by default"
    )
    group.add_argument(
        "--placeholders",
        choices=PLACEHOLDERS,
        help="whether numbers such as -999 are missing values or are kept",
    )


def reading_from(options: argparse.Namespace) -> Reading:
    return Reading(
        separator={**SEPARATORS, r"\t": "\t"}.get(options.separator, options.separator),
        decimal=DECIMALS.get(options.decimal, options.decimal),
        header_row=options.header_row,
        sheet=options.sheet,
        date_order=options.date_order,
        encoding=options.encoding,
        hidden_rows=options.hidden_rows,
        placeholders=options.placeholders,
    )


def describe(reading: Reading) -> str:
    """A reading as the options that ask for it."""
    words = {"separator": SEPARATORS, "decimal": DECIMALS}
    options = []
    for field, value in reading.to_json().items():
        if value is not None:
            word = next((word for word, sign in words.get(field, {}).items() if sign == value), str(value))
            options.append(f"--{field.replace('_', '-')} {shlex.quote(word)}")
    return " ".join(options) or "the file's own types"
