import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.origins import Origin
from srcore.expressions.tree import Parameter, Variable, call
from srcore.problem.front import front_of
from srcore.problem.model import Model, Scores
from srcore.store.run import Run
from srcore.store.spots import Spot
from srcore.store.state import Status
from srcore.store.writer import writing
from srcore.workbench.guesses import openable


def model(number, complexity, error, progress=0.5):
    tree = call("mul", Parameter(0.1 + number), Variable(0))
    return Model(f"m{number}", tree, Scores(3, complexity, error, math.inf), Origin.CROSSOVER, progress)


def test_the_front_replays_as_it_stood_after_each_round(feed):
    fed, random, fronts = feed(), np.random.default_rng(1), []
    for round in range(10):
        found = [model(round * 50 + n, int(random.integers(1, 20)), random.random()) for n in range(50)]
        fed.rounds(1, seconds=1, guesses=10, models=found)
        fronts.append(front_of(fed.models))
    assert fed.run.front_at(0.4) == ()
    assert [fed.run.front_at(round + 1) for round in range(10)] == fronts
    assert fed.run.summary().front == fronts[-1]
    assert [fed.run.model(each.id) for each in fed.models] == fed.models


def test_the_best_so_far_steps_down_when_each_model_was_found(feed):
    fed = feed().rounds(1, seconds=2, models=[model(0, 1, 9.0, 0.25), model(1, 5, 3.0, 0.5)])
    fed.rounds(1, seconds=2, models=[model(2, 3, 4.0, 0.25), model(3, 9, 0.0, 0.75)])
    assert [(each.id, each.time) for each in fed.run.best_so_far()] == [("m0", 0.5), ("m1", 1), ("m3", 3.5)]
    assert Spot("m3", 3.5, 9, -2) in openable(fed.run, (3, 4))


def test_the_dots_that_open_cover_the_run_and_mostly_stay_as_it_grows(feed):
    fed = feed().rounds(20, samples=100)
    spots = openable(fed.run, (0, math.inf), most=100)
    assert np.histogram([spot.time for spot in spots], 5, (0, 5.2))[0].min() > 10
    assert len({*spots} & {*openable(fed.rounds(1, samples=100).run, (0, math.inf), most=100)}) > 85


def test_samples_thin_out_but_a_guess_that_was_opened_or_pinned_stays(feed):
    fed = feed(disk_budget=20).rounds(22, samples=800)
    opened = openable(fed.run, (21.1 * 0.26, 21.9 * 0.26), most=5)[0]
    fed.run.keep([opened.id])
    before = fed.run.model(opened.id)
    assert opened.id.startswith("g21-") and fed.run.found_at("g21-1599")
    pinned = fed.run.model("g21-1598")
    fed.run.pin(pinned.id)
    fed.run.set_note(pinned.id, "<b>odd</b>\nbut good")
    fed.rounds(60, samples=800)
    assert fed.run.found_at("g21-1599") is None
    assert Run(fed.run.folder).pins() == [(pinned, "<b>odd</b>\nbut good")]
    assert fed.run.model(opened.id) == before
    assert all(openable(fed.run, (time - 1.1, time + 1.1), most=1) for time in range(21))


def test_the_best_near_misses_of_each_complexity_are_kept(feed):
    fed = feed().rounds(10, samples=100)
    offered = [
        batch.guesses[each.position] for _, batch in fed.batches for each in batch.samples if each.near_miss
    ]
    kept = [spot for spot in fed.run.near_misses() if spot.complexity == 7]
    best = sorted(float(guess["log_error"]) for guess in offered if guess["complexity"] == 7)[:8]
    assert [math.log10(fed.run.model(spot.id).train_error) for spot in kept] == pytest.approx(best)


@pytest.mark.parametrize("id", ["m9", "g0-999", "g99-0", "", "../state", "g" + "9" * 5000 + "-0"])
def test_an_unknown_model_is_named(feed, id):
    with pytest.raises(UserError, match="has no model"):
        feed().rounds(1).run.model(id)


def test_a_name_is_one_line_and_falls_back_on_the_target(new_run):
    run = new_run()
    run.rename(" <b>first</b>\ntry ")
    assert Run(run.folder).summary().name == "<b>first</b> try"
    with pytest.raises(UserError, match="200 characters"):
        run.rename("x" * 201)
    run.rename("")
    assert run.summary().name == "y"


def test_a_run_is_interrupted_only_once_its_process_is_dead(feed):
    run = feed().run
    program = """
import sys
from srcore.store.catalog import open_run
from srcore.store.writer import writing
with writing(open_run(sys.argv[1])):
    print(flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, run.id], **pipes) as process:
        process.stdout.readline()
        assert run.summary().state.status == Status.RUNNING
        with pytest.raises(UserError, match="Another process"), writing(run):
            pass
        process.kill()
    assert run.summary().state.status == Status.INTERRUPTED


def test_a_run_that_ends_during_a_snapshot_is_not_called_interrupted(feed):
    run = feed().run
    with run.snapshot():
        with writing(Run(run.folder)) as writer:
            run.stream.totals()
            writer.update(status=Status.FINISHED)
        assert run.summary().state.status == Status.RUNNING
    assert run.summary().state.status == Status.FINISHED


@pytest.mark.parametrize(
    ("age", "starter_lives", "status"),
    [(0, False, "running"), (9, False, "interrupted"), (9, True, "running"), (61, True, "interrupted")],
)
def test_a_run_waits_for_its_search_while_the_process_that_made_it_lives(new_run, age, starter_lives, status):
    run = new_run()
    replace(run.about, created=run.about.created - age).write(run.folder)
    if not starter_lives:
        pid, born = run.user.get_json("starter")
        run.user.set_json("starter", [pid, born - 100])  # an earlier process with this id
    assert Run(run.folder).summary().state.status == status
