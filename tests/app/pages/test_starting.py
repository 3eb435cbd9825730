from selenium.webdriver import ActionChains
from selenium.webdriver.support.expected_conditions import staleness_of

from srcore.runs.driving import drive
from srcore.store.catalog import list_runs

# Whether a second click gets through depends on its moment, so this tries all of them.
_CLICK_ON_UNTIL_THE_PAGE_GOES = """
const [button] = arguments;
const again = () => button.isConnected && (button.click(), setTimeout(again, 10));
button.addEventListener("click", () => setTimeout(again), { once: true });
"""


def test_a_double_click_or_a_burst_of_clicks_starts_one_search(dashboard, noisy_file, wait_for):
    browser = dashboard("/new", noisy_file, "--guesses=300")

    def assert_one_run_starts(selector):
        before, pressed = len(list_runs()), browser.until("watch.aim(watch.usable(arguments[0]))", selector)
        browser.driver.execute_script(_CLICK_ON_UNTIL_THE_PAGE_GOES, pressed)
        ActionChains(browser.driver, duration=0).double_click(pressed).perform()
        wait_for(lambda: staleness_of(pressed)(browser.driver))
        drive(id := browser.launched())
        browser.shows("#run-status", "Finished")
        assert len(list_runs()) == before + 1 and browser.driver.execute_script("return watch.launches") == []
        assert id in browser.driver.current_url

    assert_one_run_starts("#start")
    browser.click("#run-more")
    assert_one_run_starts("#run-again")
    browser.click(".tab-edit")
    assert_one_run_starts("[data-action=search]")
    browser.click("a.nav-link")
    assert_one_run_starts(".run-row .again")
