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


def plot(browser, id, expression):
    return browser.driver.execute_script(f"""
        const graph = document.querySelector("#{id} .js-plotly-plot");
        const axis = graph?._fullLayout?.xaxis;
        return {expression};""")


def mouse_at(browser, x, y):
    actions = ActionChains(browser.driver, duration=20)
    actions.w3c_actions.pointer_action.move_to_location(x, y)
    return actions


def assert_a_slow_zoom_holds(browser, id, wait_for, then_reset=True):
    wait_for(lambda: plot(browser, id, "graph?.data?.length"))
    plot(browser, id, "graph.scrollIntoView({block: 'center'})")
    area = plot(browser, id, "graph.querySelector('.nsewdrag').getBoundingClientRect().toJSON()")
    x, y = round(area["left"] + 20), round(area["top"] + 20)
    mouse_at(browser, x, y).click_and_hold().move_by_offset(30, 30).perform()
    wanted = plot(browser, id, f"[{x}, {x} + 60].map((x) => axis.p2l(x - {area['left']}))")
    pixel = (wanted[1] - wanted[0]) / 60
    browser.driver.execute_script(_WATCH, browser.find_element(f"#{id} .js-plotly-plot"))
    wait_for(lambda: plot(browser, id, "graph.wasAskedToRedraw"))
    ActionChains(browser.driver, duration=20).move_by_offset(30, 30).release().perform()
    wait_for(lambda: plot(browser, id, "graph.ranges.length >= 3"))
    for shown in plot(browser, id, "graph.ranges"):
        assert shown == pytest.approx(wanted, abs=2 * pixel)
    if then_reset:
        mouse_at(browser, x, y).double_click().perform()
        wait_for(lambda: plot(browser, id, "axis.range[1] - axis.range[0]") > 90 * pixel)


def test_a_slow_drag_zooms_for_good_in_every_live_plot(dashboard, noisy_file, wait_for):
    browser = dashboard("/new", noisy_file, "--workers=1", "--seconds=300")
    wait_for(lambda: browser.find_element("#start").is_enabled())
    browser.find_element("#start").click()
    wait_for(lambda: plot(browser, "fit-plot", "graph?.data?.length"))
    area = browser.find_element("#fit-plot .nsewdrag")
    ActionChains(browser.driver, duration=20).drag_and_drop_by_offset(area, 40, 40).perform()
    wait_for(lambda: "?model=" in browser.driver.current_url or list_runs()[0].state.seconds > 20)
    assert "?model=" in browser.driver.current_url

    for id in ("guess-plot", "front-plot"):
        assert_a_slow_zoom_holds(browser, id, wait_for)
        browser.wait_for_element(f"#{id}:not([data-zoomed])")

    browser.driver.get(f"{browser.base_url}/library?runs={list_runs()[0].id}&view=compare")
    assert_a_slow_zoom_holds(browser, "guess-plots", wait_for)
    assert_a_slow_zoom_holds(browser, "fronts-plot", wait_for, then_reset=False)  # a click may open a model
    assert list_runs()[0].state.live
