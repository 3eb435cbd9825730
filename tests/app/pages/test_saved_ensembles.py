from selenium.webdriver import Keys

from srcore.store.catalog import delete_run
from srcore.store.saved_ensembles import list_ensembles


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


def test_resume_says_what_a_change_would_set_aside_before_it_is_made(dashboard, search, noisy_file, click):
    run = search(noisy_file, guesses=2000)
    front = run.summary().front
    browser = dashboard(f"/runs/{run.id}")
    click("#resume", "#steer-fields summary", "#steer-fields input[value=mul] + label")
    browser.wait_for_contains_text("#steer-forecast", f"of the front's {len(front)} models")
    click("#steer-fields input[value=mul] + label")
    browser.wait_for_text_to_equal("#steer-forecast", "")
    assert run.summary().front == front
