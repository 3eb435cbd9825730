from srcore.store.catalog import list_runs


def traces(browser, id):
    script = f"return document.querySelector('#{id} .js-plotly-plot')?.data ?? []"
    return browser.driver.execute_script(script)


def press(browser, within, text):
    browser.driver.find_element("xpath", f"//*[@id='{within}']//label[normalize-space()='{text}']").click()


def test_from_a_race_to_its_comparison_to_the_inside_of_a_run(dashboard, noisy_file, wait_for):
    browser = dashboard("/new", noisy_file, "--guesses=2000", "--workers=1")
    browser.wait_for_contains_text("#file-name", "noisy.csv")
    assert browser.find_element("#place-of-parsimony").get_attribute("hidden")
    browser.find_element("#race-fields summary").click()
    press(browser, "race-fields", "hill-climb")
    browser.wait_for_text_to_equal("#start", "Start 2 runs")
    browser.find_element("#start").click()

    browser.wait_for_text_to_equal("#standings tr:last-child td:nth-child(2)", "1", timeout=300)
    assert [run.state.status for run in list_runs()] == ["finished"] * 2
    assert [cell.text for cell in browser.find_elements("#standings .swatch")] == ["pareto", "hill-climb"]
    press(browser, "compare-by", "By guess number")
    browser.wait_for_contains_text("#guess-plots .xtitle", "guesses")
    assert [trace["x"][-1] for trace in traces(browser, "guess-plots")] == [2000] * 4

    browser.driver.get(f"{browser.base_url}/runs/{list_runs()[0].id}")
    browser.wait_for_element("#look-inside").click()
    browser.wait_for_contains_text("#guess-plot", "random guesses")
    browser.wait_for_contains_text("#trend-plot", "mutation rate")
    browser.wait_for_contains_text("#origin-shares", "node mutation")
    browser.find_element('[name="inside.colour"] [value=origin]').click()
    wait_for(lambda: isinstance(traces(browser, "guess-plot")[0]["marker"]["color"], list))
    browser.find_element("#look-inside").click()
    wait_for(lambda: isinstance(traces(browser, "guess-plot")[0]["marker"]["color"], str))
