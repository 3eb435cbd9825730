"""Numbers, dates, kinds, and cells that can be read two ways."""

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.problem.preparation import prepare
from srcore.tables.recipe import Recipe, Task
from srcore.tables.table import Kind


@pytest.fixture
def column(read):
    def column(cells, name="v", separator="\t", trained=None, **reading):
        lines = [f'"{cell}"{separator}{row * 7 % 5}' for row, cell in enumerate(cells.split("|"))]
        return read("\n".join([f"{name}{separator}y", *lines]), trained, **reading)

    return column


@pytest.mark.parametrize("mark", ".,")
def test_every_float_reads_back_exactly(column, mark):
    values = np.random.default_rng(0).integers(0, 2**64, 3000, dtype=np.uint64).view(np.float64)
    values = values[np.isfinite(values)]
    table = column("|".join(map(repr, values.tolist())).replace(".", mark))
    assert np.array_equal(table.columns[0].values, values)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,234.5|987|1,200|12,34,567", "1234.5|987|1200|1234567"),
        ("1.234,5|987|1.200", "1234.5|987|1200"),
        ("1 234,5|1\xa0200|1\u202f000 000", "1234.5|1200|1000000"),
        ("1'234.5|1’200", "1234.5|1200"),
        ("−1.5|–2|3-|(4.5)|+5|1e−3", "-1.5|-2|-3|-4.5|5|0.001"),
        ("1.5D+03|2.5d-1|.5E0|3.|0.25-100", "1500|0.25|0.5|3|2.5e-101"),
        ("1.5×10^3|2 x 10^-2|3×10⁻²", "1500|0.02|0.03"),
        ("$1,200.50|-$3|$(4)|($5)|6", "1200.5|-3|-4|-5|6"),
        ("1,5 €|2 €", "1.5|2"),
        ("7%|12.3 %|-100%", "0.07|0.123|-1"),
        ("1.5 kg|2 kg|300 g|4 kg|5 kg", "1.5|2||4|5"),
        ("１２.５|3", "12.5|3"),
        ("1|10²|3|4|1½|6|7|8|9|10", "1||3|4||6|7|8|9|10"),
        ("1|?|NA|#DIV/0!|n/a|-|NULL|nan||2", "1|||||||||2"),
        ("1|inf|1e999|2|3|4", "1|||2|3|4"),
        ("1:30|0:00:05.5|1:00 PM|26:00:00", "5400|5.5|46800|93600"),
        ("1:07.5|12:14.5|0:03.25", "67.5|734.5|3.25"),
        ("1:30.5|1:31|75:10.5|-0:02|1:02:03", "90.5|91|4510.5|-2|3723"),
    ],
)
def test_numbers_are_read_as_people_write_them(column, shown, cells, expected):
    table = column(cells)
    assert (table.columns[0].kind, table.columns[0].doubt) == (Kind.NUMBER, None)
    assert shown(table)["v"] == expected


def test_new_rows_read_times_as_the_training_file_did(read, shown):
    trained = read("lap,start,y\n1:30.5,1:30,1\n1:29.2,2:45,2\n1:33.0,3:10,4\n")
    assert shown(read("lap,start\n1:31,1:31\n", trained)) == {"lap": "91", "start": "5460"}


@pytest.mark.parametrize("stray", ["broken", "<0.5", "12abc", "1.2.3", "3-4", "inf", "5 6", "(7"])
def test_a_stray_cell_is_reported_by_row_and_leaves_the_column_numeric(column, shown, stray):
    table = column(f"1|2|{stray}|1|2")
    assert shown(table)["v"] == "1|2||1|2"
    assert "row 4" in table.notes[0] and stray in table.notes[0]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("v", "a|b|a|b", Kind.CATEGORY),
        ("v", "2|4|more|2|4|more", Kind.CATEGORY),
        ("v", "1A|2B|1A|3C|2B|3C", Kind.CATEGORY),
        ("v", "ann|bo|cy|di", Kind.TEXT),
        ("v", "TRUE|false||True", Kind.BOOLEAN),
        ("v", "yes|no|yes", Kind.BOOLEAN),
        ("v", "|NA|", Kind.EMPTY),
        ("id", "1|2|3|4", Kind.ROW_NUMBER),
        ("", "0|1|2|4", Kind.ROW_NUMBER),
        ("x", "1|2|3|4", Kind.NUMBER),
        ("id", "0.1|0.2|0.5", Kind.NUMBER),
        ("date", "20240131|20240201", Kind.DATE),
        ("date", "45322|45323.5", Kind.DATE),
        ("updates", "45322|45323", Kind.NUMBER),
    ],
)
def test_kinds(column, name, cells, kind):
    assert column(cells, name).columns[0].kind is kind


def test_none_is_a_category_among_texts(column):
    assert column("None|mild|NA|None").columns[0].labels == ("None", "mild")


@pytest.mark.parametrize(
    "cells",
    [
        "2024-01-31|2024-02-01",
        "2024/1/31|2024/2/1",
        "31/01/2024|01/02/2024",
        "1/31/24|2/1/24",
        "31.01.2024|1.2.2024",
        "31 Jan 2024|1-Feb-24",
        "January 31, 2024|Thu, Feb 1st 2024",
        "2024-01-31T00:00:00Z|2024-02-01T05:30:00+05:30",
        "2024-01-30 20:30-0330|2024-02-01 12:00 AM",
        "45322|45323",
    ],
)
def test_dates_are_read_as_people_write_them(column, shown, cells):
    table = column(cells, "date")
    assert (shown(table)["date"], table.columns[0].doubt) == ("2024-01-31|2024-02-01", None)


def test_an_impossible_date_is_reported(column):
    table = column("2023-02-28|2023-02-29|2023-03-01")
    assert table.columns[0].missing == 1 and "row 3" in table.notes[0]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("01/02/2024|03/04/2024", "--date-order"),
        ("24-03-15|24-03-28", "--date-order"),
        ("13/01/2024|01/13/2024", "mixes day-first and month-first"),
        ("1,234|5,678", "--decimal"),
        ("1.234|1.235|1.236|1.237|1.238|2,5", "--decimal"),
        ("12%|15|20%", "percent"),
    ],
)
def test_a_column_with_no_likelier_reading_is_in_doubt_and_spares_the_others(column, cells, cause):
    table = column(cells)
    assert cause in table.columns[0].doubt
    assert table.columns[0].doubt in table.notes
    assert table.columns[1].doubt is None


def test_the_users_choice_settles_a_doubt(column, shown):
    assert shown(column("01/02/2024", date_order="mdy"))["v"] == "2024-01-02"
    assert shown(column("01/02/2024", date_order="dmy"))["v"] == "2024-02-01"
    assert shown(column("1,234", decimal="."))["v"] == "1234"
    assert shown(column("1,234", decimal=","))["v"] == "1.234"


@pytest.mark.parametrize("text", ["t;y\n27,3;1.234\n29;5\n", "t;y\n27;1.234\n29;5,5\n"])
def test_three_digits_after_a_point_need_the_users_word_among_decimal_commas(read, text):
    assert "--decimal" in read(text).column("y").doubt
    for mark, value in {".": 1.234, ",": 1234}.items():
        settled = read(text, decimal=mark)
        assert (settled.column("y").values[0], settled.column("y").doubt) == (value, None)
    assert read("t;y\n1,5;2.345\n", settled).column("y").values[0] == 2345


def test_three_digits_after_a_point_are_a_decimal_in_an_ordinary_file(read):
    table = read("t,y\n27,1.234\n29,5.678\n")
    assert (list(table.column("y").values), table.notes) == ([1.234, 5.678], ())


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("EU|NA|APAC|EU|NA|", "EU|NA|APAC|EU|NA|"),
        ("K|Na|Li|K|NA", "K|Na|Li|K|"),
        ("red|NA|blue|red", "red||blue|red"),
    ],
)
def test_na_is_a_label_among_its_like(column, shown, cells, expected):
    table = column(cells)
    assert shown(table)["v"] == expected
    assert "'NA' in row" in table.notes[0]


def test_na_means_in_a_second_file_what_it_meant_in_training(column, shown):
    assert shown(column("NA", trained=column("EU|NA|EU")))["v"] == "NA"
    assert shown(column("EU|NA", trained=column("EU|US|EU")))["v"] == "EU|"


def test_labels_that_differ_only_in_case_are_pointed_out(column):
    assert "'NORTH' beside 'North'" in column("North|NORTH|South|North|South|North").notes[0]


@pytest.mark.parametrize("form", ["({}+0.5j)", "{} - 2i", "{}e-3+1e-4i"])
@pytest.mark.parametrize("task", [None, *Task])
def test_a_complex_target_is_refused_by_name(read, form, task):
    table = read("x,y\n" + "".join(f"{row}.5,{form.format(row)}\n" for row in range(40)))
    for target in (None, "y"):
        with pytest.raises(UserError, match="'y' holds complex numbers"):
            prepare(table, Recipe(target, task=task), 0)


def test_other_columns_settle_a_doubt_with_a_note(read, shown):
    text = "t\ty\n27.3\t25,461\n29\t28,900\n"
    assert shown(read(text))["y"] == "25461|28900"
    assert "25,461 was read as 25461" in read(text).notes[0]
    assert shown(read(text, decimal=",")) == {"t": "27.3|29", "y": "25.461|28.9"}
    assert shown(read("a,b\n31/01/2024,01/02/2024\n"))["b"] == "2024-02-01"


def test_a_second_file_follows_training_where_it_is_silent(read, shown):
    trained = read(
        "n;day;code;on;y\n1.234,5;31/01/2024;A;yes;1\n2,5;01/02/2024;07;no;2\n3;02/02/2024;A;no;5\n"
    )
    table = read("on;code;day;n\n1;07;01/02/2024;1.234\n", trained)
    assert shown(table) == {"on": "true", "code": "07", "day": "2024-02-01", "n": "1234"}
    assert sum("as in training" in note for note in table.notes) == 2
    assert not any(column.doubt for column in table.columns)


def test_a_second_file_speaks_for_itself_where_it_can(read, shown):
    trained = read("n;day\n1,5;31/01/2024\n")
    assert shown(read("n,day\n1.25,01/31/2024\n", trained)) == {"n": "1.25", "day": "2024-01-31"}


@pytest.mark.parametrize(
    ("training", "second"),
    [
        ("n;y\n1,5;2\n", "n,y\n1.234,2\n"),
        ("n,y\n1.5,2\n", "n;y\n1,234;2\n"),
        ("n,y\n1.5,2\n", "n;y\n1.234;2,5\n"),
        ("n,y\n1.5 kg,2\n", "n,y\n1500 g,2\n"),
        ("n,y\n12%,2\n", "n,y\n12,2\n"),
    ],
)
def test_a_second_file_at_odds_with_training_is_in_doubt(read, training, second):
    assert read(second, read(training)).column("n").doubt


def test_a_second_file_keeps_rows_without_values(read, shown):
    trained = read("a,b,y\n1,2,3\n")
    assert shown(read("a,b\nbad,worse\n,\n1,2\nbad,\n", trained)) == {"a": "||1|", "b": "||2|"}
    assert shown(read("a\n1\n\n2\n\n", trained)) == {"a": "1||2"}


def test_a_second_file_without_header_or_target_keeps_its_names(read):
    assert read("1,2\n", read("1,2,4\n")).names == ("x1", "x2")
