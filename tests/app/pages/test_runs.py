import shutil

from selenium.webdriver import Keys

from srcore.store.catalog import list_runs
from tests.pooled import stored, table_file


def test_a_run_can_be_renamed_run_again_and_deleted_after_confirming(dashboard, search, noisy_file, wait_for):
    browser = dashboard("/")
    browser.shows("#runs", "No runs yet")
    run = search(noisy_file, guesses=300)
    browser.shows("#runs", "Finished")
    browser.shows(f"#best-{run.id}", "y = ")

    def press(selector):
        browser.press(selector, Keys.ENTER)

    press(".rename")
    browser.press("#new-name", Keys.END, " <i>first</i>", Keys.ENTER)
    browser.wait_for_text_to_equal(".run-name", "y <i>first</i>")
    browser.shows(".run-details", run.id)

    press(".delete")
    press("#keep-run")
    browser.wait_for_no_elements("#keep-run")
    press(".again")
    browser.wait_for_element("#guess-plot")
    again = browser.launched()
    assert [each.id for each in list_runs()] == [again, run.id] and browser.driver.current_url.endswith(again)

    browser.click("a.nav-link")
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
    browser.click(".tick input")
    browser.press("#find-run", "-107")
    browser.wait_for_text_to_equal("#runs-count", "1 of 27 runs")
    browser.click(f".tick [value={run.id}-107]")
    browser.wait_for_text_to_equal("#compare-runs", "Compare 2 runs")
    browser.reload()
    browser.wait_for_text_to_equal("#runs-count", "1 of 27 runs")
    browser.wait_for_text_to_equal("#compare-runs", "Compare 2 runs")
