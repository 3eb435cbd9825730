import numpy as np
import pandas as pd
import pytest

from srcore import BoostedGPRegressor, ParetoGPClassifier, ParetoGPRegressor, ParetoGPTransformer
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe


@pytest.mark.parametrize("kind", [BoostedGPRegressor, ParetoGPRegressor, ParetoGPTransformer])
@pytest.mark.parametrize("bad", [None, np.inf, pd.NA])
def test_a_target_of_objects_must_be_finite(table, noisy, kind, bad):
    y = noisy.to_numpy(object)
    y[3] = bad
    with pytest.raises(ValueError, match="^y .* position 3"):
        kind(guesses=50).fit(table, y)


def test_pandas_missing_value_is_named_wherever_it_stands(table, noisy):
    gappy, labels = table.astype(object), pd.Series(["on", "off"] * 40, dtype="string")
    gappy.iloc[3, 1] = labels[3] = pd.NA
    fitted = ParetoGPRegressor(guesses=50).fit(table, noisy)
    for name, call in [
        ("X", lambda: fitted.predict(gappy)),
        ("X", lambda: ParetoGPRegressor(guesses=50).fit(gappy.to_numpy(), noisy)),
        ("y", lambda: ParetoGPClassifier(guesses=50).fit(table, labels)),
        ("sample_weight", lambda: ParetoGPRegressor(guesses=50).fit(table, noisy, gappy.b)),
    ]:
        with pytest.raises(ValueError, match=f"^{name} has a missing value .* position 3"):
            call()


@pytest.mark.parametrize("scale", [1e-200, 1e300])
def test_the_score_does_not_hang_on_the_units(table, noisy, scale):
    fitted = ParetoGPRegressor(guesses=300, random_state=0).fit(table, noisy * scale)
    misses = fitted.predict(table) / scale - noisy
    assert fitted.score(table, noisy * scale) == pytest.approx(1 - (misses**2).mean() / noisy.var(ddof=0))


@pytest.mark.filterwarnings("ignore:.*has no value on 1 of 80 rows")
@pytest.mark.parametrize("classes", [("off", "on"), (0, 1), ("low", "middle", "high")])
def test_a_row_without_a_value_gets_no_class(table, classes):
    y = np.array(classes)[pd.qcut(table.a, len(classes), labels=False)]
    fitted = ParetoGPClassifier(guesses=600, run_name="gaps", random_state=0).fit(table, y)
    loaded, gappy = ParetoGPClassifier.from_run("gaps"), table.copy()
    gappy.iloc[0] = np.nan
    labels, right = loaded.predict(gappy), fitted.predict(table) == y
    assert pd.isna(labels[0]) and list(labels[1:]) == list(fitted.predict(table)[1:])
    assert np.isnan(loaded.predict_proba(gappy)[0]).all()
    assert loaded.score(gappy, y) == right[1:].sum() / 80


def test_a_loaded_run_takes_the_placeholder_of_its_file_as_missing(table, noisy, tmp_path):
    table.loc[0, "a"] = -999
    table.assign(y=noisy).to_csv(tmp_path / "gaps.csv", index=False)
    run = create(
        read_table(tmp_path / "gaps.csv"), Recipe(), Settings(guesses=500, seed=1, workers=1), "gaps"
    )
    drive(run.id)
    with pytest.warns(RuntimeWarning, match="no value on 1 of 80 rows, first at position 0"):
        ParetoGPRegressor.from_run(run.id).predict(table)
