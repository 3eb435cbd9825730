import shutil

from selenium.webdriver import Keys

from srcore.store.catalog import list_runs
from tests.pooled import stored, table_file


def test_a_run_can_be_renamed_run_again_and_deleted_after_confirming(dashboard, search, noisy_file, wait_for):
    browser = dashboard("/")
    browser.wait_for_contains_text("#runs", "No runs yet")
    run = search(noisy_file, guesses=3000)
    browser.wait_for_contains_text("#runs", "Finished")
    assert "y = " in browser.find_element(f"#best-{run.id}").text

    def press(selector):
        wait_for(lambda: browser.wait_for_element(selector).is_displayed())
        browser.find_element(selector).send_keys(Keys.ENTER)

    press(".rename")
    wait_for(lambda: browser.wait_for_element("#new-name").is_displayed())
    browser.find_element("#new-name").send_keys(Keys.END, " <i>first</i>", Keys.ENTER)
    browser.wait_for_text_to_equal(".run-name", "y <i>first</i>")
    assert run.id in browser.find_element(".run-details").text

    press(".delete")
    press("#keep-run")
    browser.wait_for_no_elements("#keep-run")
    press(".again")
    browser.wait_for_element("#guess-plot")
    wait_for(lambda: [each.state.status for each in list_runs()] == ["finished", "finished"])
    assert browser.driver.current_url.endswith(list_runs()[0].id)

    browser.find_element("a.nav-link").click()
    press(".delete")
    press("#confirm-delete")
    wait_for(lambda: len(browser.find_elements(".run-name")) == 1)
    assert [each.id for each in list_runs()] == [run.id]


def test_many_runs_come_in_pages_and_ticks_last_across_them(dashboard, tmp_path, wait_for):
    run = stored(table_file(tmp_path / "table.csv"), ["a"])
    for number in range(100, 126):
        shutil.copytree(run.folder, run.folder.with_name(f"{run.id}-{number}"))
    browser = dashboard("/?page=2")
    browser.wait_for_text_to_equal("#runs-count", "27 runs")
    wait_for(lambda: len(browser.find_elements(".run-name")) == 2)
    browser.find_element(".tick input").click()
    browser.find_element("#find-run").send_keys("-107")
    browser.wait_for_text_to_equal("#runs-count", "1 of 27 runs")
    browser.wait_for_element(f".tick [value={run.id}-107]").click()
    browser.wait_for_text_to_equal("#compare-runs", "Compare 2 runs")
    browser.driver.refresh()
    browser.wait_for_text_to_equal("#runs-count", "1 of 27 runs")
    browser.wait_for_text_to_equal("#compare-runs", "Compare 2 runs")
