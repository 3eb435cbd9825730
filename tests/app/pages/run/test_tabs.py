from selenium.webdriver import ActionChains, Keys

from srcore.workbench import editing


def test_the_tree_sliders_and_fields_answer_and_a_new_model_moves_none_of_them(
    dashboard, search, noisy_file, page, wait_for
):
    run = search(noisy_file, guesses=2000)
    both, other = (editing.typed(run, text).id for text in ("a*b", "a + b^2"))
    browser = dashboard(f"/runs/{run.id}?model={both}")
    browser.wait_for_element("#tree-plot .bartext")
    browser.shows("#model-scores", "no poles")
    leaf = next(each for each in browser.find_elements("#tree-plot .bartext") if each.text == "b")
    ActionChains(browser.driver).move_to_element(leaf).click().perform()
    assert browser.plotted("fit-plot", "trace('part')?.y[0]") == run.dataset.x[1].min()

    page.click("#show-whole", ".views [value=Predicted]", "#fit-plot .enlarge")
    browser.plotted("fit-plot", "trace('perfect fit') && graph.layout.width > 1200")
    ActionChains(browser.driver).send_keys(Keys.ESCAPE).perform()
    browser.plotted("fit-plot", "graph.layout.width < 600")

    page.view("explore")
    browser.press('[name="held.1"]', Keys.END)
    page.click(f"#row-{other}")
    page.is_on(other)
    browser.plotted("response-1-plot", "trace('held')?.x[0] > 2.9 && trace('held').y[0] > 9.5")

    page.view("explore", "What if")
    browser.type('[name="if.1"]', "2")
    browser.type('[name="if.0"]', "1.")
    page.click(f"#row-{both}")
    page.is_on(both)
    ActionChains(browser.driver).send_keys("25").perform()
    browser.shows("#what-if-answer b", "2.5")
    assert page.read('[name="if.0"]', "value") == "1.25"

    page.click(".scores .poles")
    browser.shows("#rivals .caption", "the trees")

    page.click("#rename")
    browser.type('#renaming [data-column="a"]', "exp", Keys.ENTER)
    browser.shows("#renaming .notice", "it is a function")
    browser.type('#renaming [data-column="a"]', "α", Keys.ENTER)
    browser.shows("#model-legend", "α a")
    browser.shows("#tree-plot", "α")

    browser.upload(noisy_file, "score")
    browser.shows("#other-file", "Test: 100 rows of noisy.csv")
    page.click("#other-file button")
    browser.wait_for_no_elements("#other-file")
