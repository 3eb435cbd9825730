from selenium.webdriver import ActionChains
from selenium.webdriver.support.expected_conditions import staleness_of

from srcore.store.catalog import list_runs

# Whether a second click gets through depends on its moment, so this tries all of them.
_CLICK_ON_UNTIL_THE_PAGE_GOES = """
const [button] = arguments;
const again = () => button.isConnected && (button.click(), setTimeout(again, 10));
button.addEventListener("click", () => setTimeout(again), { once: true });
"""


def test_a_double_click_or_a_burst_of_clicks_starts_one_search(dashboard, noisy_file, wait_for):
    browser = dashboard("/new", noisy_file, "--workers=1", "--guesses=300")

    def button(selector):
        return wait_for(
            lambda: [
                each for each in browser.find_elements(selector) if each.is_displayed() and each.is_enabled()
            ]
        )[0]

    def assert_one_run_starts(selector):
        before = len(list_runs())
        browser.driver.execute_script(_CLICK_ON_UNTIL_THE_PAGE_GOES, pressed := button(selector))
        ActionChains(browser.driver, duration=0).double_click(pressed).perform()
        wait_for(lambda: staleness_of(pressed)(browser.driver))
        assert len(list_runs()) == before + 1

    assert_one_run_starts("#start")
    first = browser.driver.current_url
    browser.wait_for_contains_text("#run-status", "Finished")
    button("#run-more").click()
    assert_one_run_starts("#run-again")
    browser.driver.get(first)  # it has ended, so nothing waits for the second
    browser.wait_for_element("#model-formula var")
    button(".tab-edit").click()
    assert_one_run_starts("[data-action=search]")
    button("a.nav-link").click()
    assert_one_run_starts(".run-row .again")
    wait_for(lambda: not any(run.state.live for run in list_runs()))
    assert [run.state.status for run in list_runs()] == ["finished"] * 4
