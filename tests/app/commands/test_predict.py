import csv
import io

import numpy as np
import pytest
import sympy

from srcore.store.catalog import open_run
from srcore.workbench.guesses import openable
from tests.pooled import stored, triangle_file


@pytest.fixture
def found(cli, noisy_file):
    return cli(
        "search", noisy_file, "--guesses=1500", "--seed=1", "--workers=1", "--validation=0", "--json"
    ).json()


@pytest.fixture
def predict(cli, found, tmp_path):
    def run(text, *options):
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        result = cli("predict", found["id"], tmp_path / "new.csv", *options)
        result.rows = list(csv.reader(io.StringIO(result.out)))
        return result

    return run


def test_every_model_predicts_as_printed_and_with_the_error_shown(found, predict, noisy_file):
    for model in found["front"]:
        a, b, y, _, _, predicted = np.array(
            predict(noisy_file.read_text(), "--model", model["id"]).rows[1:], float
        ).T
        printed = sympy.lambdify(sympy.symbols("a b"), sympy.sympify(model["formula"]))(a, b)
        assert predicted == pytest.approx(printed + 0 * y, rel=1e-9)
        assert np.sqrt(np.mean((predicted - y) ** 2)) == pytest.approx(model["train_error"], rel=1e-9)


def test_a_clicked_guess_predicts_with_the_error_plotted(found, predict, noisy_file):
    spot = openable(open_run(found["id"]))[-1]
    *_, y, _, _, predicted = np.array(predict(noisy_file.read_text(), "--model", spot.id).rows[1:], float).T
    assert spot.id.startswith("g")
    assert np.log10(np.mean((predicted - y) ** 2)) / 2 == pytest.approx(spot.log_error, abs=1e-9)


def test_columns_are_matched_by_name_and_every_row_is_kept(found, predict):
    result = predict("b,site,a\n2,north,1.5\n,south,2\n3,east,2\n")
    assert result.rows[0] == [
        "b",
        "site",
        "a",
        "far_from_training_rows",
        "outside_training_range",
        "prediction",
    ]
    assert result.rows[2] == ["", "south", "2", "0", "0", ""] and "'b' has no value" in result.err
    assert [float(result.rows[row][-1]) for row in (1, 3)] == pytest.approx([3.2, 6.2], abs=0.1)
    assert predict("b,a\n2,1.5\n", "--model", found["recommended"]).rows[1][-1] == result.rows[1][-1]


def test_rows_outside_the_training_range_are_marked(predict, noisy_file):
    assert {row[-2] for row in predict(noisy_file.read_text()).rows[1:]} == {"0"}
    result = predict("a,b,y\n2,2,900\n3.5,2,4\n2,0.5,4\n")
    assert [row[-2] for row in result.rows[1:]] == ["0", "1", "1"] and all(row[-1] for row in result.rows)
    assert "Outside the training range of 'a' (1.0" in result.err and "2 rows" in result.err


def test_a_row_in_an_empty_corner_is_marked_although_each_input_is_in_range(cli, tmp_path):
    run = stored(triangle_file(tmp_path / "table.csv"), ["a", "a + b"])
    (tmp_path / "new.csv").write_text("a,b\n0.3,0.3\n0.85,0.85\n")
    result = cli("predict", run.id, tmp_path / "new.csv")
    assert [line.split(",")[2:4] for line in result.out.split()[1:]] == [["0", "0"], ["1", "0"]]
    assert "far from every training row: 1 row, from row 3" in result.err
    assert "far from" not in cli("predict", run.id, tmp_path / "new.csv", "--model=m1").err


def test_only_the_columns_that_the_formula_uses_get_notes_on_their_reading(predict):
    notes = predict("a,b,share,depth\n2,2,5%,-999\n2,-999,7%,3\n1.5,2,9%,4\n").err
    assert "'b' is -999" in notes and "share" not in notes and "depth" not in notes


def test_a_missing_column_is_named(predict):
    result = predict("a,c\n1,2\n")
    assert (result.code, result.out) == (2, "") and "'b'" in result.err


def test_text_stays_text_in_a_spreadsheet(predict):
    result = predict('a,b,=1+1,prediction,n\n1,2,=SUM(A1),@x,-3\n2,2,"say ""hi"", 温度",ok,123456789012345\n')
    assert result.rows[0] == [
        "a",
        "b",
        "'=1+1",
        "earlier prediction",
        "n",
        "far_from_training_rows",
        "outside_training_range",
        "prediction",
    ]
    assert [row[2:5] for row in result.rows[1:]] == [
        ["'=SUM(A1)", "'@x", "-3"],
        ['say "hi", 温度', "ok", "123456789012345"],
    ]


def test_a_long_code_is_never_repeated_rounded(predict):
    result = predict("a,b,serial\n1,2,1234567890123456789\n2,2,1234567890123456711\n")
    assert [row[2] for row in result.rows[1:]] == ["1234567890123456789", "1234567890123456711"]


def test_the_files_cells_come_back_as_written(predict):
    lines = [
        "a,b,code,version,day,ok,share,change,gap",
        "1.50,2,00123,1.10,03/04/2024,Yes,12%,-1.5e3,NA",
        "2.0,2e0,0123,1.1,05/04/2024,no,-7.0%,+2,7",
    ]
    result = predict("\n".join(lines))
    assert [",".join(row[:-3]) for row in result.rows] == lines and "\n1.50,2,00123,1.10," in result.out
    assert predict("a;b;c\n1,50;2;1.234,50\n2;2;-0,10\n").rows[1][:3] == ["1,50", "2", "1.234,50"]


def test_a_negative_amount_comes_back_as_written_however_it_is_spelt(predict):
    cells = ["-5 °C", "-1 234,5", "-1'234", "-0.5 ± 0.1 V", "-2e-3+/-1e-4", "-3 m/s²", "-0:30", "-$5", "-"]
    result = predict("a,b,n\n" + "".join(f'1,2,"{cell}"\n' for cell in [*cells, "-1 SUM(A1)", "-1 a|b!c"]))
    assert [row[2] for row in result.rows[1:]] == [*cells, "'-1 SUM(A1)", "'-1 a|b!c"]


def test_no_cell_among_numbers_runs_in_a_spreadsheet(predict):
    cells = ["-1+2", "+A1", "-2*SUM(A1)", "=3", "x;=1", "x\r=1", *map(str, range(-30, 30, 2))]
    result = predict("a,b,n\n" + "".join(f'1,2,"{cell}"\n' for cell in cells))
    assert [row[2] for row in result.rows[1:5]] == [f"'{cell}" for cell in cells[:4]]
    assert [row[2] for row in result.rows[7:]] == cells[6:] and ',"x;=1",' in result.out
