from srcore.store.catalog import list_runs


def test_from_a_race_to_its_comparison_to_the_inside_of_a_run(dashboard, noisy_file):
    browser = dashboard("/new", noisy_file, "--guesses=2000", searching=True)
    browser.shows("#file-name", "noisy.csv")
    assert browser.find_element("#place-of-parsimony").get_attribute("hidden")
    browser.click("#race-fields summary", "#race-fields [value=hill-climb] + label")
    browser.wait_for_text_to_equal("#start", "Start 2 runs")
    browser.click("#start")

    browser.wait_for_text_to_equal("#standings tr:last-child td:nth-child(2)", "1")
    assert [run.state.status for run in list_runs()] == ["finished"] * 2
    assert [cell.text for cell in browser.find_elements("#standings .swatch")] == ["pareto", "hill-climb"]
    browser.click("#compare-by [value*=guess] + label")
    browser.shows("#guess-plots .xtitle", "guesses")
    assert browser.plot("guess-plots", "graph.data.map((each) => each.x.at(-1))") == [2000] * 4

    browser.go(f"/runs/{list_runs()[0].id}")
    browser.click("#look-inside")
    browser.shows("#guess-plot", "random guesses")
    browser.shows("#trend-plot", "mutation rate")
    browser.shows("#origin-shares", "node mutation")
    browser.find_element('[name="inside.colour"] [value=origin]').click()
    browser.plotted("guess-plot", "Array.isArray(graph.data[0].marker.color)")
    browser.click("#look-inside")
    browser.plotted("guess-plot", "typeof graph.data[0].marker.color === 'string'")
