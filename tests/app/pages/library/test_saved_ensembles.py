from selenium.webdriver import Keys

from srcore.store.catalog import delete_run
from srcore.store.saved_ensembles import list_ensembles


def test_an_ensemble_is_named_and_reopened_with_its_band_after_its_run_is_deleted(
    dashboard, search, noisy_file, wait_for
):
    run = search(noisy_file, guesses=4000)
    browser = dashboard(f"/library?runs={run.id}&view=ensemble")
    browser.wait_for_element("#ensemble-members table")
    members = browser.find_element("#ensemble-members").text
    browser.press("#ensemble-name", "Pumps <b>")
    browser.click(".ensemble .panel-head [id*=Save]")
    browser.shows("#ensemble-saved", "Pumps <b>")
    id = list_ensembles()[0].id
    browser.click(".top-bar [href='/ensembles']")
    browser.wait_for_element("#ensembles")
    delete_run(run.id)

    browser.click(f"#ensembles [href='/ensembles/{id}']")
    browser.plotted("ensemble-plot", "trace('band')")
    assert browser.find_element("#ensemble-members").text == members
    browser.wait_for_element("#experiment-table table")
    browser.click(".ensemble .panel-head [id*=Export]")
    browser.shows("#export-code", "median(")

    dashboard("/ensembles")
    browser.click(f"""[id*=Rename][id*='"{id}"']""")
    browser.press("#ensemble-new-name", Keys.END, " 2", Keys.ENTER)
    browser.shows("#ensembles", "Pumps <b> 2")
    browser.click(f"""[id*=Delete][id*='"{id}"']""", "#ensemble-confirm-delete")
    wait_for(lambda: id not in [each.id for each in list_ensembles()])


def test_resume_says_what_a_change_would_set_aside_before_it_is_made(dashboard, search, tmp_path):
    (file := tmp_path / "inverse.csv").write_text(
        "x,y\n" + "".join(f"{x},{9 / x:.2f}\n" for x in range(1, 40))
    )
    run = search(file, guesses=2000, operators=("add", "div"))
    front = run.summary().front
    browser = dashboard(f"/runs/{run.id}")
    browser.click("#resume", "#steer-fields summary", "#steer-fields input[value=div] + label")
    browser.shows("#steer-forecast", f"of the front's {len(front)} models")
    browser.click("#steer-fields input[value=div] + label")
    browser.wait_for_text_to_equal("#steer-forecast", "")
    assert run.summary().front == front
