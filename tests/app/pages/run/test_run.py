import csv

import numpy as np
from selenium.webdriver import Keys

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.document import document
from srcore.runs.driving import drive
from srcore.store.catalog import delete_run, list_runs, open_run
from srcore.store.state import Phase, Status
from srcore.store.writer import writing
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe


def wait_for_model(browser, id):
    browser.wait_for_element(f'#model-formula[data-model="{id}"]')
    browser.wait_for_element(f'#row-{id}[aria-selected="true"]')
    assert browser.driver.current_url.endswith(f"?model={id}")
    browser.wait_for_style_to_equal("#front-plot .mark", "display", "block")


def test_from_an_upload_to_a_point_of_the_front_to_the_elbow(dashboard, noisy_file, page, wait_for):
    browser = dashboard("/new")
    browser.find_element("#file-picker").send_keys(str(noisy_file))
    browser.wait_for_contains_text("#file-name", "noisy.csv")
    wait_for(lambda: browser.find_element("#start").is_enabled())
    browser.find_element("#start").click()
    wait_for(lambda: page.plot("front-plot", "trace('training')?.x.length > 3"))
    run = open_run(list_runs()[0].id)

    simplest = run.summary().front[0]
    wait_for(lambda: page.plot("front-plot", "trace('training').customdata[0]") == simplest.id)
    page.move_to("front-plot", simplest.complexity, simplest.train_error).click().perform()
    wait_for_model(browser, simplest.id)

    assert page.read("run-page", "dataset.room") == "search"
    browser.driver.get(f"{browser.base_url}/runs/{run.id}")
    wait_for_model(browser, simplest.id)
    browser.wait_for_contains_text("#run-status", "Running")

    wait_for(lambda: page.plot("guess-plot", "trace('guesses')"))
    page.move_to("guess-plot", 0.5, 1).click_and_hold().move_by_offset(80, 60).release().perform()
    zoom = wait_for(
        lambda: page.plot("guess-plot", "graph.layout.xaxis.range[0] && graph.layout.xaxis.range")
    )
    now = run.summary().state.seconds
    wait_for(lambda: page.plot("guess-plot", "trace('best so far').x.at(-1)") > now + 1)
    assert page.plot("guess-plot", "graph.layout.xaxis.range") == zoom
    wait_for_model(browser, simplest.id)

    browser.find_element("#stop").click()
    browser.wait_for_contains_text("#run-status", "Stopped")
    assert page.read("run-page", "dataset.room") == "model"
    state = run.summary().state
    browser.find_element("#pick-elbow").click()
    wait_for_model(browser, state.elbow)
    wait_for(lambda: page.plot("tree-plot", "trace('nodes').text.length") == run.model(state.elbow).size)
    browser.find_element("#pick-accurate").click()
    wait_for_model(browser, state.accurate)
    browser.find_element("#pick-recommended").click()
    wait_for_model(browser, state.recommended)
    browser.wait_for_contains_text("#model-verdict", document(run)["verdict"]["reasons"][0])
    wait_for(lambda: page.read("html", "scrollHeight") == 900)


def test_a_finished_run_can_be_explored_and_is_not_polled(dashboard, search, noisy_file, page, wait_for):
    run = search(noisy_file, guesses=40_000)
    summary = run.summary()
    front, state = summary.front, summary.state
    browser = dashboard(f"/runs/{run.id}?model=m0x")
    browser.wait_for_element(f'#model-formula[data-model="{state.recommended}"]')
    assert "no model 'm0x'" in browser.find_element("#run-problem").text
    page.shows("#model-scores", "no poles")
    wait_for(lambda: page.read("run-page", "state.request === null"))
    assert not page.read("run-page", "state.timer")

    browser.find_element("#front-table").send_keys(Keys.END)
    wait_for_model(browser, front[-1].id)
    browser.find_element("#front-table").send_keys(Keys.ARROW_UP)
    wait_for_model(browser, front[-2].id)

    page.click("#swap-room")
    wait_for(lambda: page.plot("guess-plot", "graph.layout.yaxis.title?.text") == "estimated RMSE")
    dots = page.plot("guess-plot", "trace('can be opened')")
    low, high = page.plot("guess-plot", "graph.layout.yaxis.range")
    places = np.array([np.array(dots["x"]) / state.seconds, (np.log10(dots["y"]) - low) / (high - low)]).T
    apart = np.sort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1]
    loneliest = (apart * (np.abs(places - 0.5) < 0.4).all(axis=1)).argmax()
    page.move_to("guess-plot", dots["x"][loneliest], dots["y"][loneliest]).click().perform()
    page.is_on(dots["customdata"][loneliest])
    assert np.isclose(run.model(dots["customdata"][loneliest]).train_error, dots["y"][loneliest])

    assert page.plot("guess-plot", "trace('guesses').type") == "heatmap"
    page.move_to("guess-plot", state.seconds / 2, 1).click_and_hold().move_by_offset(
        30, 50
    ).release().perform()
    wait_for(lambda: page.plot("guess-plot", "trace('guesses').mode") == "markers")
    browser.find_element("#guess-plot-reset").click()
    wait_for(lambda: page.plot("guess-plot", "trace('guesses').type") == "heatmap")

    browser.find_element("#replay").send_keys(Keys.HOME)
    wait_for(lambda: page.plot("front-plot", "trace('training').x.length") < len(front))
    browser.find_element("#replay-play").click()
    browser.wait_for_text_to_equal("#replay-label", "now")
    wait_for(lambda: len(browser.find_elements("#front-table .model-row")) == len(front))


def test_the_selected_row_is_in_view_after_a_filter_and_a_narrow_head_stays_low(
    dashboard, search, noisy_file, page, wait_for
):
    run = search(noisy_file)
    last = run.summary().front[-1].id
    browser = dashboard(f"/runs/{run.id}?model={last}")
    page.click("#swap-room")
    page.click("#pick-recommended", f"#row-{last}")
    page.is_on(last)
    rows = page.read("#front-table", "children.length")
    browser.driver.execute_script("runPage.set({'only.0': 'without'})")
    wait_for(lambda: page.read("#front-table", "children.length") < rows)
    page.click('.chip[name="only.0"]')
    wait_for(lambda: page.read("#front-table", "children.length") == rows)
    bottom = "getBoundingClientRect().bottom"
    assert page.read(f"#row-{last}", bottom) <= page.read("#front-table", bottom) + 1
    page.click("#pick-recommended")
    page.is_on(run.summary().state.recommended)
    assert page.read("#model-head .panel-head", "offsetHeight") < 70


def test_names_stay_text_everywhere(dashboard, search, tmp_path, page):
    names = ["<b>x</b>", "$x$", "%{y}", "a_b^c", '"温度" &amp;', "<img src=x>"]
    x = np.random.default_rng(0).uniform(1, 2, (5, 60))
    path = tmp_path / "names.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([names, *zip(*x, x.sum(axis=0), strict=True)])
    run = search(path)
    browser = dashboard("/")
    browser.wait_for_text_to_equal(".run-name", names[-1])
    browser.find_element(".run-name").click()
    browser.wait_for_element("#model-formula var")
    run.set_symbols({name: name for name in names})
    browser.driver.refresh()
    browser.wait_for_contains_text("#fit-plot .xtitle", names[-1])
    browser.wait_for_element("#tree-plot .bartext")
    assert {each.text for each in browser.find_elements("#model-formula var")} == set(names)
    assert {each.text for each in browser.find_elements("#tree-plot .bartext")} >= set(names[:-1])
    row = browser.wait_for_element(f"#row-{run.summary().state.recommended}").get_attribute("textContent")
    assert all(name in row for name in names[:-1])
    page.view("explore")
    page.shows("#response-curves", names[0])
    assert browser.driver.execute_script("return document.querySelector('img, #model-formula b')") is None


def test_waiting_compiling_failure_and_deletion_are_put_in_words(dashboard, tmp_path):
    path = tmp_path / "tiny.csv"
    path.write_text("x,y\n1,2\n2,5\n3,7\n")
    run = create(read_table(path), Recipe(), Settings(), path.name)
    browser = dashboard(f"/runs/{run.id}")
    browser.wait_for_contains_text("#guess-plot", "Waiting for the first guesses")
    assert "held out" in browser.find_element("#run-notes").text
    with writing(run) as writer:
        writer.update(phase=Phase.COMPILING)
        browser.wait_for_contains_text("#front-plot", "Compiling")
        writer.update(status=Status.FAILED, message="The disk is full.")
    browser.wait_for_text_to_equal("#run-message", "The disk is full.")
    browser.wait_for_contains_text("#model-empty", "failed")
    delete_run(run.id)
    browser.driver.refresh()
    browser.wait_for_contains_text("#page", "There is no run called")


def test_an_open_page_follows_the_error_that_is_chosen_and_shows_no_empty_validation(dashboard, growing_file):
    run = create(read_table(growing_file), Recipe(), Settings(guesses=3000, workers=1), growing_file.name)
    browser = dashboard(f"/runs/{run.id}")
    browser.wait_for_contains_text("#guess-plot", "Waiting for the first guesses")
    drive(run.id)
    browser.wait_for_contains_text("#front-plot .ytitle", "proportional error")
    browser.wait_for_element("#front-table .model-row")
    assert "Validation" not in browser.find_element(".front-panel").text
    assert "Errorproportional" in browser.find_element("#run-settings").get_attribute("textContent")
