from srcore.tables.recipe import Derived, Recipe
from tests.app.pages.run.test_tabs import open_tab, type_in
from tests.pooled import stored, table_file, triangle_file


def test_an_empty_corner_gets_a_warning_in_place_of_an_interval(dashboard, tmp_path):
    run = stored(triangle_file(tmp_path / "table.csv"), ["a + b"])
    browser = dashboard(f"/runs/{run.id}?model=m1")
    open_tab(browser, "what-if")
    browser.wait_for_contains_text("#what-if-answer", "90% interval")
    for name in "ab":
        type_in(browser.wait_for_element(f'#what-if-fields [aria-label="{name}"]'), "0.85")
    browser.wait_for_contains_text("#what-if-answer", "1.7")
    answer = browser.find_element("#what-if-answer").text
    assert "Far from every training row" in answer and "90% interval" not in answer


def test_derived_columns_follow_from_the_columns_of_the_file(dashboard, tmp_path):
    derived = Derived("ratio", "a/b"), Derived("area", "a*a")
    recipe = Recipe("y", ("a", "ratio", "area"), derived=derived)
    run = stored(table_file(tmp_path / "table.csv"), ["a + 10*ratio + 100*area"], recipe)
    browser = dashboard(f"/runs/{run.id}?model=m1")
    open_tab(browser, "what-if")
    type_in(browser.wait_for_element('#what-if-fields [aria-label="a"]'), "2")
    assert [each.text for each in browser.find_elements("#what-if-fields .name")] == ["a", "b"]
    type_in(browser.find_element('#what-if-fields [aria-label="b"]'), "2.5")
    browser.wait_for_contains_text("#what-if-answer", "ratio = 0.8, area = 4")
    assert float(browser.find_element("#what-if-answer b").text) == 410

    open_tab(browser, "response")
    browser.wait_for_element("#response-sliders .name")
    assert {each.text for each in browser.find_elements("#response-sliders .name")} == {"a", "ratio"}
