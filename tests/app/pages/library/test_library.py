from selenium.webdriver import Keys

from srcore.store.catalog import open_run
from tests.pooled import stored, table_file


def test_a_region_narrows_the_library_and_a_named_metavariable_is_searched_with(dashboard, tmp_path):
    table = table_file(tmp_path / "table.csv", names="a,b,<b>c</b>,d,y")
    one = stored(table, ["4.1", "2*a/b + `<b>c</b>`"], guesses=2000, workers=1)
    other = stored(table, ["2*a", "2*a/b + 2.01"])
    browser = dashboard(f"/library?runs={one.id},{other.id}")
    browser.shows("#library-count", "4 models of 2 runs")
    browser.shows("#library-legend", "<b>c</b>")
    browser.wait_for_text_to_equal(".metavariable .title b", "50%")
    assert browser.find_element("#open-in-run").get_attribute("href").endswith(f"/runs/{one.id}?model=m2")

    browser.click("#open-library-members")
    browser.shows("#library-members", other.id)

    browser.wait_for_element("#library-plot .point")
    browser.drag("library-plot", (6, 0.9), (9.4, 0.04)).release().perform()
    browser.shows("#library-count", "2 of 4 models")
    browser.wait_for_text_to_equal(".metavariable .title b", "100%")

    browser.press("#own-metavariable", "log(d)", Keys.ENTER)
    browser.shows(".own", "has no value")
    browser.press(".metavariable [type=checkbox]", Keys.SPACE)
    browser.press(".naming input", "ratio")
    browser.press("#again-replicates", Keys.BACKSPACE, "1")
    browser.click("#search-again")
    browser.wait_for_element("#guess-plot")
    assert open_run(browser.launched()).about.inputs == ("a", "b", "<b>c</b>", "ratio")


def test_the_screen_follows_the_address_and_ticks_outlast_a_visit_to_a_run(dashboard, tmp_path):
    table = table_file(tmp_path / "table.csv", names="Mass of the load (kg),b,c,d,y")
    mass = "`Mass of the load (kg)`"
    one, other = stored(table, [f"2*{mass}/b + c"]), stored(table, [f"2*{mass}/b + 2.01"])
    one.set_symbols({"Mass of the load (kg)": "μ"})
    browser = dashboard(f"/library?runs={one.id}")
    browser.reload()
    browser.shows("#library-table", "μ/b")
    browser.shows("#library-legend", "μ: Mass of the load")
    browser.press(".metavariable [type=checkbox]", Keys.SPACE)
    browser.press(".naming input", "ratio")
    browser.press(".variable [value=c]", Keys.SPACE)

    browser.press("#open-in-run", Keys.ENTER)
    browser.wait_for_element("#front-plot")
    browser.driver.back()
    assert (
        browser.wait_for_element(".metavariable:has(:checked) .naming input").get_attribute("value")
        == "ratio"
    )
    assert not browser.wait_for_element(".variable [value=c]").is_selected()

    browser.click("a.nav-link[href='/library']")
    browser.shows("#library-count", "of 2 runs")
    assert other.id in browser.driver.current_url
    browser.driver.back()
    browser.shows("#library-count", "of 1 run.")
    assert other.id not in browser.driver.current_url
