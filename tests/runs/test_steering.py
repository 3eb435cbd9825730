import resource
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.origins import Origin
from srcore.problem.complexity import complexity
from srcore.problem.losses import Loss
from srcore.problem.settings import Complexity
from srcore.runs import steering
from srcore.runs.document import document
from srcore.runs.driving import drive, drive_in_turn
from srcore.search.typed_seeds import is_within_limits
from srcore.store import islands, lock, marks
from srcore.store.state import Phase, Status
from tests.made_up import tree_error


@pytest.fixture
def ended(new_run):
    run = new_run(guesses=1000, workers=1, seed=1)
    drive(run.id)
    return run


def go_on(run, formulas=(), **changes):
    assert steering.resume(run, None, {"guesses": 800} | changes, formulas)
    drive(run.id)
    result = document(run)
    assert result["guesses"] == result["guesses_plotted"]
    return run.summary()


@pytest.mark.parametrize("has_snapshots", [True, False])
def test_resuming_adds_to_the_run(ended, has_snapshots):
    before, arrivals = ended.summary().front, ended.arrivals()
    assert all(islands.read(ended.results)) and islands.read(ended.results)
    if not has_snapshots:
        islands.write(ended.results, ())
    after = go_on(ended, workers=2)
    assert (after.state.status, after.state.guesses) == (Status.FINISHED, 1800)
    for old in before:
        assert ended.model(old.id) == old
        assert any(
            new.complexity <= old.complexity and new.train_error <= old.train_error for new in after.front
        )
    assert ended.arrivals()[: len(arrivals)] == arrivals
    assert len({each.id for each in ended.arrivals()}) == len(ended.arrivals())


def test_a_run_at_its_limit_goes_on_for_as_long_again(ended):
    steering.resume(ended)
    assert steering.wanted_settings(ended).guesses == 2000
    with pytest.raises(UserError, match="already running"):
        steering.resume(ended)


def test_old_models_are_scored_again_before_they_compete(ended):
    old = ended.summary().front
    stored = [ended.results.get(f"model/{model.id}") for model in old]
    after = go_on(ended, loss=Loss.RELATIVE, complexity=Complexity.EXPRESSIONAL)
    settings, data = ended.about.settings, ended.dataset
    assert settings.loss == Loss.RELATIVE and document(ended)["error"] == "relative error"
    for model in (*after.front, *(ended.model(each.id) for each in old)):
        assert model.train_error == pytest.approx(tree_error(model.tree, data, ~data.held_out, settings))
        assert model.complexity == complexity(model.tree, data.inputs, settings)
    assert after.front[-1].train_error <= min(ended.model(each.id).train_error for each in old)
    assert not {model.id for model in old} & set(after.state.front)
    assert stored == [ended.results.get(f"model/{model.id}") for model in old]
    (mark,) = marks.read(ended.results)
    assert mark.rescored and "squared → relative" in mark.text


def test_small_errors_of_a_new_loss_are_not_lost_below_the_old_floor(new_run, tmp_path):
    file = tmp_path / "large.csv"
    file.write_text("x,y\n" + "".join(f"{x},{1e15 * (x + x % 3 / 100)}\n" for x in range(1, 40)))
    run = new_run(file, guesses=1000, workers=1)
    drive(run.id)
    after = go_on(run, loss=Loss.RELATIVE, guesses=500)
    assert run.results.get_json("bins")["floor"] < np.log10(after.front[-1].train_error or 1e-9)


def test_narrower_limits_leave_only_what_they_allow(ended):
    assert all(is_within_limits(model.tree, ended.about.settings) for model in ended.summary().front)
    after = go_on(ended, max_size=6, operators=("add", "mul"), guesses=50)
    assert after.front and max(model.size for model in after.front) <= 6
    assert "sets aside" in marks.read(ended.results)[0].text


@pytest.mark.parametrize(
    ("changes", "formulas", "words"),
    [
        ({"loss": Loss.LOG}, (), "predicts a number"),
        ({"seed": 5}, (), "cannot be changed"),
        ({"max_size": 0}, (), "must be from"),
        ({"seconds": -1}, (), "must be from"),
        ({"max_size": 3}, ["a*b + a/b"], "Cannot start from"),
    ],
)
def test_a_bad_change_leaves_the_run_as_it_was(new_run, changes, formulas, words):
    run = new_run()
    run.stop()
    with pytest.raises(UserError, match=words):
        steering.resume(run, None, changes, formulas)
    assert (
        run.summary().state.status == Status.STOPPED and steering.wanted_settings(run) == run.about.settings
    )


def test_a_stored_scheduler_is_never_reused(new_run):
    run = new_run(scheduler="tcp://127.0.0.1:1")
    run.stop()
    assert go_on(run, guesses=200).about.settings.scheduler is None


def test_a_paused_run_takes_changes_and_goes_on(new_run, wait_for):
    run = new_run(seconds=600, workers=1, loss="squared", max_size=3)
    with ThreadPoolExecutor() as threads:
        search = threads.submit(drive, run.id)
        try:
            wait_for(lambda: run.summary().state.guesses)
            steering.pause(run)
            wait_for(lambda: run.summary().state.status == Status.PAUSED)
            paused = run.summary().state
            steering.change(run, {"loss": Loss.ABSOLUTE, "max_size": 20}, ["k*a*b + c"])
            steering.add_time(run, 60)
            wait_for(lambda: run.about.settings.seconds == 660)
            assert run.summary().state.guesses == paused.guesses and run.summary().state.front != paused.front
            assert not steering.resume(run)
            wait_for(lambda: run.summary().state.guesses > paused.guesses or search.done())
        finally:
            run.stop()
    search.result()
    assert [mark.kind for mark in marks.read(run.results)] == ["paused", "changed", "changed"]
    assert [mark.time for mark in marks.read(run.results)] == pytest.approx([paused.seconds] * 3)
    assert (
        run.stream.over_time(None, (-50, 50), origin=Origin.TYPED).guesses["origin"] == Origin.TYPED
    ).any()


def test_a_run_ends_on_its_target_error_and_can_go_past_it(new_run):
    run = new_run(seconds=600, workers=1, loss="squared", target_error=0.1)
    drive(run.id)
    assert "target" in run.summary().state.message and run.summary().front[-1].train_error <= 0.1
    assert "guesses" in go_on(run).state.message


def test_a_run_ends_on_a_stall(new_run):
    run = new_run(seconds=600, workers=1, loss="squared", stall=0.01, max_size=5)
    drive(run.id)
    assert "stopped improving" in run.summary().state.message


def test_two_processes_cannot_drive_one_run(ended):
    with lock.held(ended.folder / "lock"), pytest.raises(UserError, match="Another process"):
        steering.resume(ended)
    assert ended.summary().state.status == Status.FINISHED


def test_a_full_disk_ends_the_run_and_it_resumes(ended):
    front, usual = ended.summary().front, resource.getrlimit(resource.RLIMIT_FSIZE)
    steering.resume(ended, 60)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, usual[1]))
    try:
        with pytest.raises(UserError, match="disk is full"):
            drive(ended.id)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert ended.summary().state.status == Status.FAILED and "disk is full" in ended.summary().state.message
    assert go_on(ended).front[-1].train_error <= front[-1].train_error


def test_queued_runs_stay_live_and_a_stopped_one_is_skipped(new_run, home, wait_for):
    first, second = new_run(guesses=300, workers=1), new_run(guesses=300, workers=1)
    with ThreadPoolExecutor() as threads, lock.held(home / "queue"):
        threads.submit(drive_in_turn, [first.id, second.id])
        wait_for(lambda: second.summary().state.phase == Phase.QUEUED)
        assert lock.is_held(second.folder / "lock")
        first.stop()
    states = [run.summary().state for run in (first, second)]
    assert [(state.status, state.guesses) for state in states] == [("stopped", 0), ("finished", 300)]
