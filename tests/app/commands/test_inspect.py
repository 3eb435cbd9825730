import json

import pytest
from paretoscope.cli import main


@pytest.fixture
def inspect(tmp_path, capsys):
    def inspect(text, *options):
        (path := tmp_path / "table.csv").write_text(text, encoding="utf-8")
        status = main(["inspect", str(path), *options])
        return status, *capsys.readouterr()

    return inspect


def test_json_gives_rows_columns_and_notes(inspect):
    status, out, _ = inspect("Title\nkind;x;big\na;1,5;1e308\na;?;1e308\nb;2,5;1e308\n", "--json")
    document = json.loads(out)
    assert (status, document["rows"], len(document["notes"])) == (0, 3, 1)
    kind, x, big = document["columns"]
    assert kind == {"name": "kind", "kind": "category", "missing": 0, "values": ["a", "b"]}
    assert x == {"name": "x", "kind": "numeric", "missing": 1, "min": 1.5, "max": 2.5, "mean": 2.0}
    assert big["mean"] == pytest.approx(1e308)


def test_a_column_in_doubt_shows_no_figures_until_an_option_settles_it(inspect):
    text = "x\tday\n1,234\t01/02/2024\n"
    assert all(
        set(column) == {"name", "kind", "missing", "doubt"}
        for column in json.loads(inspect(text, "--json")[1])["columns"]
    )
    x, day = json.loads(inspect(text, "--json", "--decimal", "point", "--date-order", "dmy")[1])["columns"]
    assert (x["max"], day["first"]) == (1234, "2024-02-01")


def test_the_summary_names_the_reading_and_keeps_names_as_text(inspect):
    _, out, _ = inspect("a\x1b[2Jb;y\n1,5;2\n")
    assert "--separator semicolon --decimal comma --header-row 1" in out
    assert "\x1b" not in out


def test_a_mistake_exits_with_2_and_one_message(inspect):
    status, out, err = inspect("x,y\n")
    assert (status, out, err.count("\n")) == (2, "", 1)
