from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.problem.losses import Loss
from srcore.runs.creation import create_again
from srcore.runs.document import document
from srcore.runs.driving import drive, drive_in_turn
from srcore.store.catalog import delete_run, list_runs
from srcore.store.state import Status


def test_a_run_ends_on_its_guesses_and_plots_every_one(new_run):
    run = new_run(guesses=8001)
    drive(run.id)
    result = document(run)
    assert (result["status"], result["guesses"], result["guesses_plotted"]) == ("finished", 8001, 8001)
    assert {result["elbow"], result["recommended"]} <= {model["id"] for model in result["front"]}
    assert result["front"][-1]["train_error"] < result["linear_error"]


def test_a_run_ends_on_time(new_run):
    run = new_run(seconds=0.4)
    drive(run.id)
    state = run.summary().state
    assert state.status == Status.FINISHED and "time" in state.message and state.seconds >= 0.4


def test_a_run_ends_early_on_an_exact_fit(new_run, tmp_path):
    file = tmp_path / "exact.csv"
    file.write_text("x,y\n" + "".join(f"{x},{3 * x * x}\n" for x in range(2, 60, 2)))
    run = new_run(file, seconds=600)
    drive(run.id)
    assert "exactly" in run.summary().state.message
    assert run.summary().recommended.train_error < 1e-9


def test_no_guess_lies_below_the_best_so_far(new_run):
    run = new_run(guesses=8000)
    drive(run.id)
    points, best = run.stream.over_time(None, (-50, 50)), run.best_so_far()
    steps = np.searchsorted([each.time for each in best], points.times + 1e-9) - 1
    assert steps.min() >= 0
    assert (points.guesses["log_error"] >= np.log10([each.train_error for each in best])[steps] - 1e-4).all()


def test_the_replay_ends_on_the_front(new_run):
    run = new_run(guesses=8000)
    drive(run.id)
    summary = run.summary()
    last = run.arrivals()[-1]
    before = set(run.front_at(np.nextafter(last.time, 0)))
    assert {model for model in summary.front if run.found_at(model.id) < last.time} <= before
    assert run.front_at(last.time) == summary.front


def test_the_run_is_unaffected_by_its_file_and_repeats_with_its_seed(new_run, noisy_file):
    run = new_run(guesses=3000, seed=3)
    noisy_file.unlink()
    same, other = create_again(run, run.about.settings), create_again(run)
    drive(run.id)
    drive(same.id)
    assert same.summary().front == run.summary().front != ()
    assert other.about.settings.guesses == 3000 and np.array_equal(other.dataset.y, run.dataset.y)


def test_stop_keeps_everything(new_run, wait_for):
    run = new_run(seconds=600, loss="squared")
    with ThreadPoolExecutor() as threads:
        threads.submit(drive, run.id)
        seen = wait_for(lambda: run.summary().state.guesses)
        run.stop()
    result = document(run)
    assert result["status"] == "stopped" and result["recommended"]
    assert result["guesses"] == result["guesses_plotted"] >= seen


def test_a_run_stopped_before_it_began_never_searches(new_run):
    run = new_run()
    run.stop()
    drive(run.id)
    assert (run.summary().state.status, run.summary().state.guesses) == (Status.STOPPED, 0)


def test_deleting_a_live_run_stops_it_first(new_run, wait_for, home):
    run = new_run(seconds=600, loss="squared")
    with ThreadPoolExecutor() as threads:
        search = threads.submit(drive, run.id)
        wait_for(lambda: run.summary().state.guesses)
        delete_run(run.id)
        search.result()
    assert list((home / "runs").iterdir()) == []


def test_a_run_is_searched_only_once(new_run):
    run = new_run(guesses=100)
    drive(run.id)
    with pytest.raises(UserError, match="already"):
        drive(run.id)
    assert run.summary().state.status == Status.FINISHED


def test_a_failed_search_says_why(new_run):
    run = new_run()
    (run.folder / "data.npz").write_bytes(b"not an archive")
    with pytest.raises(UserError):
        drive(run.id)
    assert run.summary().state.status == Status.FAILED and "damaged" in run.summary().state.message


def test_a_target_that_the_loss_cannot_score_leaves_no_run(new_run, tmp_path):
    file = tmp_path / "zero.csv"
    file.write_text("x,y\n1,2\n3,0\n4,5\n")
    with pytest.raises(UserError, match="row 3"):
        new_run(file, loss=Loss.RELATIVE)
    assert list_runs() == []


def test_the_error_that_auto_chose_holds_for_a_whole_race_and_for_running_again(new_run, growing_file):
    first = new_run(growing_file, guesses=3000)
    waiting = create_again(first)
    waiting.request_stop()
    assert waiting.about.settings.loss == Loss.AUTO
    drive_in_turn([first.id, waiting.id])
    chosen = first.about.settings.objective
    assert chosen.loss == Loss.PROPORTIONAL and document(first)["error"] == "proportional error"
    assert waiting.about.settings.objective == create_again(first).about.settings.objective == chosen
