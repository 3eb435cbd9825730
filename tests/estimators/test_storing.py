import _thread
import threading

import numpy as np
import pandas as pd
import pytest

from srcore import ParetoGPClassifier, ParetoGPRegressor, ParetoGPTransformer, load_run
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.store.catalog import list_runs, open_run
from srcore.store.state import Status
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.workbench.prediction import predict


def test_a_named_fit_is_a_run_that_loads_and_resumes(table, noisy):
    model = ParetoGPRegressor(guesses=1000, run_name="trial", warm_start=True, loss="absolute")
    model.fit(table, noisy).fit(table, noisy)
    (summary,) = list_runs()
    assert (summary.name, summary.about.target, summary.state.guesses) == ("trial", "out", 2000)
    assert list(open_run(summary.id).dataset.y) == list(noisy)
    loaded = load_run("trial")
    assert loaded.loss == "absolute" and loaded.front_.equals(model.front_)
    assert list(loaded.predict(table[["c", "a", "b"]].assign(more="text"))) == list(model.predict(table))
    assert ParetoGPTransformer.from_run(summary.id, n_components=2).transform(table).shape == (80, 2)
    with pytest.raises(ValueError, match="cannot load this run"):
        ParetoGPClassifier.from_run("trial")

    before = model.score(table, noisy)
    model.set_params(guesses=100).fit(table[5:], noisy[5:])
    assert len(list_runs()) == 2 and model.score(table, noisy) > before - 0.05


def test_a_fit_is_live_in_the_store_until_ctrl_c(table, noisy, wait_for):
    def interrupt():
        wait_for(lambda: any(run.front and run.state.status == Status.RUNNING for run in list_runs()))
        _thread.interrupt_main()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.warns(UserWarning, match="interrupted"):
        model = ParetoGPRegressor(seconds=60, run_name="live").fit(table, noisy)
    (summary,) = list_runs()
    assert summary.state.status == Status.STOPPED and list(model.front_.id) == list(summary.state.front)


@pytest.mark.parametrize("labels", [[False, True], [10, 2, -1]])
def test_classes_load_as_they_were(table, labels):
    y = np.array(labels)[table.to_numpy()[:, : len(labels)].argmax(axis=1)]
    model = ParetoGPClassifier(guesses=600, run_name="kinds").fit(table, y)
    loaded = load_run("kinds")
    assert loaded.classes_.tolist() == sorted(labels) and loaded.classes_.dtype == y.dtype
    assert np.array_equal(loaded.predict_proba(table), model.predict_proba(table))


def test_a_run_from_a_file_takes_the_files_columns(table, tmp_path):
    days = np.arange(len(table))
    frame = table[["a"]].assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))
    frame["grade"] = np.where(days % 2, "fine", "coarse")
    frame["y"] = frame.a + days / 20 + 3 * (days % 2)
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    run = create(read_table(path), Recipe(), Settings(guesses=3000, workers=1, seed=0), path.name)
    drive(run.id)
    loaded = load_run(run.id)
    assert len(loaded.sympy().free_symbols) == 3
    for rows in (frame, pd.read_csv(path)):
        assert loaded.predict(rows) == pytest.approx(predict(run, path).values)
    with pytest.raises(ValueError, match="needs 'grade'"):
        loaded.predict(frame[["a", "day"]])


def test_features_can_be_drawn_from_a_run_on_classes(table, noisy):
    ParetoGPClassifier(guesses=500, run_name="sorted", random_state=0).fit(table, noisy > noisy.median())
    features = ParetoGPTransformer.from_run("sorted", n_components=1)
    assert abs(features.features_.correlation[0]) > 0.5
    assert features.transform(table).shape == features.fit_transform(table, noisy).shape == (80, 1)
