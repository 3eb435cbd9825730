import numpy as np
from selenium.webdriver import ActionChains

from srcore.boosting.sums import terms_of
from srcore.problem.settings import Strategy
from srcore.runs.document import document


def test_a_boosted_run_shows_its_rounds_and_each_term(dashboard, search, tmp_path, wait_for):
    x = np.random.default_rng(0).uniform(1, 3, (6, 200))
    y = x[0] * x[1] + np.sin(3 * x[2]) + 4 / x[3] + np.abs(x[4] - 2) + x[5] / 10
    path = tmp_path / "parts.csv"
    np.savetxt(path, np.column_stack([*x[:5], y]), delimiter=",", header="a,b,c,d,e,y", comments="")
    run = search(path, guesses=5000, strategy=Strategy.BOOSTING)
    assert document(run)["guesses_plotted"] == 5000
    front = run.summary().front
    count = len(terms_of(front[-1].tree))
    assert count > 1
    browser = dashboard(f"/runs/{run.id}?model={front[-1].id}")
    browser.wait_for_contains_text("#term-formulas-rows", "Term 1")
    browser.wait_for_element("#term-tree .bartext")
    next(each for each in browser.find_elements("#term-number button") if each.text == str(count)).click()
    browser.wait_for_contains_text("#term-formulas-rows", f"Term {count}")
    browser.find_element('.terms [value="All terms"] + label').click()
    wait_for(lambda: len(browser.find_elements("#term-formulas-rows .formula")) == count)

    points = wait_for(lambda: browser.find_elements("#rounds-plot .trace:first-child .point"))
    assert len(points) == len(front)
    ActionChains(browser.driver).move_to_element(points[0]).click().perform()
    browser.wait_for_element(f'#model-formula[data-model="{front[0].id}"]')
    browser.wait_for_contains_text("#term-formulas-rows", "no terms")
