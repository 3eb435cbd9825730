import numpy as np
import pytest
import sympy


@pytest.fixture
def file(tmp_path):
    """`spare` has gaps, which must cost no rows."""
    x = np.linspace(1, 5, 30)
    y = 4 * np.exp(-0.5 * x + 0.01 * np.sin(40 * x)) * np.where(np.arange(30) % 2, 2, 1)
    lines = [f"{x[n]},{'ab'[n % 2]},{'' if n % 3 else n},{y[n]}" for n in range(30)]
    (path := tmp_path / "decay.csv").write_text("\n".join(["x,batch,spare,y", *lines]))
    return path


def test_the_document_holds_the_constants_and_the_formula_that_gives_its_sum(cli, file):
    document = cli("fit", file, "--formula", "a*exp(-b*x)", "--start", "a=100,b=9", "--json").json()
    x, y = np.loadtxt(file, delimiter=",", skiprows=1, usecols=(0, 3)).T
    predicted = sympy.lambdify("x", document["formula"])(x)
    assert document["rows"] == 30 and document["rss"] == pytest.approx(np.sum((predicted - y) ** 2))
    b = document["constants"]["b"]
    assert list(document["constants"]) == ["a", "b"] and abs(b["value"] - 0.5) < 2 * b["stderr"] < 0.2


def test_the_target_may_be_a_formula_and_a_category_an_indicator(cli, file):
    result = cli("fit", file, "--formula", "a - b*x + c*`batch = b`", "--target", "log(y)", "--json")
    values = [each["value"] for each in result.json()["constants"].values()]
    assert values == pytest.approx([np.log(4), 0.5, np.log(2)], abs=0.01)


def test_redundant_constants_are_flagged(cli, file):
    assert "the data do not determine it" in cli("fit", file, "--formula", "y = a*b/x").out
    assert cli("fit", file, "--formula", "a*b/x", "--json").json()["constants"]["a"]["stderr"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--formula", "a*(x"], "closing bracket is missing"),
        (["--formula", "y = a*y + x"], "'y' is the target"),
        (["--formula", "a*batch"], "`batch = b`"),
        (["--formula", "a*x + `batch = z`"], "no column called 'batch = z'"),
        (["--formula", "a*t"], "uses no column"),
        (["--formula", "a*x", "--start", "b=1"], "no constant to fit called 'b'"),
        (["--formula", "a*x", "--start", "a=one"], "--start takes names and numbers"),
        (["--formula", "a*x", "--target", "z"], "'z'"),
        (["--formula", "a*log(x - 2)"], "undefined in 8 rows, from row 2"),
    ],
)
def test_a_mistake_gets_one_message(cli, file, options, message):
    result = cli("fit", file, *options)
    assert (result.code, result.out) == (2, "") and message in result.err


def test_two_values_are_fitted_as_log_odds_unless_a_regression_is_asked_for(cli, tmp_path):
    (path := tmp_path / "doses.csv").write_text("dose,cured\n0,no\n0,no\n0,no\n0,yes\n1,no\n1,yes\n1,yes\n")

    def slope(*options):
        return cli("fit", path, "--formula", "a + b*dose", "--json", *options).json()["constants"]["b"]

    found = slope()
    assert [found["value"], found["stderr"]] == pytest.approx([np.log(6), np.sqrt(1 / 3 + 2 + 1 / 2)])
    assert slope("--positive", "no")["value"] == pytest.approx(-np.log(6))
    for option in ("--task=regression", "--loss=squared"):
        assert slope(option)["value"] == pytest.approx(2 / 3 - 1 / 4)
    assert "is for regression" in cli("fit", path, "--formula=a*dose", "--positive=no", "--loss=squared").err
