"""What a table remembers of its file: where its columns stand, and how their cells were written."""

import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from srcore.tables.reading import read_table


def test_columns_know_where_a_spreadsheet_shows_them(tmp_path, read):
    book = openpyxl.Workbook()
    rows = [("load", None, "time"), *((row * 1.5, None, datetime.time(row, 30)) for row in range(1, 5))]
    for number, row in enumerate(rows, 3):
        for position, cell in enumerate(row, 2):
            book.active.cell(number, position, cell)
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx")
    assert [(column.position, column.spelling.clock) for column in table.columns] == [(1, False), (3, True)]
    assert table.row_numbers[0] == 4
    assert [column.position for column in read(",a,,b\n,1,,2\n,3,,5\n").columns] == [1, 3]


def test_cells_are_kept_as_written_only_on_request(tmp_path):
    path = tmp_path / "parts.csv"
    path.write_text("code,size\n00123,1.10\n0123,NA\n")
    kept = read_table(path, keep_written=True)
    assert [column.written.to_pylist() for column in kept.columns] == [["00123", "0123"], ["1.10", "NA"]]
    assert read_table(path).column("code").written is None


def test_parquet_dates_are_written_without_an_empty_time(tmp_path):
    moments = [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 2, 6, 30)]
    pq.write_table(pa.table({"when": moments}), tmp_path / "dates")
    [column] = read_table(tmp_path / "dates", keep_written=True).columns
    assert (
        column.written.to_pylist()
        == [column.cell(0), column.cell(1)]
        == ["2024-01-02", "2024-01-02 06:30:00"]
    )
