"""Rows that a workbook hides."""

import io

import openpyxl
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from srcore.errors import UserError

ROWS = [[], ["x", "y"], [1, 10], [2, 25], [3, 31], [4, 47], [5, 52]]


def xlsx(hidden, rows=ROWS):
    book = openpyxl.Workbook()
    book.active.row_dimensions[3].hidden = True
    sheet = book.create_sheet("data")
    for row in rows:
        sheet.append(row)
    for number in hidden:
        sheet.row_dimensions[number].hidden = True
    return saved(book)


def xls(hidden):
    book = xlwt.Workbook()
    book.add_sheet("cover").row(2).hidden = True
    sheet = book.add_sheet("data")
    for at, row in enumerate(ROWS):
        sheet.row(at).hidden = at + 1 in hidden
        for position, cell in enumerate(row):
            sheet.write(at, position, cell)
    return saved(book)


def ods(hidden):
    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(cover := Table(name="cover"))
    cover.addElement(TableRow(visibility="collapse", numberrowsrepeated=3))
    book.spreadsheet.addElement(sheet := Table(name="data"))
    for number, cells in enumerate(ROWS, 1):
        sheet.addElement(row := TableRow(visibility="filter" if number in hidden else "visible"))
        for text in cells:
            row.addElement(cell := TableCell(valuetype="string"))
            cell.addElement(P(text=str(text)))
    return saved(book)


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("workbook", [xlsx, xls, ods])
def test_hidden_rows_are_counted_and_can_be_skipped(read, shown, workbook):
    table = read(workbook({4, 6}))
    assert (table.rows, table.reading.hidden_rows) == (5, "read")
    assert "Read 2 hidden rows of the sheet's 5: rows 4, 6" in table.notes[-1]
    table = read(workbook({4, 6}), hidden_rows="skip")
    assert (shown(table)["y"], list(table.row_numbers)) == ("10|31|52", [3, 5, 7])
    assert read(workbook(())).reading.hidden_rows is None


@pytest.mark.parametrize("totals", [[15, 165], [13, 140]], ids=["of all", "of those on show"])
def test_totals_are_no_data_when_hidden_rows_are_skipped(read, shown, totals):
    assert shown(read(xlsx({4}, [*ROWS, totals]), hidden_rows="skip"))["x"] == "1|3|4|5"


def test_skipping_every_row_is_refused(read):
    with pytest.raises(UserError, match="Every row of data is hidden"):
        read(xlsx(range(3, 8)), hidden_rows="skip")
