"""Separators, encodings, headers, and rows that are not data."""

import random

import pytest

from srcore.errors import UserError

HEADER, ROWS = "x,load,y\n", "1.5,10,-3\n2.5,25,4\n3,30,5.25\n4.5,47,6\n"
PLAIN = HEADER + ROWS
CELLS = {"x": "1.5|2.5|3|4.5", "load": "10|25|30|47", "y": "-3|4|5.25|6"}
SPACED = PLAIN.replace(",", "   ")

SAME_TABLE = {
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": PLAIN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": SPACED.replace(".", ","),
    "spaces and tabs": SPACED.replace("5   ", "5\t"),
    "padded": PLAIN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in PLAIN.split()),
    "markdown": "|x|load|y|\n|---|--:|:-:|\n"
    + "".join(f"|{line.replace(',', '|')}|\n" for line in ROWS.split()),
    "code fence": f"```csv\n{PLAIN}```\n",
    "windows line ends": PLAIN.replace("\n", "\r\n") + "\x1a",
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "declared separator": "sep=:\n" + PLAIN.replace(",", ":"),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "trailing separators on data only": HEADER + ROWS.replace("\n", ",\n"),
    "empty rows and columns": ",,,,\n"
    + "".join(f",{line.replace(',', ',,', 1)}\n,,,,\n" for line in PLAIN.split()),
    "title": "Bench test, March 2024\n\n" + PLAIN,
    "padded title": "Bench test,,\n,,\n" + PLAIN,
    "settings above": "".join(f"Setting{n},{n}\n" for n in range(40)) + PLAIN,
    "padded settings above": "".join(f"Setting {n},{n},\n" for n in range(40)) + ",,\n" + PLAIN,
    "prose above": "A test of 3 things\nb1 = 2 2.5 1E3\n\n" * 9 + "Data:  " + SPACED,
    "header as a comment": "# made today\n# " + SPACED,
    "header as a comment, with commas": "# " + PLAIN,
    "groups above the names": "Inputs,,Output\n" + PLAIN,
    "units": HEADER + "m/s,kN,°C\n" + ROWS,
    "bracketed units": HEADER + "[furlong],,[-]\n" + ROWS,
    "units spelt out": HEADER + "furlongs,stones,bushels\n" + ROWS,
    "units and a row of methods": HEADER + "m,kg,s\nSmp,Avg,Avg\n" + ROWS,
    "a rule under the names": SPACED.replace("y\n", "y\n--- ---- ---\n"),
    "repeated header": PLAIN.replace("3,30", HEADER + "3,30"),
    "comments between rows": PLAIN.replace("3,30", "# pump replaced\n#9,9,9\n3,30"),
    "labelled totals": PLAIN + "Total,112,12.25\n",
    "totals in any language": PLAIN + "Yhteensä,112,12.25\n",
    "unlabelled totals": PLAIN + "11.5,112,12.25\n",
    "statistics": PLAIN + "\nMean,28,3.06\nMin,10,-3\nMax,47,6\n",
    "footer": PLAIN + "\nSource: the lab,,\nPrinted on 3 May\n",
    "footer under spaces": SPACED + "End of the data\n",
    "row count": PLAIN + "(4 rows)\n",
    "second table": PLAIN + "\na,b,c\n7,8,9\n1,2,3\n",
    "remark beside the table": "x,load,y,,\n" + ROWS.replace("\n", ",,\n").replace("4,,", "4,,check"),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_is_laid_out(read, shown, text):
    assert shown(read(text)) == CELLS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["T [°C]", "Größe", "µm²", "Preis €"])
def test_encodings_are_found(read, encoding, name):
    assert read(PLAIN.replace("load", name).encode(encoding)).names == ("x", name, "y")


@pytest.mark.parametrize(
    ("name", "encoding"), [("давление", "cp1251"), ("ciężar", "cp1250"), ("温度", "gbk")]
)
def test_other_code_pages_keep_their_numbers_and_can_be_named(read, shown, name, encoding):
    content = PLAIN.replace("load", name).encode(encoding)
    guessed = read(content)
    assert list(shown(guessed).values()) == list(CELLS.values())
    assert "encoding" in guessed.notes[0]
    assert read(content, encoding=encoding).names[1] == name


def test_the_reading_taken_and_the_rows_skipped_are_reported(read):
    table = read("Title\nx;y\nm;kg\n1,5;2\n\n2,5;3\nTotal;5\n")
    assert (table.reading.separator, table.reading.decimal, table.reading.header_row) == (";", ",", 2)
    assert list(table.row_numbers) == [4, 6]
    assert [column.unit for column in table.columns] == ["m", "kg"]
    assert [f"row {row}" in note for row, note in zip((1, 3, 7), table.notes, strict=True)] == [True] * 3


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("1,2\n3,5\n4,9\n", {"x1": "1|3|4", "y": "2|5|9"}),
        ("1,2,3\n2,4,6\n3,5,9\n", {"x1": "1|2|3", "x2": "2|4|5", "y": "3|6|9"}),
        ("Title\n1.5 2\n3 5\n", {"x1": "1.5|3", "y": "2|5"}),
        ("a,1\nb,2\na,4\n", {"x1": "a|b|a", "y": "1|2|4"}),
        ("2001,1900\n2002,1950\n2003,2100\n", {"x1": "2001|2002|2003", "y": "1900|1950|2100"}),
        ("land,2019,2020\nA,1.5,2\nB,3,4\n", {"land": "A|B", "2019": "1.5|3", "2020": "2|4"}),
        ("2019,2020\n15,2\n30,4\n", {"2019": "15|30", "2020": "2|4"}),
        ("0,1,2\n0.5,1.5,2.5\n3.5,0.1,4.5\n", {"0": "0.5|3.5", "1": "1.5|0.1", "2": "2.5|4.5"}),
        ("x,2020,y\n1,2,3\n4,5,6\n", {"x": "1|4", "2020": "2|5", "y": "3|6"}),
        ("1st,2nd\n1,2\n4,5\n", {"1st": "1|4", "2nd": "2|5"}),
        ("id,10m,20m\na,1,2\nb,4,5\n", {"id": "a|b", "10m": "1|4", "20m": "2|5"}),
        ("NA,y\n1,2\n4,5\n", {"NA": "1|4", "y": "2|5"}),
        ("x\n1,5\n2,5\n", {"x": "1.5|2.5"}),
        ("x,y\n1,5\n2,5\n", {"x": "1|2", "y": "5|5"}),
        ("Flow rate\n1.5\n2.5\n", {"Flow rate": "1.5|2.5"}),
        ("x,y\n7,8\nbad,worse\n1,2\n2,4\n3,5\n", {"x": "7||1|2|3", "y": "8||2|4|5"}),
        ("x,y\nbad,7\n1,2\n2,4\n3,5\n", {"x": "|1|2|3", "y": "7|2|4|5"}),
        ("t,V\n1,2\n", {"t": "1", "V": "2"}),
        ("a,b\nu,v\nw,v\n", {"a": "u|w", "b": "v|v"}),
        ("Time (s) Force (N)\n1 2\n3 4\n", {"Time (s)": "1|3", "Force (N)": "2|4"}),
        ("Flow rate   Head loss\n1 2\n3 4\n", {"Flow rate": "1|3", "Head loss": "2|4"}),
        ("Sample id\tx\nSample 1\t2\nSample 2\t4\n", {"Sample id": "Sample 1|Sample 2", "x": "2|4"}),
        ('"x" "y"\n"1" 5 2\n"2" 3 4\n', {"column 1": "1|2", "x": "5|3", "y": "2|4"}),
        ("Rate,1\nGain,2\nBias,3\n\nname,y\na,5\nb,6\n", {"name": "a|b", "y": "5|6"}),
        ("id,y\n#1,5\n#2,6\n", {"id": "#1|#2", "y": "5|6"}),
        ("sex,y\nTotal,9\nF,4\nTotal,8\n", {"sex": "Total|F|Total", "y": "9|4|8"}),
        ("who,y\nAnn,9\nBo,4\nMax,8\n", {"who": "Ann|Bo|Max", "y": "9|4|8"}),
        ('size,y\n5" pipe,1\n"a\nb, c",2\n', {"size": '5" pipe|a\nb, c', "y": "1|2"}),
        ("x,y,remark\n1,2\n3,4,odd\n5,6\n", {"x": "1|3|5", "y": "2|4|6", "remark": "|odd|"}),
    ],
)
def test_headers_are_told_from_data(read, shown, text, cells):
    assert shown(read(text)) == cells


def test_the_user_can_choose_the_separator_and_the_header_row(read, shown):
    assert shown(read("7,8\n1,2\n3,4\n", header_row=1)) == {"7": "1|3", "8": "2|4"}
    assert shown(read("2019,2020\n1,2\n3,4\n", header_row=0))["x1"] == "2019|1|3"
    assert shown(read("a,b\nc,d\n1,2\n", header_row=2)) == {"c": "1", "d": "2"}
    assert shown(read("1,5\n2,5\n", separator=";")) == {"y": "1.5|2.5"}


def test_odd_names_stay_as_written_and_are_told_apart(read):
    table = read('a,a,,a (2),<b>x</b>,=1+1,"l\nm","q""r",温度\n1,2,3,4,5,6,7,8,9\n')
    assert table.names == ("a", "a (3)", "column 3", "a (2)", "<b>x</b>", "=1+1", "l\nm", 'q"r', "温度")
    assert [column.values[0] for column in table.columns] == list(range(1, 10))


@pytest.mark.parametrize("text", [PLAIN.replace("25,4", "2,500,4"), SPACED.replace("25   4", "4")])
def test_a_row_whose_cells_have_shifted_counts_as_missing(read, shown, text):
    table = read(text)
    assert shown(table)["y"] == "-3||5.25|6"
    assert "row 3" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (",,\n,,\n", "empty"),
        (HEADER, "no rows"),
        ("x,y\n1,5,2,5,7\n3,5,4,5,7\n", "2 names but the rows below have 5"),
        ("x,y\n1,5,2,5\n3,4\n3,5,4\n1,2\n", "do not fit"),
        ('a,y\n"open,1\nb,2\nc,3\n', "Row 2 opens a quotation mark"),
        ('a,y\nb,1\n",2\n",3\nc,4\n', "Row 3 opens a quotation mark"),
        ('{"x": [1, 2]}', "JSON"),
        ("<html><table></table></html>", "HTML"),
        (b"\x1f\x8b\x08\x00", "compressed"),
        (random.Random(0).randbytes(5000), "binary|neither"),
        (bytes(5000), "binary|neither"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"PAR1\x15 and no more", "damaged"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "reading",
    [{"encoding": "klingon"}, {"encoding": "hex"}, {"header_row": 99}, {"separator": "ab"}, {"decimal": "x"}],
)
def test_an_impossible_reading_is_refused(read, reading):
    with pytest.raises(UserError):
        read(PLAIN, **reading)


def test_any_text_gives_a_table_or_a_message(read):
    rng = random.Random(1)
    pieces = [
        *',,,;;\t  \n\n\n\n"#%-.|é\0',
        "1",
        "25",
        "1.234",
        "x",
        "NA",
        "Total",
        "01/02/2024",
        "1:30",
        "1e999",
        "٣",
    ]
    tables = 0
    for _ in range(250):
        try:
            table = read("".join(rng.choices(pieces, k=rng.randint(1, 40))))
        except UserError:
            continue
        tables += 1
        assert table.rows and all(table.names) and len(set(table.names)) == len(table.names)
        assert all(len(column.values) == table.rows for column in table.columns)
    assert tables > 100


@pytest.mark.parametrize("name", ["Δt", "µ", "Ω", "x²", "a−b", "é"])
@pytest.mark.parametrize("rows", [1, 3, 10])
def test_valid_utf_8_is_read_as_utf_8_however_short(read, name, rows):
    table = read(f"{name},x1,x2,y\n" + "3.5478,2.0791,1.1639,8.4964\n" * rows)
    assert (table.names[0], table.reading.encoding) == (name, "utf-8")


def test_utf_16_without_its_mark_must_be_named(read):
    with pytest.raises(UserError, match="utf-16-le"):
        read(PLAIN.encode("utf-16-le"))
    assert read(PLAIN.encode("utf-16-le"), encoding="utf-16-le").names == ("x", "load", "y")


@pytest.mark.parametrize("line", ["setting_{0}: {0}", "gain {0} = 0.5", "# step {0} of 9", "key_{0},{0}"])
@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("length", [60, 1500])
def test_a_preamble_longer_than_the_table_is_skipped(read, line, separator, length):
    rows = "a,b,y\n" + "".join(f"{row}.5,{row % 3},{row * row}\n" for row in range(12))
    table = read("".join(line.format(at) + "\n" for at in range(length)) + rows.replace(",", separator))
    assert (table.names, table.rows, table.reading.header_row) == (("a", "b", "y"), 12, length + 1)
    assert f"{length - 5:,} more above the table" in table.notes[0]


def test_first_rows_with_few_numbers_are_no_preamble(read):
    table = read(",a,y\n" + "part,1,\n" * 80 + "part,2,3\n" * 20)
    assert (table.names[1:], table.rows) == (("a", "y"), 100)
