"""How large a file may be."""

from srcore.errors import UserError

MAX_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 25_000_000
MAX_LINE_CHARACTERS = 1_000_000
HEAD_ROWS = 500
"""Settings and comments aside, a table must begin within this many rows that are not blank."""
MAX_PREAMBLE_LINES = 20_000


def check_bytes(size: int, limit: int = MAX_BYTES, what: str = "The file") -> None:
    if size > limit:
        raise UserError(
            f"{what} is larger than the limit of {limit // 10**6:,} MB. Use a sample of its rows."
        )


def check_shape(rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    if rows > MAX_ROWS + HEAD_ROWS:
        raise UserError(f"The file has {rows:,} rows and the limit is {MAX_ROWS:,}. Use a sample of them.")
    if columns > MAX_COLUMNS:
        raise UserError(f"The file has {columns:,} columns and the limit is {MAX_COLUMNS:,}. Remove some.")
    if (rows - HEAD_ROWS) * columns > most_cells:
        raise UserError(
            f"The file spans {rows:,} rows by {columns:,} columns and the limit is {most_cells:,} cells. "
            "Use fewer rows or columns."
        )
