import re

import numpy as np
import pandas as pd
import pytest
from paretoscope.pages.run.tabs import tabs_of
from paretoscope.report.page import report

from srcore.runs.driving import drive
from srcore.store.catalog import open_run
from srcore.tables.recipe import Recipe
from srcore.workbench.editing import typed
from tests.grouped import HEIGHTS, LABELS, decays, saved


def test_every_view_takes_a_form_with_parameters_for_each_group(visit, new_run, tmp_path):
    file, settings = saved(decays(noise=0.02), tmp_path / "table.csv"), {"per": "subject", "form": "h*f(t)"}
    run = new_run(file, Recipe(validation=0.2), guesses=1500, workers=1, seed=1, loss="squared", **settings)
    drive(run.id)
    page = visit(run)
    assert "has its own" in page.text("model-verdict")
    for tab in tabs_of(has_rates=False):
        page.ask({"tab": tab})
        for view in re.findall(f'name="view.{tab}"[^>]*value="([^"]+)"', page.html["model-tab"]):
            page.view(tab, view)
    assert "their median" in page.view("Checks", "Constants")
    page.view("Explore", "Curves", {"held.2": 3})
    [near] = page.traces("response-1-plot", "near rows")
    assert near["y"] == run.dataset.y[run.dataset.x[-1] == 3].tolist()

    assert "f(t) =" in page.view("Fit", "Holes")
    assert "The same for every subject" in visit(run, typed(run, "2*t").id).text("model-head")


def test_many_groups_come_a_page_at_a_time_and_the_small_ones_are_named(visit, new_run, tmp_path):
    group = np.r_[np.repeat(np.arange(30), 6), 30, 30, 30, 31]
    t = np.random.default_rng(0).uniform(0, 3, len(group))
    frame = pd.DataFrame(
        {"cell": [f"<c{each}>" for each in group], "t": t, "y": (1 + group) * t + np.sin(99 * t)}
    )
    run = new_run(saved(frame, tmp_path / "table.csv"), Recipe(validation=0), per="cell", guesses=1)
    model = typed(run, "a*t + b + c*t^2")
    page = visit(run, model.id)
    text = page.view("Fit", "Groups", {"groups.order": "fewest rows first"})
    assert "1 of 3" in text and "the 19 other groups" in text and "only 3" in text
    assert "too few to fit: '<c31>'" in text and "3 parameters: '<c30>'" in text
    assert len(page.traces("groups-plot", "training")) == 12
    page.view("Fit", "Groups", {"groups.find": "C17"})
    [rows] = page.traces("groups-plot", "training")
    assert rows["x"] == pytest.approx(t[group == 17])
    assert "none to plot it against" in page.view("Fit", "Parameters")

    html = report(run, model.id)
    assert (
        "The values of the 31 groups" in html and "&lt;c29&gt;" in html and 'class="plot wide groups"' in html
    )
    assert str(frame.y[0])[:12] not in html and str(frame.y[0])[:12] in report(run, model.id, with_rows=True)


def test_groups_are_drawn_edited_predicted_and_related(dashboard, new_run, page, wait_for, tmp_path):
    frame, settings = decays(noise=0.01), {"per": "subject", "form": "h*exp(-k*t)", "workers": 1, "seed": 1}
    run = new_run(saved(frame, tmp_path / "table.csv"), guesses=300, **settings)
    drive(run.id)
    model = typed(run, "h*exp(-k*t)")
    browser = dashboard(f"/runs/{run.id}?model={model.id}")
    browser.shows("#model-parts", "For each subject: h, k")
    browser.shows("#group-values tbody", "±")
    cells = page.read("#group-values tbody tr:nth-child(2)").split()
    assert cells[0] == LABELS[1] and float(cells[1]) == pytest.approx(HEIGHTS[1], abs=0.05)
    curves = "graph?.data?.filter((each) => each.name.startsWith('subject')).length"
    wait_for(lambda: browser.plot("groups-plot", curves) == 6)
    page.click("#group-values button")
    wait_for(lambda: browser.plot("groups-plot", curves) == 1)

    page.view("edit")
    page.click("[data-action=share]")
    browser.shows("#model-parts", "subject: k")
    page.click("[data-action=unshare]")
    browser.shows("#model-parts", "subject: h, k")

    new = pd.DataFrame({"subject": "new", "t": [0.0, 1.0, 2.0], "y": 5 * np.exp([0, -0.5, -1])})
    page.click("#export", "#open-export-predictions")
    browser.shows("#predict-needs", "'subject'")
    browser.upload(saved(new[["subject", "t"]], tmp_path / "new.csv"), "predict")
    browser.shows("#predict-result", "'new'")
    assert browser.find_element("#predict-fit-choose").is_displayed()
    browser.upload(saved(new, tmp_path / "first.csv"), "predict-fit")
    browser.shows("#predict-result", "h = 5, k = 0.5")
    fetch = "return fetch(document.getElementById('predict-download').href).then((each) => each.text())"
    assert float(browser.driver.execute_script(fetch).split(",")[-1]) == pytest.approx(new.y[2])

    page.view("fit")
    page.click("#relations button")
    assert browser.plotted("relation-plot", "trace('groups')?.x") == pytest.approx(2 * HEIGHTS)
    page.click("[data-action=search-relation]")
    relation = open_run(browser.launched())
    assert (relation.about.target, relation.about.inputs) == ("h", ("mass",))
    drive(relation.id)
    browser.shows("#model-formula", "h =")
