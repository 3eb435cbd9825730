from selenium.webdriver import Keys

from srcore.store import marks
from srcore.store.catalog import list_runs, open_run
from srcore.store.packing import pack


def test_a_run_is_resumed_paused_changed_and_then_shrunk_and_imported(
    dashboard, search, noisy_file, wait_for, tmp_path
):
    run = search(noisy_file, guesses=2000, max_size=64)
    browser = dashboard(f"/runs/{run.id}")

    def shown(selector):
        wait_for(lambda: browser.wait_for_element(selector).is_displayed())
        return browser.find_element(selector)

    def press(selector):
        wait_for(lambda: shown(selector).is_enabled())
        shown(selector).send_keys(Keys.ENTER)

    press("#resume")
    shown("#steer-amount").send_keys("1e6", Keys.ENTER)
    wait_for(lambda: browser.driver.title.startswith("0% · y"))
    press("#pause")
    browser.wait_for_contains_text("#run-status", "Paused")

    press("#change")
    shown("#steer-fields textarea").send_keys("k*a*b + (")
    press("#steer-apply")
    assert shown("#steer-problem").text
    shown("#steer-fields textarea").send_keys("c)")
    shown("#steer-fields input[id*=max_size]").send_keys(Keys.HOME, Keys.DELETE, "3")
    press("#steer-confirm")
    browser.wait_for_contains_text("#run-status", "Running")
    assert wait_for(lambda: run.about.settings.max_size == 34)
    assert any("k*a*b" in mark.text for mark in marks.read(run.results))
    press("#stop")
    browser.wait_for_contains_text("#run-status", "Stopped")
    press("#swap-room")
    press("#outlook")
    assert shown("#outlook-body h2").text

    pack(run, tmp_path / "mine.paretoscope")
    browser.find_element("a.nav-link").click()
    press(".shrink")
    press("#confirm-shrink")
    browser.wait_for_contains_text("#runs-news", "Shrank")
    assert browser.driver.title == "paretoscope"
    browser.find_element("#run-picker").send_keys(str(tmp_path / "mine.paretoscope"))
    browser.wait_for_contains_text("#runs-news", "Imported")
    sizes = {each.id: open_run(each.id).stream.totals().singles_since for each in list_runs()}
    assert sizes.pop(run.id) > 0 and list(sizes.values()) == [0]

    wait_for(lambda: len(browser.find_elements(".tick input")) == 2)
    for box in browser.find_elements(".tick input"):
        box.send_keys(Keys.SPACE)
    browser.wait_for_text_to_equal("#compare-runs", "Compare 2 runs")
    ticked = shown("#compare-runs").get_attribute("href").partition("/library?runs=")[2]
    assert set(ticked.split(",")) == {run.id, *sizes}
