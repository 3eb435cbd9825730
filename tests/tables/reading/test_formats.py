"""Workbooks, Parquet and the limits."""

import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from srcore.errors import UserError
from srcore.tables import limits
from srcore.tables.reading import parquet, read_table, sheet_names
from srcore.tables.recipe import Recipe
from srcore.tables.roles import default_target

FRAME = pd.DataFrame(
    {
        "when": pd.to_datetime(["2024-01-02 00:00", "2024-02-01 06:30", "2024-03-04 00:00"]),
        "kind": ["a", "b", "a"],
        "on": [True, False, True],
        "x": [1.234, None, 1e-30],
    }
)
CELLS = {
    "when": "2024-01-02|2024-02-01 06:30:00|2024-03-04",
    "kind": "a|b|a",
    "on": "true|false|true",
    "x": "1.234||1e-30",
}


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def xlsx(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(workbook.save)


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_a_table_anywhere_on_a_sheet_keeps_its_values_and_row_numbers(read, shown, engine):
    table = read(saved(lambda file: FRAME.to_excel(file, engine=engine, index=False, startrow=3, startcol=2)))
    assert shown(table) == CELLS
    assert (table.reading.header_row, list(table.row_numbers)) == (4, [5, 6, 7])


def test_old_excel_files_open(read, shown):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    for row, cell in enumerate(["x", 0.1 + 0.2, 2]):
        sheet.write(row, 0, cell)
    assert shown(read(saved(workbook.save))) == {"x": "0.30000000000000004|2"}


def test_parquet_keeps_its_values(read, shown):
    frame = FRAME.astype({"kind": "category"}).set_axis([5, 9, 7])
    frame["when"] = frame["when"].dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata")
    table = read(saved(frame.assign(nested=[[1], [], [2]], took=pd.Timedelta("90s")).to_parquet))
    assert shown(table) == {**CELLS, "took": "90|90|90"}
    assert "'nested'" in table.notes[0]


def test_stored_numbers_are_beyond_doubt_beside_numbers_stored_as_text(read, shown):
    rows = [["a", "b"], [1.234, "2,5"], [5.678, 1.234], ["#DIV/0!", "3,25"]]
    assert shown(read(xlsx(data=rows))) == {"a": "1.234|5.678|", "b": "2.5|1.234|3.25"}


def test_times_and_durations_count_seconds(read, shown):
    rows = [["t"], [datetime.time(1, 0, 30)], [datetime.timedelta(hours=30)]]
    assert shown(read(xlsx(data=rows))) == {"t": "3630|108000"}


def test_a_cell_merged_over_rows_holds_for_each(read, shown):
    workbook = openpyxl.Workbook()
    for row in [["batch", "y"], ["a", 1], [None, 2], ["b", 4], [None, 9]]:
        workbook.active.append([None, *row])
    workbook.active.insert_rows(1)
    workbook.active.merge_cells("B3:B4")
    assert shown(read(saved(workbook.save)))["batch"] == "a|a|b|"


def test_the_sheet_with_data_is_taken_and_another_can_be_chosen(read, tmp_path):
    content = xlsx(cover=[["About"], ["Version", 2]], empty=[], data=[["x", "y"], [1, 2], [3, 4]])
    table = read(content)
    assert table.reading.sheet == "data" and "'data'" in table.notes[0]
    assert table.sheets == sheet_names(tmp_path / "upload") == ("cover", "empty", "data")
    assert read(content, sheet="3").names == ("x", "y")
    for sheet, cause in [("empty", "is empty"), ("other", "The sheets are 'cover'")]:
        with pytest.raises(UserError, match=cause):
            read(content, sheet=sheet)


def test_a_thousand_columns_open(read):
    names = [f"c{n}" for n in range(1000)]
    table = read(",".join(names) + "\n" + ("0.5," * 999 + "7\n") * 3)
    assert (table.names, table.rows) == (tuple(names), 3)


def test_quoted_line_breaks_survive_in_a_long_file(read):
    table = read("a,y\n" + '"one\ntwo",1\nthree,2\n' * 60_000)
    assert (table.rows, table.row_numbers[-1]) == (120_000, 180_001)
    assert table.columns[0].labels == ("one\ntwo", "three")


def far_corner():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    return saved(workbook.save)


def zip_bomb():
    with zipfile.ZipFile(file := io.BytesIO(xlsx(data=[[1]])), "a") as archive:
        archive.writestr("xl/padding.xml", b"")
        archive.getinfo("xl/padding.xml").file_size = limits.MAX_UNPACKED_BYTES + 1
    return file.getvalue()


def long_parquet():
    table = pa.table({"x": pa.repeat(True, limits.MAX_ROWS + 1000)})
    return saved(lambda file: pq.write_table(table, file))


@pytest.mark.parametrize(
    "content",
    [
        lambda: "1\n" * (limits.MAX_ROWS + 1000),
        lambda: ("1," * limits.MAX_COLUMNS + "1\n") * 3,
        lambda: "1" * (limits.MAX_LINE_CHARACTERS + 1),
        far_corner,
        zip_bomb,
        long_parquet,
    ],
    ids=["rows", "columns", "line", "sparse sheet", "unpacked size", "parquet rows"],
)
def test_a_file_past_a_limit_is_refused(read, content):
    with pytest.raises(UserError, match="limit"):
        read(content())


def test_a_file_that_is_too_large_absent_or_a_folder_is_refused(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    for name, cause in [("large", "limit"), ("absent", "Cannot open"), (".", "folder")]:
        with pytest.raises(UserError, match=cause):
            read_table(tmp_path / name)


@pytest.mark.parametrize("index", [pd.Index([0.5, 0.7, 1.9]), pd.RangeIndex(2, 8, 2)])
def test_a_named_pandas_index_comes_first_and_so_is_not_the_target(read, index):
    frame = pd.DataFrame({"x": [1, 5, 2], "y": [2.5, 3.5, 9]}, index=index.rename("time"))
    table = read(saved(frame.to_parquet))
    assert (table.names, list(table.columns[0].values)) == (("time", "x", "y"), list(index))
    assert default_target(table, Recipe()) == "y"


def test_repeated_text_in_parquet_is_measured_before_it_is_spelt_out(tmp_path):
    text = pa.DictionaryArray.from_arrays(pa.repeat(0, 110_000), ["lorem " * 1_600])
    pq.write_table(pa.table({"t": text}), tmp_path / "small", store_schema=False)
    before = pa.default_memory_pool().total_bytes_allocated()
    with pytest.raises(UserError, match="Unpacked.*limit"):
        read_table(tmp_path / "small")
    assert pa.default_memory_pool().total_bytes_allocated() - before < limits.MAX_UNPACKED_BYTES / 20


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_text_is_read_and_limited_however_it_is_stored(read, shown, monkeypatch, encoding):
    def content(cells):
        options = {"use_dictionary": False, "column_encoding": encoding, "row_group_size": 100}
        return saved(lambda file: pq.write_table(pa.table({"t": cells}), file, **options))

    assert shown(read(content([" a", None, "b"] * 50))) == {"t": "|".join(["a||b"] * 50)}
    monkeypatch.setattr(parquet, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(UserError, match="limit"):
        read(content(["a" * 1000] * 200))
