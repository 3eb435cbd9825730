import numpy as np
import pandas as pd
import pytest
from paretoscope.pages.run.actions import act
from paretoscope.report.page import report

from srcore.runs.driving import drive
from srcore.store.catalog import open_run
from srcore.workbench.editing import typed
from tests.app.pages.new.test_new import start
from tests.grouped import saved


def test_a_form_is_typed_shown_hole_by_hole_and_a_branch_searched_again(dashboard, page, wait_for, tmp_path):
    dose, t = np.random.default_rng(0).uniform(1, 3, (2, 60))
    browser = dashboard("/new", "--guesses=1500")
    browser.upload(saved(pd.DataFrame({"dose": dose, "t": t, "y": dose * t**2}), tmp_path / "table.csv"))
    browser.shows("#summary", "2 inputs")
    page.click(".advanced-panel summary", ".knowledge-panel summary")
    browser.enter("#setting-form", "dose*f(tt) + c")
    browser.enter("#setting-limit", "c=0..1")
    browser.enter("#setting-only_in", "exp=t")
    browser.click("#start")
    browser.shows("#start-error", "f is given 'tt', which is no column")
    assert browser.wait_for_element("#setting-form:focus").get_property("selectionStart") == 5
    browser.enter("#setting-form", "dose*f(t) + c")
    run = start(browser)
    settings = run.about.settings
    assert (settings.form, settings.limit, settings.only_in) == ("dose*f(t) + c", ("c=0..1",), ("exp=t",))

    drive(run.id)
    browser.shows("#run-status", "Finished")
    browser.shows("#model-parts", "Form: dose·f(t)")
    browser.shows("#holes", "f(t) =")
    hole = "trace('f')?.x.map((x, at) => trace('f').y[at] / x ** 2)"
    wait_for(lambda: browser.plot("hole-1-1-plot", hole) == pytest.approx([1] * 200, abs=1e-3))
    assert 'class="plot hole"' in report(run)
    assert "has left the run" in report(run, typed(run, "t/dose").id)

    model = run.summary().state.recommended
    browser.driver.execute_script("runPage.set({part: {model: arguments[0], path: '0.1'}})", model)
    button = browser.wait_for_element("[data-action=search-branch]")
    request = {name: button.get_attribute(f"data-{name}") for name in ("action", "model", "path")}
    again = open_run(act(run, request)["launch"]).about.settings
    assert again.form == "dose*f(t) + c" and "t**2" in again.seed_formulas[0]
