from functools import partial

import pytest
from selenium.webdriver import Keys

from srcore.store.catalog import delete_run
from srcore.store.saved_ensembles import list_ensembles


@pytest.fixture
def click(chromium, wait_for):
    """Clicks each once it is shown and nothing slides."""
    script = """
        const element = document.querySelector(arguments[0]);
        if (!element?.checkVisibility() || document.getAnimations().length) return false;
        element.click();
        return true;"""

    def click_each(*selectors):
        for selector in selectors:
            chromium.wait_for_element(selector)
            wait_for(partial(chromium.driver.execute_script, script, selector))

    return click_each


def test_an_ensemble_is_named_and_reopened_with_its_band_after_its_run_is_deleted(
    dashboard, search, noisy_file, click, wait_for
):
    run = search(noisy_file, guesses=4000)
    browser = dashboard(f"/library?runs={run.id}&view=ensemble")
    browser.wait_for_element("#ensemble-members table")
    members = browser.find_element("#ensemble-members").text
    browser.find_element("#ensemble-name").send_keys("Pumps <b>")
    click(".ensemble .panel-head [id*=Save]")
    browser.wait_for_contains_text("#ensemble-saved", "Pumps <b>")
    id = list_ensembles()[0].id
    click(".top-bar [href='/ensembles']")
    browser.wait_for_element("#ensembles")
    delete_run(run.id)

    click(f"#ensembles [href='/ensembles/{id}']")
    traces = "return document.querySelector('#ensemble-plot .js-plotly-plot')?.data?.map((each) => each.name)"
    wait_for(lambda: "band" in (browser.driver.execute_script(traces) or ()))
    assert browser.find_element("#ensemble-members").text == members
    browser.wait_for_element("#experiment-table table")
    click(".ensemble .panel-head [id*=Export]")
    browser.wait_for_contains_text("#export-code", "median(")

    dashboard("/ensembles")
    click(f"""[id*=Rename][id*='"{id}"']""")
    click("#ensemble-new-name")
    browser.find_element("#ensemble-new-name").send_keys(Keys.END, " 2", Keys.ENTER)
    browser.wait_for_contains_text("#ensembles", "Pumps <b> 2")
    click(f"""[id*=Delete][id*='"{id}"']""", "#ensemble-confirm-delete")
    wait_for(lambda: id not in [each.id for each in list_ensembles()])


def test_resume_says_what_a_change_would_set_aside_before_it_is_made(dashboard, search, tmp_path, click):
    (file := tmp_path / "inverse.csv").write_text(
        "x,y\n" + "".join(f"{x},{9 / x:.2f}\n" for x in range(1, 40))
    )
    run = search(file, guesses=2000, operators=("add", "div"))
    front = run.summary().front
    browser = dashboard(f"/runs/{run.id}")
    click("#resume", "#steer-fields summary", "#steer-fields input[value=div] + label")
    browser.wait_for_contains_text("#steer-forecast", f"of the front's {len(front)} models")
    click("#steer-fields input[value=div] + label")
    browser.wait_for_text_to_equal("#steer-forecast", "")
    assert run.summary().front == front
