import numpy as np
import pytest
from scipy.optimize import curve_fit

from srcore.errors import UserError
from srcore.library.pooling import pool
from srcore.runs import steering
from srcore.runs.creation import create_again
from srcore.store.packing import pack, unpack
from srcore.tables.recipe import Recipe
from tests.pooled import stored

X = np.linspace(1, 5, 40)
BARS = np.where(np.arange(40) % 2, 0.01, 0.3)
Y = 2 * X + 1 + BARS * np.random.default_rng(0).normal(size=40)


@pytest.fixture
def file(tmp_path):
    def write(header="x,y,yerr", columns=(X, Y, BARS)):
        lines = (",".join(map(str, row)) for row in zip(*columns, strict=True))
        (path := tmp_path / "bars.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
        return path

    return write


def test_a_fit_is_the_least_chi_squared_and_says_what_its_errors_assume(cli, file):
    arguments = "fit", file(), "--formula", "a*x + b", "--sigma", "yerr"
    document = cli(*arguments, "--json").json()
    (a, b), covariance = curve_fit(lambda x, a, b: a * x + b, X, Y, sigma=BARS)
    found = document["constants"]["a"]
    assert (found["value"], found["stderr"]) == pytest.approx((a, covariance[0, 0] ** 0.5), rel=1e-5)
    assert document["chi_squared"]["reduced"] == pytest.approx(np.sum(((Y - a * X - b) / BARS) ** 2) / 38)
    printed = cli(*arguments).out
    assert "agrees with the error bars" in printed and "at face value" in printed


def test_a_column_that_looks_like_bars_is_offered(cli, file):
    path = file("x,y", (X, [f"{y} ± {bar}" for y, bar in zip(Y, BARS, strict=True)]))
    assert "--sigma 'y error'" in cli("inspect", path).out
    assert "--sigma 'y error'" in cli("fit", path, "--formula", "a*x").err


def test_a_bare_heading_for_bars_belongs_to_the_column_before_it(file):
    run = stored(file("x,y,Uncertainty"), ["x"])
    assert (run.about.target, run.about.inputs) == ("y", ("x",))
    assert any("--sigma Uncertainty" in note for note in run.about.notes)


def test_bars_bring_their_own_column_as_the_target_and_are_no_input(file):
    run = stored(file("y,yerr,x", (Y, BARS, X)), ["x"], Recipe(sigma="yerr"))
    assert (run.about.target, run.about.inputs) == ("y", ("x",))


def test_bars_in_percent_are_shares_of_the_target_and_a_row_without_one_is_left_out(file):
    run = stored(file("x,y,spread", (X, Y, ["", *["5%"] * 39])), ["x"], Recipe(sigma="spread"))
    assert run.dataset.sigma == pytest.approx(Y[1:] / 20)


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ((X, Y, [1, 0, *BARS[2:]]), [], "'yerr' is zero in row 3"),
        ((X, Y, -BARS), [], "'yerr' is negative in row 2"),
        ((X, Y, ["wide", "narrow"] * 20), [], "'yerr' must be numbers"),
        ((X, [f"{y} V" for y in Y], [f"{bar} mV" for bar in BARS]), [], "same unit"),
        ((X, ["ok", "failed"] * 20, BARS), ["--target=y"], "classes"),
        ((X, Y, BARS), ["--weights=x"], "Choose one"),
        ((X, Y, BARS), ["--target=yerr"], "is the target"),
        ((X, Y, BARS), ["--inputs=x,yerr"], "cannot also be an input"),
        ((X, Y, BARS), ["--loss=relative"], "'relative'"),
    ],
)
def test_bars_that_make_no_sense_are_refused_by_name(cli, file, columns, options, words):
    result = cli("search", file(columns=columns), "--sigma=yerr", *options)
    assert result.code == 2 and words in result.err


def test_a_run_with_bars_cannot_be_steered_to_a_relative_error(file):
    with pytest.raises(UserError, match="error bars"):
        steering.resume(stored(file(), ["x"], Recipe(sigma="yerr")), 1, {"loss": "relative"})


@pytest.mark.parametrize("log_target", [False, True])
def test_bars_and_their_weights_go_wherever_the_rows_go(file, tmp_path, log_target):
    run = stored(file(), ["2*x + 1"], Recipe(sigma="yerr"), log_target=log_target)
    pack(run, tmp_path / "packed")
    for each in (run, create_again(run), unpack(tmp_path / "packed"), pool([run.id])):
        assert each.dataset.sigma == pytest.approx(BARS)
        shares = each.dataset.weights * (BARS / Y**log_target) ** 2
        assert shares / shares[0] == pytest.approx(1)


def test_a_fit_of_the_logarithm_takes_the_bars_as_shares(cli, file):
    document = cli("fit", file(), "--formula", "a*x^b", "--sigma=yerr", "--log-target", "--json").json()
    slope, _ = np.polyfit(np.log(X), np.log(Y), 1, w=Y / BARS)
    assert document["constants"]["b"]["value"] == pytest.approx(slope)
