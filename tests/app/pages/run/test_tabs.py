import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from srcore.expressions.tree import columns_used, evaluate
from srcore.workbench import editing


def script(browser, code):
    return browser.driver.execute_script(code)


def trace(browser, id, name, field):
    graph = f'document.querySelector("#{id} .js-plotly-plot")'
    return script(browser, f'return {graph}?.data?.find((each) => each.name === "{name}")?.{field}')


def choose(browser, id):
    """As a new recommendation does: with no click, so that the focus stays."""
    script(browser, f'dash_clientside.set_props("chosen-model", {{data: "{id}"}})')
    browser.wait_for_element(f'#model-formula[data-model="{id}"]')


def open_tab(browser, tab, view=None):
    browser.find_element(f".tab-{tab}").click()
    if view:
        browser.find_element(f'.{tab} [value="{view}"] + label').click()


def type_in(field, text):
    field.send_keys(Keys.CONTROL, "a")
    field.send_keys(text)


def test_a_model_is_judged_in_every_tab(dashboard, search, noisy_file, wait_for):
    run = search(noisy_file)
    data, model = run.dataset, run.summary().recommended
    assert columns_used(model.tree) == [0, 1]
    browser = dashboard(f"/runs/{run.id}")
    browser.wait_for_contains_text(".scores .poles", "None")

    browser.wait_for_element("#tree-plot .bartext")
    leaf = next(each for each in browser.find_elements("#tree-plot .bartext") if each.text == "b")
    ActionChains(browser.driver).move_to_element(leaf).click().perform()
    browser.wait_for_contains_text("#fit-plot .xtitle", "b")
    assert wait_for(lambda: trace(browser, "fit-plot", "part", "y[0]")) == data.x[1].min()
    browser.find_element("#show-whole").click()
    browser.wait_for_text_to_equal("#fit-title", "Fit")

    open_tab(browser, "residuals")
    worst = data.row_numbers[np.abs(evaluate(model.tree, data.x) - data.y).argmax()]
    assert browser.wait_for_element("#worst-rows td").text.split()[0] == str(worst)
    open_tab(browser, "residuals", "Whole front")
    assert wait_for(lambda: trace(browser, "row-error-plot", "misses", "z.length")) == len(
        run.summary().front
    )

    open_tab(browser, "response")
    browser.wait_for_element('#response-sliders [aria-label="a"]').send_keys(Keys.END)
    controls = browser.find_elements("#response-sliders .name")
    position = [control.text for control in controls].index("a")
    held = '#response-plot .js-plotly-plot").data?.filter((each) => each.name === "held")'
    wait_for(lambda: script(browser, f'return document.querySelector("{held}[{position}]?.x[0] > 2.9'))
    open_tab(browser, "response", "Surface")
    wait_for(lambda: trace(browser, "response-plot", "surface", "z.length"))
    open_tab(browser, "response", "Derivatives")
    browser.wait_for_contains_text("#derivatives-rows", "rises at every row")

    open_tab(browser, "what-if")
    type_in(browser.wait_for_element('#what-if-fields [aria-label="a"]'), "2")
    type_in(browser.find_element('#what-if-fields [aria-label="b"]'), "x")
    browser.wait_for_contains_text("#what-if-answer", "Type a number for b")
    type_in(browser.find_element('#what-if-fields [aria-label="b"]'), "10")
    browser.wait_for_contains_text("#what-if-answer", "Beyond the training rows: b.")
    expected = evaluate(model.tree, np.array([[2.0], [10.0]]))[0]
    assert float(browser.find_element("#what-if-answer b").text) == pytest.approx(expected, rel=1e-3)
    assert "90% interval" not in browser.find_element("#what-if-answer").text
    type_in(browser.find_element('#what-if-fields [aria-label="b"]'), "2")
    browser.wait_for_contains_text("#what-if-answer", "of the other half")

    open_tab(browser, "constants")
    browser.wait_for_contains_text("#constants-table", "c1")
    browser.find_element(".scores .poles").click()
    browser.wait_for_contains_text("#poles", "None")
    browser.wait_for_contains_text("#rivals .caption", "better than the trees")

    open_tab(browser, "similar")
    listed = browser.wait_for_element("#similar-list button:nth-child(2)")
    other = listed.get_attribute("value")
    listed.click()
    browser.wait_for_element(f'#model-formula[data-model="{other}"]')
    wait_for(lambda: listed.get_attribute("aria-current") == "true")
    assert other not in run.summary().state.front
    browser.find_element("#similar-largest").send_keys("1")
    browser.wait_for_contains_text("#similar-hint", "that passes these filters")


def test_a_new_model_moves_neither_the_tab_nor_sliders_nor_typing(dashboard, search, noisy_file, wait_for):
    run = search(noisy_file, guesses=2000)
    both, only_b, pole = (editing.typed(run, text).id for text in ("a*b", "b^2", "b/(a - b)"))
    browser = dashboard(f"/runs/{run.id}?model={both}")
    browser.wait_for_element("#tree-plot .bartext")
    open_tab(browser, "response")
    browser.wait_for_element('#response-sliders [aria-label="b"]').send_keys(Keys.END)
    choose(browser, only_b)
    wait_for(lambda: len(browser.find_elements("#response-sliders .control")) == 1)
    wait_for(lambda: trace(browser, "response-plot", "held", "x[0] > 2.9"))

    choose(browser, both)
    open_tab(browser, "what-if")
    field = browser.wait_for_element('#what-if-fields [aria-label="a"]')
    type_in(field, "1.")
    choose(browser, only_b)
    browser.wait_for_contains_text("#what-if-fields", "not in this model")
    ActionChains(browser.driver).send_keys("25").perform()
    choose(browser, pole)
    assert field.get_attribute("value") == "1.25" and browser.driver.switch_to.active_element == field

    browser.wait_for_contains_text(".scores .poles", "Yes")
    open_tab(browser, "checks")
    browser.wait_for_contains_text("#poles", "Pole among your rows")
    choose(browser, editing.refitted(run, editing.typed(run, "k*a*b"), all_rows=True).id)
    browser.wait_for_contains_text("#rivals", "No rows are held out")
    open_tab(browser, "what-if")
    browser.wait_for_contains_text("#what-if-answer", "No rows are held out, so this interval is unchecked")
