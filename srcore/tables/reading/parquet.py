"""From a Parquet file to named columns of cells."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from srcore.errors import UserError
from srcore.tables.limits import MAX_UNPACKED_BYTES, check_bytes, check_shape
from srcore.tables.reading.cells import Cells

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def read_parquet(path: Path) -> tuple[list[str], list[Cells], list[str]]:
    """Names, their cells, and notes."""
    names, columns, notes = [], [], []
    try:
        with pq.ParquetFile(path) as file:
            metadata = file.metadata
            check_shape(metadata.num_rows, metadata.num_columns)
            size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
            check_bytes(size, MAX_UNPACKED_BYTES, "Unpacked, the file")
            table = file.read()
        for name, column in zip(table.column_names, table.columns, strict=True):
            if name.startswith("__index_level_"):
                continue
            try:
                columns.append(_cells(column.combine_chunks(), len(columns)))
                names.append(name)
            except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
                notes.append(f"Left out {name!r}, which holds {column.type}.")
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"The Parquet file is damaged ({error}).") from None
    return names, columns, notes


def _cells(column: pa.Array, position: int) -> Cells:
    kind = column.type
    if pa.types.is_duration(kind):
        column = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), _PER_SECOND[kind.unit])
    elif pa.types.is_floating(kind):
        column = column.cast(pa.float64())
    is_number = any(
        test(column.type) for test in (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    )
    # Arrow writes the shortest text that reads back as the same float, so nothing is lost on the way.
    text = pc.utf8_trim_whitespace(column.cast(pa.large_string())).fill_null("")
    return Cells(text, np.full(len(text), is_number), position)
