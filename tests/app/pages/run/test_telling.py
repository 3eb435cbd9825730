import numpy as np
import pytest
from paretoscope.pages.run import change_form
from paretoscope.pages.run.actions import act
from paretoscope.report.page import report
from selenium.webdriver import Keys

from srcore.errors import UserError
from srcore.expressions.tree import evaluate
from srcore.problem.settings import Settings
from srcore.runs import steering
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.workbench import painting
from srcore.workbench.editing import typed

BOX = {"action": "mark", "tool": "within", "factor": "0", "left": 3.1, "right": 3.4, "low": 3, "high": 5}


def test_a_live_run_is_painted_on_and_goes_on_under_the_marks(dashboard, search, noisy_file, page, wait_for):
    run = search(noisy_file, guesses=3000)
    browser = dashboard(f"/runs/{run.id}", searching=True)
    browser.shows("#model-formula", "y")
    steering.resume(run, 1e6)
    browser.driver.execute_script("dash_clientside.set_props('launch', {data: runPage.id})")
    browser.driver.execute_script("dash_clientside.run.lookAgain()")
    browser.shows("#run-status", "Running")
    page.click(".tab-explore", "#tool-within")
    browser.wait_for_element('[data-tool="within"] #response-0-plot .main-svg')

    held = browser.drag("response-0-plot", (3.1, 4.5), (3.35, 2.5))
    status, rounds = page.read("#run-status"), run.summary().state.rounds
    wait_for(lambda: run.summary().state.rounds > rounds + 3)
    assert page.read("#run-status") == status and " to " in page.read(".trail output")
    held.release().perform()
    browser.shows("#model-tab .press", "obey")
    browser.shows("#front-table", "breaks a mark")
    browser.shows("#model-tab .marks", "only at b")
    (rule,) = painting.told(run).new_rules
    painted = [*rule.where[0][1:], *rule.limits]
    assert painted == pytest.approx([3.1, 3.35, 2.5, 4.5], abs=0.2)
    assert painted == [round(each, 2) for each in painted]

    page.click("#type-mark")
    browser.type("#typed-mark [data-field=low]", "99", Keys.ENTER)
    browser.shows("#knowledge-view .refusal", "contradict each other")
    assert page.read("#typed-mark [data-field=low]", "value") == "99"
    page.click("#knowledge-view .press button")
    wait_for(lambda: run.about.settings.rules == (rule,))
    rounds = run.summary().state.rounds
    wait_for(lambda: run.summary().state.rounds > rounds and len(run.summary().front) > 1)
    x = np.array([np.linspace(*rule.where[0][1:], 50), np.full(50, rule.where[1].low)])
    assert all((evaluate(model.tree, x) < rule.limits[1] + 1e-6).all() for model in run.summary().front)
    browser.shows("#knowledge-view", "obeys it")
    page.click("#stop")
    browser.shows("#run-status", "Stopped")
    page.click("#knowledge-view [data-tell=unmark]")
    browser.shows("#what-i-know", "· 0")

    browser.driver.execute_script("runPage.choose(arguments[0])", own := typed(run, "a*b").id)
    page.is_on(own)
    page.click("#what-i-know", ".tab-fit", "#lasso")
    browser.wait_for_element('[data-tool="lasso"] #fit-plot .main-svg')
    browser.drag("fit-plot", (6, 4), (6, 8.8), (9.5, 8.8), (9.5, 4)).release().perform()
    browser.shows("#model-tab .press", "rows to leave out")
    crossed = browser.plotted("fit-plot", 'trace("left out")?.x')
    assert min(crossed) > 5.9 and len(crossed) >= (run.dataset.y > 6.1).sum() - 1


def test_a_mark_greys_what_breaks_it_and_fades_away_from_its_sliders(search, noisy_file, visit):
    run = search(noisy_file, guesses=3000)
    seen, front = visit(run), run.summary().front
    seen.view("Explore", "Curves", {"held.1": 2, "knowing": True})
    act(run, BOX | {"held": {"1": 2}})
    assert {"model-tab", "front-list", "front-view", "run-head"} <= set(seen.ask(tick=False))
    greyed = seen.listed(kind="model-row barred")
    assert run.summary().state.recommended in greyed
    assert f"{len(front) - len(greyed)} of {len(front)} models obey" in seen.text("model-tab")
    assert len(set(seen.traces("front-plot", "training")[0]["marker"]["color"])) == 2
    said = seen.text("knowledge-view")
    assert (
        "y stays between 3 and 5 where a is between 3.1 and 3.4 only at b = 2" in said and "breaks it" in said
    )

    def box():
        return seen.figures["response-0-plot"]["layout"]["shapes"][-1]

    assert [box()[key] for key in ("x0", "y0", "y1", "opacity")] == [3.1, 3, 5, 1]
    seen.ask({"held.1": 2.5})
    assert box()["opacity"] < 1
    with pytest.raises(UserError, match="not 'three'"):
        act(run, BOX | {"low": "three"})
    act(run, {"action": "unmark", "text": "3..5 where a=3.1..3.4,b=2"})
    seen.ask()
    assert not seen.listed(kind="model-row barred") and "What I know · 0" in seen.text("run-head")


def test_a_mark_at_the_sliders_names_its_group(tmp_path, visit):
    rows = (f"{x},{'uvw'[x % 3]},{(1 + x % 3) * x + x % 2}" for x in range(1, 60))
    (path := tmp_path / "groups.csv").write_text("\n".join(["x,kind,y", *rows]))
    run = create(read_table(path), Recipe(per="kind"), Settings(guesses=2000, seed=1, workers=1), path.name)
    drive(run.id)
    act(run, BOX | {"left": 60, "right": 70, "low": 0, "high": 100, "held": {"1": 2}})
    assert "only at kind = w" in visit(run).view("Explore", "Curves")


def test_rules_rows_and_units_are_told_in_words_on_the_page_and_in_the_report(search, noisy_file, visit):
    units = ("a=m", "b=s", "y=kg")
    run = search(noisy_file, guesses=3000, increasing=("a",), without_rows=("4..6",), unit=units)
    seen = visit(run)
    assert "kg/" in seen.view("Checks", "Constants", {"knowing": True})
    assert "What I know · 5" in seen.text("run-head") and "Rises with" not in seen.text("run-head")
    for text in seen.text("knowledge-view"), report(run):
        for words in "y rises with a", "obeys it", "Leave out ", "a in m", "not strict", "Dimensionless":
            assert words in text
    form = str(change_form.layout(steering.wanted_settings(run), has_ended=True))
    assert "'increasing'" not in form and "'without_rows'" not in form
