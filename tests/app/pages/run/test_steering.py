from selenium.webdriver import Keys

from srcore.store import marks
from srcore.store.catalog import list_runs, open_run
from srcore.store.packing import pack


def test_a_run_is_resumed_paused_changed_and_then_shrunk_and_imported(
    dashboard, search, noisy_file, wait_for, tmp_path
):
    run = search(noisy_file, guesses=2000, max_size=64)
    browser = dashboard(f"/runs/{run.id}", searching=True)

    def press(selector):
        browser.press(selector, Keys.ENTER)

    press("#resume")
    browser.press("#steer-amount", "1e6", Keys.ENTER)
    wait_for(lambda: browser.driver.title.startswith("0% · y"))
    press("#pause")
    browser.shows("#run-status", "Paused")

    press("#change")
    browser.press("#steer-fields textarea", "k*a*b + (")
    press("#steer-apply")
    browser.until("watch.text('#steer-problem')")
    browser.press("#steer-fields textarea", "c)")
    browser.press("#steer-fields input[id*=max_size]", Keys.HOME, Keys.DELETE, "3")
    press("#steer-confirm")
    browser.shows("#run-status", "Running")
    assert wait_for(lambda: run.about.settings.max_size == 34)
    wait_for(lambda: any("k*a*b" in mark.text for mark in marks.read(run.results)))
    press("#stop")
    browser.shows("#run-status", "Stopped")
    press("#swap-room")
    press("#outlook")
    browser.until("watch.text('#outlook-body h2')")

    pack(run, tmp_path / "mine.paretoscope")
    browser.click("a.nav-link")
    press(".shrink")
    press("#confirm-shrink")
    browser.shows("#runs-news", "Shrank")
    assert browser.driver.title == "paretoscope"
    browser.upload(tmp_path / "mine.paretoscope", "run")
    browser.shows("#runs-news", "Imported")
    sizes = {each.id: open_run(each.id).stream.totals().singles_since for each in list_runs()}
    assert sizes.pop(run.id) > 0 and list(sizes.values()) == [0]

    for id in run.id, *sizes:
        browser.press(f".tick [value={id}]", Keys.SPACE)
    browser.wait_for_text_to_equal("#compare-runs", "Compare 2 runs")
    ticked = browser.find_element("#compare-runs").get_attribute("href").partition("/library?runs=")[2]
    assert set(ticked.split(",")) == {run.id, *sizes}
