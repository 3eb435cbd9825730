"""Names and numbers that trip up symbolic regression, from a file through the command line and back."""

import csv
import io
import json

import numpy as np
import pytest
import sympy
from paretoscope.cli import main

from srcore.expressions.parsing import parse
from srcore.expressions.tree import columns_used, evaluate, nodes
from srcore.store.catalog import open_run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

A, B, C, NOISE = np.random.default_rng(0).uniform(1, 5, (4, 100))
NOISE = NOISE - 3


@pytest.fixture
def save(tmp_path):
    """Saves columns, as a dict or as pairs of a name and its values."""

    def save(columns, name="table.csv"):
        names, values = zip(*(columns.items() if isinstance(columns, dict) else columns), strict=True)
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([names, *zip(*values, strict=True)])
        return str(tmp_path / name)

    return save


@pytest.fixture
def search(save, capsys):
    def search(columns, *options, guesses=8000):
        fixed = ["--json", "--seed=1", "--workers=2", f"--guesses={guesses}"]
        code = main(["search", save(columns), *fixed, *options])
        printed = capsys.readouterr()
        assert code == 0, printed.err
        run = json.loads(printed.out)
        assert run["status"] == "finished" and "Warning" not in printed.err
        return run

    return search


@pytest.fixture
def predict(save, capsys):
    def predict(run, columns, model=None):
        options = ["--model", model["id"]] if model else []
        code = main(["predict", run["id"], save(columns, "new.csv"), *options])
        printed = capsys.readouterr()
        assert code == 0, printed.err
        _, *rows = csv.reader(io.StringIO(printed.out))
        return np.array([float(row[-1] or "nan") for row in rows])

    return predict


def recommended(run):
    return next(model for model in run["front"] if model["id"] == run["recommended"])


def tree_of(run, model):
    return parse(model["formula"], run["inputs"])


def values_of(run, model, *inputs):
    return evaluate(tree_of(run, model), np.array(inputs, dtype=float))


def assert_recommends(run, expected, *inputs, size):
    """The recommended formula is no larger than the law, and gives its values."""
    model = recommended(run)
    assert model["size"] <= size, model
    np.testing.assert_allclose(values_of(run, model, *inputs), expected, rtol=1e-9, err_msg=model["formula"])


@pytest.mark.parametrize(
    "names",
    [
        ("N", "E", "I"),
        ("S", "pi", "gamma"),
        ("lambda", "sin", "exec"),
        ("Post Hour", "yield %", "T [°C]"),
        ("a/b", "Größe", "温度"),
        ("2020", "<b>x</b>", "$x$"),
        ("%{y}", "a_b^c", "=1+1"),
        ('say "x"', "it's `x`", "two\nlines"),
        ("x2", "x1", "x10"),
    ],
    ids=ascii,
)
def test_any_name_is_a_plain_variable_that_keeps_its_own_values(search, predict, names):
    columns = dict(zip(names, (A, B, C), strict=True))
    run = search({**columns, "y": A / B - C}, guesses=4000)
    assert [name.split() for name in run["inputs"]] == [name.split() for name in names]
    assert_recommends(run, A / B - C, A, B, C, size=5)
    np.testing.assert_allclose(predict(run, columns), A / B - C, rtol=1e-9)


def test_two_columns_of_one_name_and_one_of_none_are_usable_and_told_apart(search, predict):
    columns = [("x", A), ("x", B), ("", C)]
    run = search([*columns, ("y", A / B - C)])
    assert len(set(run["inputs"])) == 3 and all(run["inputs"])
    assert_recommends(run, A / B - C, A, B, C, size=5)
    np.testing.assert_allclose(predict(run, columns), A / B - C, rtol=1e-9)


def test_prediction_matches_columns_by_name_and_names_a_missing_one(search, predict, save, capsys):
    run = search({"a": A, "b": B, "unused": C, "y": A / B})
    np.testing.assert_allclose(predict(run, {"extra": C, "b": B, "a": A}), A / B, rtol=1e-9)
    assert main(["predict", run["id"], save({"a": A, "extra": B})]) == 2
    assert "needs 'b'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options", [(), ("--operators=add,mul,neg,abs,inverse,cube,cbrt,pow,tanh,min,max",), ("--log-target",)]
)
def test_formula_predictions_and_errors_agree_for_every_model_on_a_front(search, predict, options):
    y = 9 + A * np.sin(B) + np.sqrt(C) + NOISE / 10
    columns = {"a": A, "b": B, "c": C, "y": y}
    run = search(columns, "--validation=0.2", "--loss=squared", *options)
    held_out = open_run(run["id"]).dataset.held_out
    assert len(run["front"]) >= 5
    for model in run["front"]:
        predicted = predict(run, columns, model)
        by_sympy = sympy.lambdify(sympy.symbols("a b c"), sympy.parse_expr(model["formula"], evaluate=False))
        with np.errstate(all="ignore"):
            printed = np.broadcast_to(np.real(by_sympy(A, B, C)), y.shape)
        np.testing.assert_allclose(printed[~held_out], predicted[~held_out], rtol=1e-9, err_msg=str(model))
        misses = np.log(predicted / y) if "--log-target" in options else predicted - y
        for rows, shown in ((~held_out, model["train_error"]), (held_out, model["validation_error"])):
            error = np.sqrt(np.mean(misses[rows] ** 2))
            assert np.isnan(error) if shown is None else error == pytest.approx(shown, rel=1e-9)


def test_there_is_no_hidden_guard_near_zero(search):
    x = np.geomspace(1e-5, 1e-3, 100)
    assert_recommends(search({"x": x, "y": 1 / x}), [1e12, -1e9], [1e-12, -1e-9], size=3)


@pytest.mark.parametrize(("scale", "unit"), [(1.7e23, 1), (1e-30, 1), (2.5, 1e12)])
def test_huge_and_tiny_numbers_are_found_like_any_other(search, scale, unit):
    a, b = A * unit, B * unit
    assert_recommends(search({"a": a, "b": b, "y": scale * a * b}), scale * a * b, a, b, size=5)


def test_a_large_offset_does_not_drown_the_slope(search):
    x = np.linspace(0, 1, 100)
    run = search({"x": x, "y": 1e9 + 2 * x})
    at_zero, far = values_of(run, recommended(run), [0, 1000])
    assert recommended(run)["size"] <= 5
    assert at_zero == pytest.approx(1e9, abs=1e-5) and far - at_zero == pytest.approx(2000, rel=1e-5)


def test_a_steep_exponential_is_found_without_warnings(search):
    x = np.arange(100)
    assert "exp(x)" in [model["formula"] for model in search({"x": x, "y": np.exp(x)})["front"]]


def test_roots_and_logarithms_of_negative_numbers_fail_and_are_counted(search):
    x = np.r_[-1.0, A[1:]]
    run = search(
        {"x": x, "y": np.sqrt(abs(x)) + np.log(abs(x))}, "--operators=add,sqrt,log", "--validation=0"
    )
    assert 0 < run["guesses_failed"] < run["guesses"] == run["guesses_plotted"]
    for model in run["front"]:
        assert all(np.isfinite(evaluate(node, x[np.newaxis])).all() for node in nodes(tree_of(run, model)))


def test_cube_roots_of_negative_numbers_are_real(search):
    x = np.linspace(-8, 8, 100)
    run = search({"x": x, "y": np.cbrt(x)}, "--operators=add,sub,mul,div,cbrt")
    assert_recommends(run, [-3, 4], [-27, 64], size=2)
    assert sympy.parse_expr(recommended(run)["formula"]).subs("x", -27) == -3


@pytest.mark.parametrize("constant", [7.25, 0.1, 0])
def test_a_constant_target_gives_that_constant_at_once(search, constant):
    run = search({"x": A, "y": [constant] * 100}, guesses=10_000_000)
    assert [float(model["formula"]) for model in run["front"]] == [constant]
    assert run["guesses"] < 100_000
    assert any("nothing to explain" in note for note in run["notes"])


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"x": [1], "y": [2]}, "one row"),
        ({"x": [], "y": []}, "no rows"),
        ({"remark": [f"sample number {row}" for row in range(100)], "y": A}, "no numeric input"),
        ({"y": A}, "no numeric input"),
    ],
)
def test_a_table_that_cannot_be_searched_names_the_cause(save, capsys, columns, cause):
    assert main(["search", save(columns)]) == 2
    assert cause in capsys.readouterr().err


def test_six_planets_give_the_three_halves_power_from_all_six(search):
    distance, period = [0.387, 0.723, 1, 1.524, 5.203, 9.537], [87.97, 224.7, 365.26, 686.98, 4332.6, 10759]
    run = search({"distance": distance, "period": period}, guesses=30_000)
    assert run["rows"] == {"train": 6, "validation": 0}
    assert any("Nothing was held out" in note for note in run["notes"])
    far = np.array([0.1, 30, 1000])
    np.testing.assert_allclose(
        values_of(run, recommended(run), far), 365.25 * far**1.5, rtol=0.01, err_msg=str(recommended(run))
    )


@pytest.mark.parametrize("rows", [15, 100])
def test_pure_noise_is_explained_by_a_constant(search, rows):
    run = search({"a": A[:rows], "b": B[:rows], "c": C[:rows], "y": NOISE[:rows]}, guesses=30_000)
    assert columns_used(tree_of(run, recommended(run))) == [], recommended(run)


def test_more_columns_than_rows_with_a_constant_one_and_two_equal_ones(search):
    wide = {f"x{n}": values for n, values in enumerate(np.random.default_rng(1).uniform(1, 5, (40, 12)))}
    columns = {**wide, "one": [1] * 12, "twin": wide["x3"]}
    y = 2 * wide["x3"] + wide["x7"]
    run = search({**columns, "y": y}, f"--inputs={','.join(columns)}")
    assert_recommends(run, y, *columns.values(), size=5)


def test_weights_reach_fitting_scoring_and_picking(search):
    shifted = np.arange(100) % 2
    run = search(
        {"x": A, "w": np.where(shifted, 1e-6, 1), "y": 3 * A + 50 * shifted},
        "--weights=w",
        "--validation=0.2",
    )
    model = recommended(run)
    assert model["size"] == 3 and model["train_error"] < 0.1 and model["validation_error"] < 0.1, model
    np.testing.assert_allclose(values_of(run, model, A), 3 * A, rtol=1e-4)


def test_categories_dates_derived_columns_and_a_logarithm_predict_from_the_raw_file(search, predict):
    days, kind = np.arange(100), np.random.default_rng(2).choice(["new", "worn"], 100)
    columns = {"when": np.datetime64("2024-01-01") + days, "kind": kind, "a": A, "b": B}
    y = np.exp(days / 50 + (kind == "worn") + A / B)
    run = search({**columns, "y": y}, "--derive=ratio=a/b", "--inputs=when,kind,ratio", "--log-target")
    later = {name: values[90:] for name, values in columns.items()}
    np.testing.assert_allclose(predict(run, later), y[90:], rtol=1e-9)
