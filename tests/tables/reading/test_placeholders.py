"""-999 and its like."""

import json

import pytest

from srcore.tables.reading import read_table
from srcore.tables.table import Spelling


def column(cells):
    return "v\n" + cells.replace("|", "\n")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1|-999|2", "1||2"),
        ("-12.5|-9999|-999.0|30|4", "-12.5|||30|4"),
        ("101300|-999.25|99800", "101300||99800"),
        ("-950|-999|-800|20", "-950|-999|-800|20"),
        ("-5000|-999|3000|3001", "-5000|-999|3000|3001"),
        ("-999|0|999|1998", "-999|0|999|1998"),
    ],
)
def test_a_placeholder_is_missing_only_far_from_the_other_values(read, shown, cells, expected):
    assert shown(read(column(cells)))["v"] == expected


def test_the_choice_is_shown_and_can_be_reversed(read, shown):
    table = read(column("1|-999|2"))
    assert table.reading.placeholders == "missing"
    assert "-999 in row 3, which counts as missing" in table.notes[0]
    assert shown(read(column("1|-999|2"), placeholders="keep"))["v"] == "1|-999|2"
    assert read(column("-950|-999|20")).reading.placeholders == "keep"
    assert shown(read(column("-950|-999|20"), placeholders="missing"))["v"] == "-950||20"


def test_a_second_file_follows_training(read, shown):
    second = column("-999|5")
    assert shown(read(second, read(column("1|2|3"))))["v"] == "|5"
    assert shown(read(second, read(column("1|-999|3"), placeholders="keep")))["v"] == "-999|5"
    assert shown(read(second, read(column("-1200|-700|3"))))["v"] == "-999|5"


def test_a_stored_spelling_keeps_its_placeholders_or_their_absence(read, tmp_path):
    spelling = read(column("1|-999|2")).column("v").spelling
    assert spelling.found_placeholders == (-999,)
    assert Spelling.from_json(json.loads(json.dumps(spelling.to_json()))) == spelling
    without = Spelling.from_json({"kind": "numeric", "decimal": None, "date_order": None, "unit": ""})
    assert read_table(tmp_path / "upload", known={"v": without}).column("v").values[1] == -999
