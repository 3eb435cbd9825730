import numpy as np
import pytest

from srcore import ParetoGPRegressor
from srcore.store.catalog import open_run
from srcore.store.packing import pack, unpack

BARS = np.where(np.arange(80) % 2, 0.001, 1.0)


def regressor(**parameters):
    return ParetoGPRegressor(guesses=3000, random_state=0, **parameters)


def test_bars_are_a_column_or_an_array_and_precise_rows_decide(table):
    y = table.a * table.b + BARS * np.random.default_rng(0).normal(size=80)
    named, given = regressor(sigma="dy").fit(table.assign(dy=BARS), y), regressor().fit(table, y, sigma=BARS)
    assert named.formula() == given.formula() and named.inputs_ == ("a", "b", "c")
    for rows in (table, table.assign(dy=np.nan)):
        assert named.predict(rows) == pytest.approx(table.a * table.b, abs=0.002)


def test_a_stored_run_keeps_each_rows_bar(table, noisy, tmp_path):
    (id,) = regressor(run_name="bars").fit(table, noisy, sigma=BARS).run_ids_
    pack(open_run(id), tmp_path / "packed")
    assert unpack(tmp_path / "packed").dataset.sigma == pytest.approx(BARS)


@pytest.mark.parametrize(
    ("column", "arguments", "words"),
    [
        (None, {"sigma": BARS - 1}, "above zero"),
        (None, {"sigma": BARS[:5]}, "80 rows"),
        (None, {"sigma": ["wide"] * 80}, "must hold numbers"),
        (None, {"sigma": BARS, "sample_weight": BARS}, "sample_weight"),
        ("c", {"sigma": BARS}, "not both"),
        ("dy", {}, "with that column"),
    ],
)
def test_bars_that_make_no_sense_are_refused(table, noisy, column, arguments, words):
    with pytest.raises(ValueError, match=words):
        regressor(sigma=column).fit(table, noisy, **arguments)
