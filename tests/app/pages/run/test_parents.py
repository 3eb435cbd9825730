import csv
import io
from urllib.request import urlopen

import numpy as np
import pytest
from paretoscope.pages.run.actions import act
from scipy.integrate import solve_ivp
from selenium.webdriver import Keys

from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.runs import steering, systems
from srcore.runs.driving import drive
from srcore.store.catalog import list_runs, open_any
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.workbench import editing


@pytest.fixture
def parent(tmp_path):
    def make(columns, recipe, guesses=4000):
        path = tmp_path / "table.csv"
        path.write_text(
            "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])
        )
        settings = Settings(guesses=guesses, seed=1, workers=1)
        return systems.create_any(read_table(path), recipe, settings, path.name)

    return make


@pytest.fixture
def two_targets(parent):
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 80))
    columns = {"a": a, "b": b, "p": a * b + noise / 10, "q": a / b - noise / 10}
    return lambda: parent(columns, Recipe(targets=("p", "q")))


def test_a_parent_is_one_run_with_a_choice_on_each_front(dashboard, page, two_targets, wait_for, tmp_path):
    drive((whole := two_targets()).id)
    p, q = (run.summary().front[1].id for run in whole.members)
    browser = dashboard(f"/runs/{whole.members[1].id}?model={q}", searching=True)
    browser.shows("#model-formula", "q =")
    browser.shows("#run-head h1", "p, q")
    page.click("#run-fronts button")
    browser.shows("#model-formula", "p =")
    page.click(f"#row-{p}")
    page.is_on(p)
    page.click("#run-fronts button + button")
    browser.shows("#model-formula", "q =")
    page.is_on(q)
    assert browser.driver.current_url.endswith(f"/runs/{whole.id}?model={p},{q}&front=2")

    page.click("#export", "#open-export-formula")
    browser.shows("#export-code", "q = ")
    assert "p = " in page.read("#export-code") and f"{p}%2C{q}" in page.read("#export-download", "href")
    page.click(".export-dialog [aria-label=Close]", "#export", "#open-export-predictions")
    browser.shows("#predict-needs", "needs")
    browser.upload(tmp_path / "table.csv", "predict")
    browser.shows("#predict-result", "Prediction of q")

    browser.press("#predict-choose", Keys.ESCAPE)
    page.click("#resume")
    browser.type("#steer-amount", "1e6", Keys.ENTER)
    page.click("#pause")
    wait_for(lambda: all(run.summary().state.status == "paused" for run in whole.members))
    page.click("#stop")
    browser.shows("#run-status", "Stopped")
    assert f"/runs/{whole.id}?" in browser.driver.current_url


def test_time_and_changes_reach_every_member_and_a_formula_only_one(two_targets):
    whole = two_targets()
    systems.add_time(whole, 30)
    systems.change(whole, {"max_size": 20}, ["a/b"], taker=whole.members[1].id)
    with pytest.raises(UserError):
        systems.change(whole, {"max_size": 25}, ["a/("], taker=whole.members[1].id)
    wanted = [steering.wanted_settings(run) for run in whole.members]
    assert [(each.seconds, each.guesses, each.max_size) for each in wanted] == [(30, None, 20)] * 2


def test_a_mark_carries_on_the_search_of_its_member_alone(two_targets):
    drive((whole := two_targets()).id)
    p, q = whole.members
    before = p.summary().state.guesses
    act(q, {"action": "mark", "tool": "increasing", "factor": "0"})
    assert act(q, {"action": "search-marks", "model": None})["launch"] == whole.id
    drive(whole.id)
    assert q.about.settings.rules and not p.about.settings.rules
    assert p.summary().state.guesses == before < q.summary().state.guesses


def test_a_search_from_a_members_model_is_a_parent_too(two_targets):
    drive((whole := two_targets()).id)
    again = open_any(act(whole.members[1], {"action": "search", "model": "recommended"})["launch"])
    assert [len(run.about.settings.seed_formulas) for run in again.members] == [0, 1]


def test_the_example_of_two_populations_is_simulated(dashboard, page, wait_for, shared_server):
    browser = dashboard("/new", "--guesses=3000", searching=True)
    page.click('[id*="predators"]')
    browser.shows("#summary", "2 differential equations")
    page.click("#start")
    browser.shows("#run-status", "Finished")
    browser.shows("#model-verdict", "follows the data")
    browser.shows("#fixed-points", "period")
    assert page.read("#model-formula", "childElementCount") == 2

    browser.type('[name="sim.0"]', "250")
    browser.type('[name="sim.until"]', "60")
    ends = '[trace("simulation")?.y[0], trace("simulation")?.x.at(-1)]'
    wait_for(lambda: browser.plot("simulation-plot", ends) == [250, 60])
    with urlopen(f"{page.read('#sim-download', 'href')}&{shared_server.query}") as response:
        _, first, *_, last = csv.reader(io.TextIOWrapper(response, "utf-8-sig"))
    assert (float(first[1]), float(last[0])) == (250, 60)
    assert browser.driver.current_url.endswith(f"/runs/{list_runs()[0].id}")


def test_one_state_with_a_driver_dates_and_series_is_simulated_for_any_model(visit, parent):
    day, random = np.arange(40), np.random.default_rng(0)
    levels = [
        solve_ivp(lambda t, x: 0.2 * (5 + t / 4 - x), (0, 39), [start], t_eval=day, rtol=1e-8).y[0]
        for start in (30, 1)
    ]
    columns = {
        "date": np.tile(np.datetime64("2024-03-01") + day, 2),
        "tank": np.repeat(["A", "B"], 40),
        "u": np.tile(5 + day / 4, 2),
        "x": np.hstack(levels) + random.normal(0, 0.05, 80),
    }
    drive(
        (whole := parent(columns, Recipe(time="date", series="tank", rates=("x",), validation=0.2), 2000)).id
    )
    page = visit(run := whole.members[0])
    assert page.state["model"] == whole.models()[0].id and "smoothed rate" in page.text("front-view")
    page.ask(click=editing.typed(run, "0.1*u - 0.3*x", whole.models()[0]).id)
    assert "follows the data" in page.text("model-verdict") and "0.3·" not in page.text("model-head")

    page.ask({"sim.series": "1", "sim.1": "7", "sim.until": "2024-09-01"})
    path = page.traces("simulation-plot", "simulation")[0]
    assert [path["y"][0], path["y"][-1]] == pytest.approx([1, 7], abs=0.2)
    assert np.datetime64(round(path["x"][-1]), "ms") == np.datetime64("2024-09-01")
    assert page.traces("simulation-plot", "validation") and "Stable point at x = " in page.text("model-tab")
    page.ask({"sim.0": "lots", "sim.until": "2020-01-01"})
    assert "needs a number" in page.text("model-tab") and "must end later" in page.text("model-tab")

    page.ask({"sim.0": "", "sim.1": "1e4", "sim.until": ""})
    assert "x runs off the plot" in page.text("model-tab")

    runaway = editing.typed(run, "a*u - b*x^2", whole.models()[0])
    page.ask({"sim.0": "-500", "sim.1": ""}, click=runaway.id)
    assert "This simulation blows up at 2024-03-01" in page.text("model-tab")
    page.ask(click="recommended")
    assert page.chosen is None and run.chosen() is None


def test_a_long_record_opens_on_its_first_cycles_and_shows_more_on_request(visit, parent, monkeypatch):
    monkeypatch.setattr("srcore.runs.reviewing.COUNTED_FITS", 4)
    time = np.arange(8000) / 4
    columns = {"t": time, "x": np.sin(time), "y": np.cos(time)}
    drive((whole := parent(columns, Recipe(time="t", rates=("x", "y")), 1000)).id)
    page = visit(whole.members[0])
    assert "Equations of x (u1), y (u1)" in page.text("model-head")
    end = page.traces("simulation-plot", "simulation")[0]["x"][-1]
    assert 10 < end / (2 * np.pi) < 30 and "The data go on to t = 1999.75" in page.text("model-tab")
    assert sum(each < end for each in page.traces("simulation-plot", "training")[0]["x"]) > 300
    page.ask({"sim.until": "2500"})
    assert page.traces("simulation-plot", "simulation")[0]["y"][-1] == pytest.approx(np.sin(2500), abs=0.1)
    assert "The data go on" not in page.text("model-tab")
