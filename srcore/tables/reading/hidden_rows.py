"""Which rows of a sheet are hidden, by hand or by a filter. Calamine does not tell."""

import io
import posixpath
import struct
import zipfile
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import xlrd
import xlrd.compdoc

_Span = tuple[int, int]
"""A first row, counting from 1, and how many rows."""
_XML_ERRORS = (ElementTree.ParseError, expat.ExpatError)
_XLS_ERRORS = (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError)


def hidden_rows(path: Path, sheet: str, rows: int) -> np.ndarray | None:
    """A flag for each of the sheet's first rows; None if the file does not let that be told."""
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    try:
        if is_zip:
            with zipfile.ZipFile(path) as archive:
                spans = (_in_ods if "content.xml" in archive.namelist() else _in_xlsx)(archive, sheet)
        else:
            spans = _in_xls(path, sheet)
    except (LookupError, ValueError, *_XML_ERRORS, *_XLS_ERRORS):
        return None
    hidden = np.zeros(rows, bool)
    for first, count in spans:
        hidden[first - 1 : first - 1 + count] = True
    return hidden


def _in_xlsx(archive: zipfile.ZipFile, sheet: str) -> list[_Span]:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = {each.get("name"): each.attrib for each in sheets}[sheet]
    [key] = (value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.attrib for link in links}[key]["Target"]
    spans, number = [], 0

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal number
        if tag == "row" or tag.endswith(":row"):
            number = int(attributes.get("r", number + 1))
            if attributes.get("hidden") in ("1", "true"):
                spans.append((number, 1))

    _scan(archive, posixpath.join("/xl", target).lstrip("/"), b"hidden", visit)
    return spans


def _in_ods(archive: zipfile.ZipFile, sheet: str) -> list[_Span]:
    spans, number, name = [], 1, ""

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal number, name
        if tag == "table:table":
            number, name = 1, attributes.get("table:name", "")
        elif tag == "table:table-row" and name == sheet:
            count = int(attributes.get("table:number-rows-repeated", 1))
            if attributes.get("table:visibility") in ("collapse", "filter"):
                spans.append((number, count))
            number += count

    _scan(archive, "content.xml", b"table:visibility", visit)
    return spans


def _in_xls(path: Path, sheet: str) -> list[_Span]:
    with xlrd.open_workbook(
        file_contents=path.read_bytes(), formatting_info=True, on_demand=True, logfile=io.StringIO()
    ) as workbook:
        return [
            (row + 1, 1) for row, info in workbook.sheet_by_name(sheet).rowinfo_map.items() if info.hidden
        ]


def _scan(
    archive: zipfile.ZipFile, member: str, word: bytes, visit: Callable[[str, dict[str, str]], None]
) -> None:
    """Visits the elements only if the word occurs: looking for it is much faster than parsing."""
    with archive.open(member) as file:
        text = b""
        while word not in text:
            if not (block := file.read(1 << 20)):
                return
            text = text[-len(word) :] + block
        file.seek(0)
        parser = expat.ParserCreate()
        parser.StartElementHandler = visit
        parser.ParseFile(file)
