import pytest
from selenium.webdriver import ActionChains

from srcore.store.catalog import list_runs

# The first redraw was asked for during the drag. Those after it come from a server that knows of the zoom.
_WATCH = """
const [graph] = arguments, react = Plotly.react;
Plotly.react = (drawn, ...rest) => ((drawn.wasAskedToRedraw = true), react(drawn, ...rest));
Object.assign(graph, { wasAskedToRedraw: false, ranges: [] });
graph.on("plotly_react", () => graph.ranges.push([...graph.layout.xaxis.range]));
"""
_AXIS = "graph._fullLayout.xaxis"


def corner_of(browser, id):
    """A pixel near the top left of the axes, and the pixel of their left edge."""
    browser.plotted(id, "graph.data.length && [graph.scrollIntoView({block: 'center'})]")
    area = browser.plot(id, "graph.querySelector('.nsewdrag').getBoundingClientRect().toJSON()")
    return round(area["left"] + 20), round(area["top"] + 20), area["left"]


def assert_a_slow_zoom_holds(browser, id, then_reset=True):
    x, y, left = corner_of(browser, id)
    browser.mouse_at(x, y).click_and_hold().move_by_offset(30, 30).perform()
    wanted = browser.plot(id, f"[{x}, {x} + 60].map((x) => {_AXIS}.p2l(x - {left}))")
    pixel = (wanted[1] - wanted[0]) / 60
    browser.driver.execute_script(_WATCH, browser.plot(id, "graph"))
    browser.plotted(id, "graph.wasAskedToRedraw")
    ActionChains(browser.driver, duration=20).move_by_offset(30, 30).release().perform()
    for shown in browser.plotted(id, "graph.ranges.length >= 3 && graph.ranges"):
        assert shown == pytest.approx(wanted, abs=2 * pixel)
    if then_reset:
        browser.mouse_at(x, y).double_click().perform()
        browser.plotted(id, f"{_AXIS}.range[1] - {_AXIS}.range[0] > {90 * pixel}")


def test_a_slow_drag_zooms_for_good_in_every_live_plot(dashboard, noisy_file):
    browser = dashboard("/new", noisy_file, "--seconds=600", searching=True)
    browser.click("#start")
    x, y, _ = corner_of(browser, "fit-plot")
    browser.mouse_at(x, y).click_and_hold().move_by_offset(40, 40).release().perform()
    browser.until("location.search.includes('?model=')")

    for id in ("guess-plot", "front-plot"):
        assert_a_slow_zoom_holds(browser, id)
        browser.wait_for_element(f"#{id}:not([data-zoomed])")

    browser.go(f"/library?runs={list_runs()[0].id}&view=compare")
    assert_a_slow_zoom_holds(browser, "guess-plots")
    assert_a_slow_zoom_holds(browser, "fronts-plot", then_reset=False)  # a click may open a model
    assert list_runs()[0].state.live
