"""From a Parquet file to named columns of cells."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from srcore.errors import UserError
from srcore.tables.limits import MAX_UNPACKED_BYTES, check_bytes, check_shape
from srcore.tables.reading.cells import Cells

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_BATCH_ROWS = 256


def read_parquet(path: Path) -> tuple[list[str], list[Cells], list[str]]:
    """Names, their cells, and notes."""
    names: list[str] = []
    columns: list[Cells] = []
    try:
        with pq.ParquetFile(path) as file:
            metadata, schema = file.metadata, file.schema_arrow
        check_shape(metadata.num_rows, metadata.num_columns)
        left_out = [field for field in schema if pa.types.is_nested(field.type)]
        flat = [field.name for field in schema if field not in left_out]
        for name, column in _index_first(_read(path, metadata, flat), schema):
            try:
                columns.append(_cells(column, len(columns)))
                names.append(name)
            except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
                left_out.append(schema.field(name))
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"The Parquet file is damaged ({error}).") from None
    return names, columns, [f"Left out {field.name!r}, which holds {field.type}." for field in left_out]


def _read(path: Path, metadata: pq.FileMetaData, names: list[str]) -> pa.Table:
    """The file's own sizes count a repeated text once, so texts are measured before they are spelt out."""
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    _check_size(sum(group.total_byte_size for group in groups))
    size = 0
    whole: list[str] = []
    shortened: list[str] = []
    for at in range(metadata.num_columns):
        leaf = metadata.schema.column(at)
        if leaf.path not in names:
            continue
        size += metadata.num_rows * leaf.length if leaf.physical_type == "FIXED_LEN_BYTE_ARRAY" else 0
        if leaf.physical_type == "BYTE_ARRAY":
            # Arrow cannot read texts that are stored as differences into a dictionary.
            is_delta = any("DELTA" in each for group in groups for each in group.column(at).encodings)
            (shortened if is_delta else whole).append(leaf.path)
    _check_size(size)
    with pq.ParquetFile(path, read_dictionary=whole) as file:
        for batch in file.iter_batches(_BATCH_ROWS, columns=shortened) if shortened else ():
            _check_size(size := size + batch.nbytes)
        table = file.read(list(dict.fromkeys(names)))
    for column in table.columns:
        for chunk in column.chunks if pa.types.is_dictionary(column.type) else ():
            with suppress(pa.ArrowNotImplementedError):  # a dictionary of numbers
                size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    _check_size(size)
    return table


def _check_size(size: int) -> None:
    check_bytes(size, MAX_UNPACKED_BYTES, "Unpacked, the file")


def _index_first(table: pa.Table, schema: pa.Schema) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """pandas stores its index last, where it would be the target, but shows it first."""
    index = []
    with suppress(ValueError, LookupError, TypeError):  # no notes by pandas, or none that make sense
        index = list(schema.pandas_metadata["index_columns"])
        for level in index:
            # Of evenly spaced whole numbers, only the ends and the step are stored.
            if isinstance(level, dict) and level["name"] not in (None, *table.column_names):
                steps = range(level["start"], level["stop"], level["step"])
                if len(steps) == table.num_rows:
                    yield str(level["name"]), pa.chunked_array([pa.array(steps, pa.int64())])
    named = zip(table.column_names, table.columns, strict=True)
    for name, column in sorted(named, key=lambda pair: pair[0] not in index):
        if not name.startswith("__index_level_"):
            yield name, column


def _cells(column: pa.ChunkedArray, position: int) -> Cells:
    kind = column.type
    if pa.types.is_duration(kind):
        column = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), _PER_SECOND[kind.unit])
    elif pa.types.is_floating(kind):
        column = column.cast(pa.float64())
    is_number = any(
        test(column.type) for test in (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    )
    texts = [_text(chunk) for chunk in column.chunks]
    text = texts[0] if len(texts) == 1 else pa.chunked_array(texts, pa.large_string()).combine_chunks()
    return Cells(text, np.full(len(text), is_number), position)


def _text(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        text = _text(values.dictionary).take(values.indices)
    else:
        # Arrow writes the shortest text that reads back as the same float, so nothing is lost on the way.
        text = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    if pa.types.is_timestamp(values.type):
        text = pc.replace_substring_regex(text, r"( 00:00:00)?\.0+$", "")
    return text.fill_null("") if text.null_count else text
