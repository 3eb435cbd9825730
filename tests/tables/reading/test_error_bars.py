"""Error bars in cells and in columns of their own."""

import pytest

from srcore.tables.recipe import Recipe
from srcore.tables.roles import assign_roles


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("sign", [" ± ", "±", " +/- "])
def test_values_are_read_and_their_error_bars_become_columns(read, shown, separator, sign):
    text = "i|v\n2e-08~2e-10|0.78~0.02\n4.4e-08~4e-10|-0.82~0.03\n9.5e-08~9e-10|0.86\n"
    table = read(text.replace("|", separator).replace("~", sign))
    assert shown(table) == {
        "i": "2e-08|4.4e-08|9.5e-08",
        "i error": "2e-10|4e-10|9e-10",
        "v": "0.78|-0.82|0.86",
        "v error": "0.02|0.03|",
    }
    assert [column.position for column in table.columns] == [0, None, 1, None]
    roles = assign_roles(table, Recipe())
    assert (roles.target.name, roles.default_inputs) == ("v", ("i",))


@pytest.mark.parametrize(
    ("cell", "value", "error"),
    [
        ("(1.5+/-0.2)e-03", 0.0015, 0.0002),
        ("1,5 ± 0,2 kg", 1.5, 0.2),
        ("−1.5 ± .2", -1.5, 0.2),
        ("150 ± 2%", 150, 0.02),
    ],
)
def test_error_bars_are_read_as_people_write_them(read, cell, value, error):
    table = read(f"x;v\n1;{cell}\n2;{cell}\n")
    assert (table.column("v").values[0], table.column("v error").values[0]) == (value, error)


def test_a_second_file_may_have_error_bars_or_not(read, shown):
    plain, barred = "x,y\n1.5,2\n", "x,y\n1.5 ± 0.1,2\n"
    assert shown(read(barred, read(plain)))["x"] == shown(read(plain, read(barred)))["x"] == "1.5"


def test_text_that_holds_the_sign_stays_whole(read):
    assert read("part,y\nM6 ± 1 bolt,1\nM8 ± 2 nut,2\n").names == ("part", "y")


@pytest.mark.parametrize(
    ("name", "last", "target"),
    [
        ("yerr", 1, "y"),
        ("sigma_y", 1, "y"),
        ("Y SD (m)", 1, "y"),
        ("y_error", -1, "y_error"),
        ("error", 1, "error"),
    ],
)
def test_a_column_named_as_anothers_error_bars_has_no_default_role(read, name, last, target):
    roles = assign_roles(read(f"x,y,{name}\n1,2,0.1\n2,5,0.3\n4,6,{last}\n"), Recipe())
    assert roles.target.name == target
    assert name not in roles.default_inputs
