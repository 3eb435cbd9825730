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
from tests.pooled import stored


def wait_for_model(browser, id):
    browser.wait_for_element(f'#model-formula[data-model="{id}"]')
    browser.wait_for_element(f'#row-{id}[aria-selected="true"]')
    assert browser.driver.current_url.endswith(f"?model={id}")
    browser.until("document.querySelector('#front-plot .mark').style.display === 'block'")


def click_in(browser, plot, *place):
    browser.mouse_at(*browser.pixels(plot, place)[0]).click().perform()


def drag_from(browser, plot, place, offset):
    (start,) = browser.pixels(plot, place)
    browser.mouse_at(*start).click_and_hold().move_by_offset(*offset).release().perform()


def test_from_an_upload_to_a_point_of_the_front_to_the_elbow(dashboard, noisy_file, page, wait_for):
    browser = dashboard("/new", "--seconds=600", "--max-size=15", searching=True)
    browser.upload(noisy_file)
    browser.shows("#file-name", "noisy.csv")
    browser.click("#start")
    browser.plotted("front-plot", "trace('training').x.length > 3")
    run = open_run(list_runs()[0].id)

    simplest = run.summary().front[0]
    browser.plotted("front-plot", f"trace('training').customdata[0] === '{simplest.id}'")
    click_in(browser, "front-plot", simplest.complexity, simplest.train_error)
    wait_for_model(browser, simplest.id)
    wait_for(lambda: run.chosen() == simplest.id)

    assert page.read("run-page", "dataset.room") == "search"
    browser.driver.get(f"{browser.base_url}/runs/{run.id}")
    wait_for_model(browser, simplest.id)
    browser.shows("#run-status", "Running")

    browser.plotted("guess-plot", "trace('guesses')")
    drag_from(browser, "guess-plot", (0.5, 1), (80, 60))
    zoom = browser.plotted("guess-plot", "graph.layout.xaxis.range[0] && graph.layout.xaxis.range")
    now = run.summary().state.seconds
    wait_for(lambda: browser.plot("guess-plot", "trace('best so far').x.at(-1)") > now + 1)
    assert browser.plot("guess-plot", "graph.layout.xaxis.range") == zoom
    wait_for_model(browser, simplest.id)

    browser.click("#stop")
    browser.shows("#run-status", "Stopped")
    assert page.read("run-page", "dataset.room") == "model"
    state = run.summary().state
    browser.click("#pick-elbow")
    wait_for_model(browser, state.elbow)
    wait_for(lambda: browser.plot("tree-plot", "trace('nodes').text.length") == run.model(state.elbow).size)
    browser.click("#pick-accurate")
    wait_for_model(browser, state.accurate)
    browser.click("#pick-recommended")
    wait_for_model(browser, state.recommended)
    browser.shows("#model-verdict", document(run)["verdict"]["reasons"][0])
    wait_for(lambda: page.read("html", "scrollHeight") == 900)


def test_a_finished_run_can_be_explored_and_is_not_polled(dashboard, search, noisy_file, page, wait_for):
    run = search(noisy_file, guesses=40_000)
    summary = run.summary()
    front, state = summary.front, summary.state
    browser = dashboard(f"/runs/{run.id}?model=m0x")
    browser.wait_for_element(f'#model-formula[data-model="{state.recommended}"]')
    assert "no model 'm0x'" in browser.find_element("#run-problem").text
    browser.shows("#model-scores", "no poles")
    wait_for(lambda: page.read("run-page", "state.request === null"))
    assert not page.read("run-page", "state.timer")

    browser.press("#front-table", Keys.END)
    wait_for_model(browser, front[-1].id)
    browser.press("#front-table", Keys.ARROW_UP)
    wait_for_model(browser, front[-2].id)

    page.click("#swap-room")
    wait_for(lambda: browser.plot("guess-plot", "graph.layout.yaxis.title?.text") == "estimated RMSE")
    dots, best = browser.plot("guess-plot", "[trace('can be opened'), trace('best so far')]")
    places = zip(dots["x"] + best["x"], dots["y"] + best["y"], strict=True)
    pixels = np.array(browser.pixels("guess-plot", *places))
    own = pixels[: len(dots["x"])]
    apart = np.sort(np.linalg.norm(own[:, None] - pixels, axis=2))[:, 1]
    area = browser.plot("guess-plot", "graph.querySelector('.nsewdrag').getBoundingClientRect().toJSON()")
    loneliest = (apart * (area["top"] < own[:, 1]) * (own[:, 1] < area["bottom"])).argmax()
    browser.mouse_at(*own[loneliest].tolist()).click().perform()
    page.is_on(dots["customdata"][loneliest])
    assert np.isclose(run.model(dots["customdata"][loneliest]).train_error, dots["y"][loneliest])

    assert browser.plot("guess-plot", "trace('guesses').type") == "heatmap"
    drag_from(browser, "guess-plot", (state.seconds / 2, 1), (30, 50))
    wait_for(lambda: browser.plot("guess-plot", "trace('guesses').mode") == "markers")
    browser.click("#guess-plot-reset")
    wait_for(lambda: browser.plot("guess-plot", "trace('guesses').type") == "heatmap")

    browser.press("#replay", Keys.HOME)
    wait_for(lambda: browser.plot("front-plot", "trace('training').x.length") < len(front))
    browser.press("#replay", Keys.PAGE_UP * 8)
    browser.click("#replay-play")
    browser.wait_for_text_to_equal("#replay-label", "now")
    wait_for(lambda: len(browser.find_elements("#front-table .model-row")) == len(front))


def test_a_click_counts_though_the_one_before_it_has_no_answer_yet(dashboard, noisy_file, page):
    run = stored(noisy_file, ["4", "a*b", "a*b + 0.2"])
    browser = dashboard(f"/runs/{run.id}?model=m1")
    for away_and_back in "click('pick-recommended'); click('row-m1')", "press('ArrowDown'); press('ArrowUp')":
        browser.wait_for_element('#row-m1[aria-selected="true"]')
        browser.driver.execute_script(f"""
            const click = (id) => document.getElementById(id).click();
            const press = (key) => document.getElementById("front-table")
                .dispatchEvent(new KeyboardEvent("keydown", {{key, bubbles: true}}));
            {away_and_back}""")
        browser.rest()
        assert page.read("#model-formula", "dataset.model") == "m1"


def test_the_selected_row_is_in_view_after_a_filter_and_a_narrow_head_stays_low(
    dashboard, noisy_file, page, wait_for
):
    run = stored(noisy_file, ["4", *(f"a*b + {0.2 + 1 / n}" + " + 0*b" * n for n in range(1, 20))])
    with writing(run) as writer:
        writer.update(recommended="m2")
    last = "m20"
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


def test_names_stay_text_everywhere(dashboard, tmp_path, page):
    names = ["<b>x</b>", "$x$", "%{y}", "a_b^c", '"温度" &amp;', "<img src=x>"]
    x = np.random.default_rng(0).uniform(1, 2, (5, 60))
    path = tmp_path / "names.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([names, *zip(*x, x.sum(axis=0), strict=True)])
    run = stored(path, [" + ".join(f"`{name}`" for name in names[:-1])])
    browser = dashboard("/")
    browser.wait_for_text_to_equal(".run-name", names[-1])
    browser.click(".run-name")
    browser.wait_for_element("#model-formula var")
    run.set_symbols({name: name for name in names})
    browser.reload()
    browser.shows("#fit-plot .xtitle", names[-1])
    browser.wait_for_element("#tree-plot .bartext")
    assert {each.text for each in browser.find_elements("#model-formula var")} == set(names)
    assert {each.text for each in browser.find_elements("#tree-plot .bartext")} >= set(names[:-1])
    row = browser.wait_for_element(f"#row-{run.summary().state.recommended}").get_attribute("textContent")
    assert all(name in row for name in names[:-1])
    page.view("explore")
    browser.shows("#response-curves", names[0])
    assert browser.driver.execute_script("return document.querySelector('img, #model-formula b')") is None


def test_waiting_compiling_failure_and_deletion_are_put_in_words(dashboard, tmp_path):
    path = tmp_path / "tiny.csv"
    path.write_text("x,y\n1,2\n2,5\n3,7\n")
    run = create(read_table(path), Recipe(), Settings(), path.name)
    browser = dashboard(f"/runs/{run.id}")
    browser.shows("#guess-plot", "Waiting for the first guesses")
    assert "held out" in browser.find_element("#run-notes").text
    with writing(run) as writer:
        for share in (0.1, 0.4):
            writer.update(phase=Phase.COMPILING, compiled=share)
            browser.shows("#front-plot", f"Compiling the search (once): {share:.0%}")
        writer.update(status=Status.FAILED, message="The disk is full.")
    browser.wait_for_text_to_equal("#run-message", "The disk is full.")
    browser.shows("#model-empty", "failed")
    delete_run(run.id)
    browser.reload()
    browser.shows("#page", "There is no run called")


def test_an_open_page_follows_the_error_that_is_chosen_and_shows_no_empty_validation(dashboard, growing_file):
    run = create(read_table(growing_file), Recipe(), Settings(guesses=3000, workers=1), growing_file.name)
    browser = dashboard(f"/runs/{run.id}")
    browser.shows("#guess-plot", "Waiting for the first guesses")
    drive(run.id)
    browser.shows("#front-plot .ytitle", "proportional error")
    browser.wait_for_element("#front-table .model-row")
    assert "Validation" not in browser.find_element(".front-panel").text
    assert "Errorproportional" in browser.find_element("#run-settings").get_attribute("textContent")
