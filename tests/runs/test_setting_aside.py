from concurrent.futures import ThreadPoolExecutor

import pytest

from srcore.problem.losses import Loss
from srcore.problem.settings import Complexity
from srcore.runs import setting_aside, steering
from srcore.runs.driving import drive
from srcore.store import marks
from srcore.store.state import Status

CHANGES = [
    {"operators": ("add", "sub")},
    {"max_size": 4},
    {"max_height": 2},
    {"loss": Loss.RELATIVE},
    {"complexity": Complexity.EXPRESSIONAL},
]


@pytest.fixture(autouse=True)
def few_latest_models(monkeypatch):
    """As in a long run, or on a large table, where the models set aside are soon not among the latest."""
    monkeypatch.setattr(setting_aside, "_MOST_RESCORED", 1)


def resume(run, changes):
    steering.resume(run, None, {"guesses": 1} | changes)
    drive(run.id)


def trees(run):
    return {model.tree for model in run.summary().front}


def assert_nothing_is_lost(run, earlier):
    front = run.summary().front
    for old in earlier:
        assert any(
            new.complexity <= old.complexity and new.train_error <= old.train_error * (1 + 1e-6)
            for new in front
        )


@pytest.mark.parametrize("log_target", [False, True])
@pytest.mark.parametrize("change", CHANGES, ids=lambda change: next(iter(change)))
def test_undoing_a_change_on_resume_brings_the_models_back(new_run, change, log_target):
    if log_target and "loss" in change:
        change = {"loss": Loss.ABSOLUTE}
    run = new_run(guesses=1500, workers=1, seed=1, log_target=log_target)
    drive(run.id)
    before, first = run.summary().front, run.about.settings
    resume(run, change)
    resume(run, {name: getattr(first, name) for name in change})
    assert_nothing_is_lost(run, before)


def test_a_live_change_does_as_forecast_and_is_undone_step_by_step(new_run, wait_for):
    run = new_run(seconds=600, workers=1, seed=1, max_size=64, loss="squared")
    first = run.about.settings

    def apply(**changes):
        served, said = run.summary().state.requests, steering.forecast(run, changes)
        steering.change(run, changes)
        wait_for(lambda: run.summary().state.requests > served)
        assert said in marks.read(run.results)[-1].text
        return said

    with ThreadPoolExecutor() as threads:
        search = threads.submit(drive, run.id)
        try:
            wait_for(lambda: run.summary().state.guesses > 2000 or search.done())
            steering.pause(run)
            wait_for(lambda: run.summary().state.status == Status.PAUSED)
            before, ids = trees(run), run.summary().state.front
            assert apply(max_size=first.max_size + 1) == "" and run.summary().state.front == ids
            said = apply(operators=("add", "sub"))
            gone = before - trees(run)
            assert gone and f"sets aside {len(gone)} of the front's {len(before)} models" in said
            apply(max_size=3)
            apply(operators=first.operators)
            assert max(model.size for model in run.summary().front) <= 3
            assert "brings back" in apply(max_size=first.max_size)
            assert trees(run) == before
        finally:
            run.stop()
    search.result()
