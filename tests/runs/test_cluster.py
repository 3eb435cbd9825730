import importlib.metadata
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import dask
import pytest
from distributed import LocalCluster

from srcore.errors import UserError
from srcore.runs import steering
from srcore.runs.document import document
from srcore.runs.driving import drive
from srcore.store import islands, marks
from srcore.store.state import Status
from tests.grouped import decays, saved


@pytest.fixture
def cluster():
    """Its workers are threads of this process, but all that they exchange goes through sockets."""
    options = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    impatient = dask.config.set(
        {"distributed.comm.timeouts.connect": "1s"}
    )  # when closing without a scheduler
    with impatient, LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as made:
        yield made


@pytest.mark.parametrize("unit", [(), ("a=m", "b=mm", "y=m^2")])
def test_a_cluster_gives_the_front_that_threads_give(new_run, cluster, unit):
    here = new_run(guesses=12_000, seed=3, unit=unit)
    there = new_run(guesses=12_000, seed=3, unit=unit, workers=None, scheduler=cluster.scheduler_address)
    drive(here.id)
    drive(there.id)
    assert there.summary().front == here.summary().front != ()
    assert there.about.settings.workers == 2 and there.summary().state.rounds > 1


def test_many_islands_behind_a_firewall_give_that_front_and_resume_alike(new_run, cluster, monkeypatch):
    monkeypatch.setattr("srcore.runs.cluster.workers.is_in_reach", lambda _: False)
    runs = []
    for scheduler in None, cluster.scheduler_address:
        runs.append(run := new_run(guesses=1800, seed=3, workers=6, loss="squared", scheduler=scheduler))
        drive(run.id)
        steering.resume(run, None, {"guesses": 600, "scheduler": scheduler})
        drive(run.id)
    here, there = runs
    assert there.summary().front == here.summary().front != ()
    assert islands.read(there.results) == islands.read(here.results)
    assert len(set(islands.read(there.results))) == 6


def test_a_form_and_groups_give_that_front_too(new_run, cluster, tmp_path):
    file = saved(decays(noise=0.01), tmp_path / "table.csv")
    settings = {"per": "subject", "form": "h*f(t)", "guesses": 1500, "seed": 3, "loss": "squared"}
    here, there = new_run(file, **settings), new_run(file, scheduler=cluster.scheduler_address, **settings)
    drive(here.id)
    drive(there.id)
    assert there.summary().front == here.summary().front != ()


def test_a_run_survives_a_worker_and_resumes_without_its_scheduler(new_run, cluster, wait_for):
    run = new_run(seconds=600, scheduler=cluster.scheduler_address)
    with ThreadPoolExecutor() as threads:
        search = threads.submit(drive, run.id)
        try:
            wait_for(lambda: run.summary().state.rounds or search.done())
            cluster.sync(cluster.workers[0].close)
            wait_for(lambda: marks.read(run.results) or search.done())
            assert run.summary().state.status == Status.RUNNING
            cluster.sync(cluster.scheduler.close)
            with pytest.raises(UserError, match=r"scheduler .* was lost"):
                search.result(60)
        finally:
            run.stop()
    lost = document(run)
    assert lost["status"] == "interrupted" and lost["guesses"] == lost["guesses_plotted"]
    assert "worker" in lost["marks"][0]["text"]
    steering.resume(run, None, {"guesses": 500})
    drive(run.id)
    assert document(run)["guesses_plotted"] == lost["guesses"] + 500


def test_a_worker_on_another_version_is_refused_by_name(new_run, cluster, monkeypatch):
    real = importlib.metadata.version

    def version(name):
        is_worker = threading.current_thread() is not threading.main_thread()
        return "0.0.1" if is_worker and name == "paretoscope" else real(name)

    monkeypatch.setattr(importlib.metadata, "version", version)
    with pytest.raises(UserError, match=r"worker tcp://127.0.0.1:\d+ has paretoscope 0.0.1"):
        drive(new_run(scheduler=cluster.scheduler_address).id)


def test_a_malformed_address_is_named(new_run):
    with pytest.raises(UserError, match="Cannot reach a Dask scheduler at 'nonsense://'"):
        drive(new_run(scheduler="nonsense://").id)


def test_a_port_where_something_else_listens_is_given_up(new_run, monkeypatch):
    monkeypatch.setattr("srcore.runs.cluster.connection.ANSWER_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(UserError, match="none answered"):
        drive(new_run(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}").id)


def test_a_missing_extra_is_named(new_run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"paretoscope\[cluster\]"):
        drive(new_run(scheduler="tcp://127.0.0.1:1").id)
