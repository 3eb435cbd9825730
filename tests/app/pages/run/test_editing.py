import math

from selenium.webdriver import Keys

from srcore.expressions.origins import Origin
from srcore.expressions.printing import text
from srcore.runs.driving import drive
from srcore.store.catalog import list_runs, open_run
from srcore.workbench.editing import typed


def edits(page, run, id):
    page.is_on(id)
    page.click(f'#edit-formula[data-model="{id}"]')
    assert page.read("#edit-formula", "value") == text(run.model(id).tree, run.about.inputs)


def test_a_model_is_edited_refitted_pinned_and_exported_while_the_search_goes_on(
    dashboard, noisy_file, page, wait_for
):
    browser = dashboard("/new", noisy_file, "--seconds=600", "--validation=0.2", searching=True)
    page.click("#start")
    page.view("edit")
    run = open_run(list_runs()[0].id)
    page.click("#edit-formula")

    browser.type("#edit-formula", "2*a*b + ) 1", Keys.ENTER)
    browser.shows("#model-notice", "at character 9")
    rounds = run.summary().state.rounds
    wait_for(lambda: run.summary().state.rounds > rounds + 4)
    assert page.read("#edit-formula", "value") == "2*a*b + ) 1"
    assert page.read("#edit-formula", "selectionStart") == 8

    browser.type("#edit-formula", "2*a*b + 1", Keys.ENTER)
    wait_for(run.own_models)
    edits(page, run, "u1")
    page.click("[data-action=refit]")
    wait_for(lambda: len(run.own_models()) == 2)
    edits(page, run, "u2")
    browser.shows("#model-change", "From u1: Refitted")
    browser.shows("#model-change .better", "÷")
    assert browser.driver.current_url.endswith("?model=u2")
    browser.plotted("front-plot", "String(trace('yours').customdata) === 'u1,u2'")
    browser.shows("#run-status", "Running")
    page.click("#stop")

    page.click("#pin")
    browser.shows("#pin", "Unpin")
    page.click("[data-action=refit-all]")
    browser.shows("#model-change", "No rows are left to validate it")
    wait_for(lambda: "validation" not in page.read("#model-scores"))
    page.click("#pin")
    page.view("compare", "Pins")
    browser.wait_for_element(".model-card[data-key=u3]")
    browser.type(".pin-note", "<b>as in the handbook</b>")
    browser.reload()
    pins = [("u2", "<b>as in the handbook</b>"), ("u3", "")]
    wait_for(lambda: [(pin.model.id, pin.note) for pin in run.pins()] == pins)

    browser.shows("#pin", "Unpin")
    page.view("compare", "Pins")
    wait_for(lambda: page.read(".pin-note", "value") == pins[0][1])
    page.click("#export")
    page.click("#open-export-formula")
    browser.shows("#export-code", text(run.model("u3").tree, run.about.inputs))


def test_a_model_is_pruned_and_rounded_and_starts_a_search(dashboard, search, noisy_file, page, wait_for):
    run = search(noisy_file, guesses=2000)
    typed(run, "p*tan(b/4) + k*a*b + c")
    browser = dashboard(f"/runs/{run.id}?model=u1")
    page.view("edit")
    edits(page, run, "u1")
    page.click("[data-action=apply]")
    browser.shows("#model-notice", "this is still u1")

    browser.find_element('#edit-part option[value="0.0"]').click()
    page.click("[data-action=prune]")
    browser.shows("#model-change", "Pruned")
    edits(page, run, "u2")
    page.click("[data-action=round]")
    browser.shows("#model-change", "From u2: Fixed")
    edits(page, run, "u3")
    assert page.read("#edit-formula", "value").startswith("1*a*b + 0.")
    page.click("[data-action=discard]")
    edits(page, run, "u2")
    wait_for(lambda: page.read("#row-u3") is None)

    browser.type("#edit-formula", "k*A*b", Keys.ENTER)
    browser.shows("#model-notice", "Did you mean the column 'a'?")
    browser.shows("#model-change", "Typed, with k")
    browser.shows("#edit-parts", "Constants")
    wait_for(lambda: page.read("#edit-part", "length") == 2)
    assert page.read("#edit-formula", "value") == "k*A*b"

    page.click("#row-u1")
    edits(page, run, "u1")
    page.click("[data-action=search]")
    drive(again := browser.launched())
    browser.shows("#run-notes", "tan among the operators")
    browser.shows("#run-status", "Finished")
    assert "tan(b/4)" in open_run(again).about.settings.seed_formulas[0]


def test_a_model_of_literals_names_them_and_says_how_to_refit(dashboard, search, noisy_file, page):
    run = search(noisy_file, guesses=300)
    own = typed(run, f"{math.pi / 3}*a*b")
    browser = dashboard(f"/runs/{run.id}?model={own.id}")
    page.view("edit")
    browser.shows("#edit-parts", "fixed at π/3")
    page.click("[data-action=refit]")
    browser.shows("#model-notice", "Press Free")
    page.click("[data-action=free]")
    browser.shows("#model-change", "Freed 1.047")
    browser.until("!watch.text('#model-formula').includes('π')")


def test_a_seed_on_the_form_is_refused_with_its_cause_or_else_tried(dashboard, noisy_file, page):
    browser = dashboard("/new", noisy_file, "--guesses=300", "--seed-formulas", "tan(a)")
    page.click("#start")
    browser.shows(".search-panel .notice.error", "It needs tan among the operators.")
    page.click(".advanced-panel summary")
    browser.type(".advanced-panel textarea:not([aria-hidden])", "k*a*b + c", Keys.ENTER, "a + b")
    browser.click("#start")
    drive((run := open_run(browser.launched())).id)
    assert run.about.settings.seed_formulas == ("k*a*b + c", "a + b")
    assert Origin.TYPED in {arrival.origin for arrival in run.arrivals()}
