import html
import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pytest

from srcore import load_run
from srcore.problem.settings import Settings
from srcore.runs.document import document
from srcore.store.catalog import list_runs, open_run
from srcore.store.run import Run


@pytest.fixture
def live_search(noisy_file, wait_for):
    """A search in a process of its own, once it has stored a round, and its id."""
    command = [sys.executable, "-m", "paretoscope", "search", noisy_file, "--seconds=600", "--json"]
    command += ["--workers=2", "--loss=squared"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            (run,) = wait_for(lambda: [run for run in list_runs() if run.state.guesses or process.poll()])
            yield process, run.id
        finally:
            process.kill()


def test_search_show_and_runs_print_the_same_document(cli, noisy_file):
    found = cli("search", noisy_file, "--guesses", "5e3", "--validation=0.2", "--json").json()
    assert (found["status"], found["target"], found["guesses"]) == ("finished", "y", 5000)
    assert found["rows"] == {"train": 80, "validation": 20}
    assert set(found["front"][0]) == {
        "id",
        "formula",
        "size",
        "complexity",
        "train_error",
        "validation_error",
    }
    for again in cli("show", found["id"], "--json").json(), *cli("runs", "--json").json():
        assert again | {"disk_bytes": 0} == found | {"disk_bytes": 0}


def test_the_front_is_printed_as_a_table(cli, noisy_file):
    result = cli("search", noisy_file, "--guesses=2000")
    (run,) = list_runs()
    rows = {line.split()[0]: line for line in result.out.splitlines() if re.match(r"m\d+ ", line)}
    assert list(rows) == list(run.state.front)
    assert "recommended" in rows[run.state.recommended] and "elbow" in rows[run.state.elbow]
    assert run.id in result.err and run.id in cli("runs").out


def test_the_verdict_and_the_picks_are_the_same_wherever_they_are_asked_for(cli, noisy_file, tmp_path):
    found = cli("search", noisy_file, "--guesses=5000", "--seed=1", "--json").json()
    verdict, run = found["verdict"], found["id"]
    assert verdict["trusted"] and verdict["expected_error"] > 0
    cli("report", run, "--model", "accurate", "--output", tmp_path / "report.html")
    report = html.unescape((tmp_path / "report.html").read_text("utf-8").replace("</b>", ""))
    loaded = load_run(run)
    for shown in " ".join(cli("show", run).out.split()), report, str(loaded.verdict()):
        assert all(sentence in shown for sentence in verdict["reasons"] + verdict["warnings"])
    for pick in "elbow", "recommended", "accurate":
        assert cli("export", run, "--model", pick).out == cli("export", run, "--model", found[pick]).out
        assert loaded.formula(pick) == loaded.formula(found[pick])
    assert loaded.verdict(found["front"][0]["id"]).reasons[0].endswith("it is only a constant.")


def test_listing_finished_runs_reads_none_of_their_data(cli, noisy_file):
    found = cli("search", noisy_file, "--guesses=2000", "--json").json()
    run = Run(open_run(found["id"]).folder)
    assert document(run)["verdict"]["reasons"][0] == found["verdict"]["reasons"][0]
    assert "stored_dataset" not in vars(run)


def test_pure_noise_is_called_so(cli, tmp_path):
    rows = np.random.default_rng(0).normal(size=(200, 3))
    np.savetxt(tmp_path / "noise.csv", rows, delimiter=",", header="a,b,y", comments="")
    assert "beats a constant" in cli("search", tmp_path / "noise.csv", "--guesses=5000", "--seed=1").out


def test_options_reach_the_run(cli, noisy_file):
    options = "--target a --inputs y --validation 0 --guesses 50 --workers 1 --seed 4 --loss absolute"
    more = "--complexity expressional --operators +,*,sqrt --max-size 9 --no-fit-constants --json"
    found = cli("search", noisy_file, *options.split(), *more.split()).json()
    assert (found["target"], found["inputs"], found["rows"]["validation"]) == ("a", ["y"], 0)
    assert found["front"][0]["validation_error"] is None
    expected = {"workers": 1, "seed": 4, "loss": "absolute", "complexity": "expressional", "max_size": 9}
    expected |= {"operators": ["add", "mul", "sqrt"], "fit_constants": False}
    assert found["settings"].items() >= expected.items()


def test_every_setting_is_an_option(cli, capfd):
    with pytest.raises(SystemExit):
        cli("search", "--help")
    text = capfd.readouterr().out
    assert all(f"--{entry.name.replace('_', '-')}" in text for entry in fields(Settings))


def test_names_cannot_steer_the_terminal(cli, noisy_file):
    noisy_file.write_text(noisy_file.read_text().replace("a,b,y", "[bold]a\x1b[2J,b\u202e,y\x07", 1))
    results = cli("search", noisy_file, "--guesses=3000"), cli("runs")
    printed = "".join(result.out + result.err for result in results)
    assert "[bold]a" in printed and not {"\x1b", "\u202e", "\x07"} & set(printed)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_search_and_keeps_everything(live_search, number):
    process, _ = live_search
    process.send_signal(number)
    found = json.loads(process.communicate()[0])
    assert (process.returncode, found["status"]) == (0, "stopped")
    assert found["front"] and found["guesses"] == found["guesses_plotted"]


def test_stop_ends_a_search_in_another_process(cli, live_search):
    process, id = live_search
    live = cli("show", id, "--json").json()
    assert live["status"] == "running" and live["guesses"] == live["guesses_plotted"]
    stopped = cli("stop", id, "--json").json()
    assert stopped["status"] == "stopped"
    assert stopped["front"] == json.loads(process.communicate()[0])["front"]
    assert "not running" in cli("stop", id).out


def test_a_killed_search_is_interrupted_and_whole(cli, live_search):
    process, id = live_search
    process.kill()
    process.wait()
    found = cli("show", id, "--json").json()
    assert found["status"] == "interrupted" and found["front"]
    assert found["guesses"] == found["guesses_plotted"]
    assert cli("delete", id).code == 0 and cli("runs", "--json").json() == []


def test_the_list_of_runs_fits_a_terminal(cli, noisy_file):
    path = noisy_file.rename(noisy_file.with_name("a long name " * 9 + ".csv"))
    found = cli("search", path, "--guesses=2000", "--workers=1", "--json").json()
    _, run, formula = lines = cli("runs").out.splitlines()
    assert max(map(len, lines)) <= 100 and run.startswith(found["id"]) and formula.strip()


def test_an_unreadable_run_is_listed_with_the_reason(cli, home):
    (home / "runs" / "brisk-otter").mkdir(parents=True)
    (listed,) = cli("runs", "--json").json()
    assert (listed["id"], listed["status"], listed["front"]) == ("brisk-otter", "failed", [])
    assert "damaged" in cli("runs").out
