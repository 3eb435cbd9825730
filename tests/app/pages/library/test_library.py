from selenium.webdriver import ActionChains, Keys

from srcore.store.catalog import list_runs
from tests.pooled import stored, table_file

_PLACE = """
const graph = document.querySelector("#library-plot .js-plotly-plot"), {xaxis, yaxis} = graph._fullLayout;
const {left, top} = graph.getBoundingClientRect();
return [left + xaxis._offset + xaxis.d2p(arguments[0]), top + yaxis._offset + yaxis.d2p(arguments[1])];
"""


def test_a_region_narrows_the_library_and_a_named_metavariable_is_searched_with(
    dashboard, tmp_path, wait_for
):
    table = table_file(tmp_path / "table.csv", names="a,b,<b>c</b>,d,y")
    one = stored(table, ["4.1", "2*a/b + `<b>c</b>`"], guesses=2000, workers=1)
    other = stored(table, ["2*a", "2*a/b + 2.01"])
    browser = dashboard(f"/library?runs={one.id},{other.id}")
    browser.wait_for_contains_text("#library-count", "4 models of 2 runs")
    browser.wait_for_contains_text("#library-legend", "<b>c</b>")
    browser.wait_for_text_to_equal(".metavariable .title b", "50%")
    assert browser.find_element("#open-in-run").get_attribute("href").endswith(f"/runs/{one.id}?model=m2")

    browser.find_element("#open-library-members").click()
    browser.wait_for_contains_text("#library-members", other.id)

    browser.wait_for_element("#library-plot .point")
    drag = ActionChains(browser.driver, duration=20)
    pointer = drag.w3c_actions.pointer_action
    start, end = (
        map(round, browser.driver.execute_script(_PLACE, *place)) for place in ((6, 0.9), (9.4, 0.04))
    )
    pointer.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
    drag.perform()
    browser.wait_for_contains_text("#library-count", "2 of 4 models")
    browser.wait_for_text_to_equal(".metavariable .title b", "100%")

    browser.find_element("#own-metavariable").send_keys("log(d)", Keys.ENTER)
    browser.wait_for_contains_text(".own", "has no value")
    browser.find_element(".metavariable [type=checkbox]").send_keys(Keys.SPACE)
    wait_for(browser.find_element(".naming input").is_displayed)
    browser.find_element(".naming input").send_keys("ratio")
    browser.find_element("#again-replicates").send_keys(Keys.BACKSPACE, "1")
    browser.find_element("#search-again").click()
    browser.wait_for_element("#guess-plot")
    assert list_runs()[0].about.inputs == ("a", "b", "<b>c</b>", "ratio")


def test_the_screen_follows_the_address_and_ticks_outlast_a_visit_to_a_run(dashboard, tmp_path, wait_for):
    table = table_file(tmp_path / "table.csv", names="Mass of the load (kg),b,c,d,y")
    mass = "`Mass of the load (kg)`"
    one, other = stored(table, [f"2*{mass}/b + c"]), stored(table, [f"2*{mass}/b + 2.01"])
    one.set_symbols({"Mass of the load (kg)": "μ"})
    browser = dashboard(f"/library?runs={one.id}")
    browser.wait_for_contains_text("#library-table", "μ/b")
    browser.wait_for_contains_text("#library-legend", "μ: Mass of the load")
    browser.wait_for_element(".metavariable [type=checkbox]").send_keys(Keys.SPACE)
    wait_for(browser.find_element(".naming input").is_displayed)
    browser.find_element(".naming input").send_keys("ratio")
    browser.find_element(".variable [value=c]").send_keys(Keys.SPACE)

    browser.find_element("#open-in-run").send_keys(Keys.ENTER)
    browser.wait_for_element("#front-plot")
    browser.driver.back()
    assert (
        browser.wait_for_element(".metavariable:has(:checked) .naming input").get_attribute("value")
        == "ratio"
    )
    assert not browser.wait_for_element(".variable [value=c]").is_selected()

    browser.find_element("a.nav-link[href='/library']").click()
    browser.wait_for_contains_text("#library-count", "of 2 runs")
    assert other.id in browser.driver.current_url
    browser.driver.back()
    browser.wait_for_contains_text("#library-count", "of 1 run.")
    assert other.id not in browser.driver.current_url
