import io
import re

import numpy as np
import pytest
from paretoscope.pages import uploads
from paretoscope.pages.run.actions import act

from srcore.boosting.sums import terms_of
from srcore.expressions.tree import evaluate
from srcore.problem.settings import Strategy
from srcore.store.catalog import delete_run
from srcore.tables.recipe import Derived, Recipe
from srcore.workbench import editing
from tests.pooled import stored, table_file, triangle_file


def test_only_the_panels_that_a_change_concerns_are_sent(visit, search, noisy_file):
    run = search(noisy_file, guesses=3000)
    page, front = visit(run), run.summary().front
    assert page.ask() == [] and page.state["model"] == run.summary().state.recommended
    assert page.ask(click=front[0].id) == ["model-head", "tree-view", "model-tab", "model-verdict"]
    assert page.ask({"tab": "Checks", "view.Checks": "Constants"}) == ["model-tab"]
    assert page.ask({"replay": "0"}) == ["front-list", "front-view"] and len(page.listed()) < len(front)
    assert len(page.ask({"theme": "dark"})) == len(page.html)

    assert run.chosen() == front[0].id
    page.ask(click="m0x")
    assert "no model 'm0x'" in page.state["message"] and page.state["model"] == front[0].id
    page.ask(click="recommended")
    assert run.chosen() is None
    delete_run(run.id)
    assert page.ask() == [] and "There is no run called" in page.state["message"]


def test_a_model_is_judged_in_every_view(visit, search, noisy_file):
    run = search(noisy_file)
    page, data, model = visit(run), run.dataset, run.summary().recommended
    assert "no poles" in page.text("model-verdict")
    worst = data.row_numbers[np.abs(evaluate(model.tree, data.x) - data.y).argmax()]
    assert f"Residual {worst} " in page.view("Fit", "Worst rows")
    assert "local mean" in page.view("Fit", "Residuals", {"against": "1"})
    assert page.figures["residual-plot"]["layout"]["xaxis"]["title"]["text"] == "b"
    page.view("Fit", "Whole front")
    assert len(page.traces("row-error-plot", "misses")[0]["z"]) == len(run.summary().front)
    page.view("Explore", "Surface")
    assert page.traces("surface-plot", "surface")
    assert "rises at every row" in page.view("Explore", "Slopes")
    assert "c1" in page.view("Checks", "Constants")
    assert "None" in page.view("Checks", "Poles and rivals")
    page.view("Compare", "Candidates")
    assert page.listed("model-tab", "model-card")[0] == model.id

    page.view("Compare", "Similar")
    first, *others = page.listed("model-tab", "model-row")
    assert first == model.id and others and not set(others) & set(run.summary().state.front)
    page.ask({"similar": {"listed": [first, *others], "moment": 0}}, click=others[0])
    assert page.listed("model-tab", "model-row") == [first, *others]
    assert "that passes these filters" in page.view("Compare", "Similar", {"largest": "1"})

    page.ask(click=editing.typed(run, "b/(a - b)").id)
    assert "has a pole" in page.text("model-verdict")
    assert "Pole among your rows" in page.view("Checks", "Poles and rivals")


def test_curves_take_typed_ranges_and_log_axes_and_show_equally_good_formulas(visit, tmp_path):
    a, noise = np.random.default_rng(0).uniform(1, 2, (2, 80))
    rows = np.column_stack([a, a + 0.6 * (noise - 1.5)])
    np.savetxt(path := tmp_path / "line.csv", rows, delimiter=",", header="a,y", comments="")
    page = visit(stored(path, ["1.01*a + 0.01", "1.48*log(a) + 0.925"]), "m1")
    page.view("Explore", "Curves", {"from.0": "0.1", "to.0": "100", "log.0": "on", "held.0": 50})
    (curve,), (rival,), (held,) = (
        page.traces("response-0-plot", n) for n in ("model", "equally good", "held")
    )
    assert np.log10(curve["x"]) == pytest.approx(np.linspace(-1, 2, len(curve["x"])))
    assert rival["y"] == pytest.approx(1.48 * np.log(curve["x"]) + 0.925) and held["x"] == [50]
    layout = page.figures["response-0-plot"]["layout"]
    assert layout["xaxis"]["type"] == "log" and layout["yaxis"]["range"][1] > 50
    assert "above 0" in page.view("Explore", "Curves", {"from.0": "-1"})
    assert "from a lower number" in page.view("Explore", "Curves", {"from.0": "200"})


def test_filters_grey_the_models_that_fail_them_and_say_why(visit, search, noisy_file):
    run = search(noisy_file, guesses=300)
    wild, falling, rising = (editing.typed(run, text).id for text in ("a + 1/(b - 2)", "a - b", "a + b"))
    page = visit(run)
    page.ask({"only.1": "rises with"})
    assert rising in page.listed() and {wild, falling} <= set(page.listed(kind="model-row barred"))
    assert "does not always rise with b" in page.text("front-list")
    (own,) = page.traces("front-plot", "yours")
    colours = dict(zip(own["customdata"], own["marker"]["color"], strict=True))
    assert colours[wild] == colours[falling] != colours[rising]
    page.ask({"only.1": "", "only.safe": "on"})
    assert wild in page.listed(kind="model-row barred") and falling in page.listed()


def test_a_filter_brings_near_misses_forward(visit, search, noisy_file):
    run = search(noisy_file)
    page = visit(run)
    page.ask({"only.1": "without"})
    near = set(page.listed()) - set(run.summary().state.front)
    assert near == {id for each in page.traces("front-plot", "near miss") for id in each["customdata"]}
    for id in page.listed():
        assert np.ptp(evaluate(run.model(id).tree, np.array([[2.0, 2.0], [1.0, 3.0]]))) == 0


def test_another_file_is_scored_on_the_whole_front_or_refused_in_words(visit, search, noisy_file):
    run = search(noisy_file, guesses=300)
    page = visit(run, editing.typed(run, "a").id)

    def drop(content):
        page.ask({"test": {"name": "new.csv", "key": uploads.keep(io.BytesIO(content))}})

    drop(b"b,a,y\n1,2,5\n1,3,6\n")
    (tested,) = page.traces("front-plot", "test")
    assert dict(zip(tested["customdata"], tested["y"], strict=True))["u1"] == pytest.approx(3)
    assert set(tested["customdata"]) == {"u1", *run.summary().state.front}
    assert "Test: 2 rows of new.csv" in page.text("front-filters")
    assert "3 RMSE, test" in page.text("model-verdict") and "Test" in page.text("front-list")
    drop(b"a,b\n1,2\n")
    assert "needs the target 'y'" in page.text("front-filters") and "Test" not in page.text("front-list")


def test_symbols_stand_for_long_headers_everywhere_and_can_be_renamed(visit, tmp_path):
    rows = "".join(f"{n},{n % 7 + 1},{n * (n % 7 + 1)}\n" for n in range(1, 40))
    (path := tmp_path / "t.csv").write_text(
        f"Cement content (kg/m3),Curing time (day),Strength (MPa)\n{rows}"
    )
    run = stored(path, ["`Cement content (kg/m3)` * `Curing time (day)`"])
    page = visit(run, "m1")
    act(run, {"action": "rename", "symbols": {"Cement content (kg/m3)": "ρ", "Curing time (day)": "τ"}})
    page.ask()
    assert "ρ Cement content (kg/m3) τ Curing time (day)" in page.text("model-head")
    assert "ρ·τ" in page.text("front-list") and page.traces("tree-plot", "nodes")[0]["text"] == [
        "×",
        "ρ",
        "τ",
    ]
    assert page.figures["fit-plot"]["layout"]["xaxis"]["title"]["text"] == "observed Strength (MPa)"
    page.view("Edit", "Editor")
    (text,) = re.findall('data-text="(.*?)"', page.html["model-tab"])
    applied = act(run, {"action": "apply", "model": "m1", "text": text})["select"]
    assert text == "ρ*τ" and run.model(applied).tree == run.model("m1").tree


def test_what_if_opens_on_a_row_and_gives_no_interval_far_from_the_rows(visit, tmp_path):
    page = visit(stored(triangle_file(tmp_path / "table.csv"), ["a + b"]), "m1")
    assert "90% interval" in page.view("Explore", "What if")
    corner = page.view("Explore", "What if", {"if.0": "0.85", "if.1": "0.85"})
    assert "1.7 predicted" in corner and "Far from every training row" in corner and "90%" not in corner
    assert "Beyond the training rows: b." in page.view("Explore", "What if", {"if.1": "10"})
    assert "Type a number for b" in page.view("Explore", "What if", {"if.1": "x"})

    turn = np.linspace(0, 2 * np.pi, 300)
    ring = np.column_stack([np.cos(turn), np.sin(turn), np.cos(turn) + np.sin(turn) + np.sin(99 * turn) / 9])
    np.savetxt(path := tmp_path / "ring.csv", ring, delimiter=",", header="a,b,y", comments="")
    assert "90% interval" in visit(stored(path, ["a + b"]), "m1").view("Explore", "What if")


def test_derived_columns_follow_from_the_columns_of_the_file(visit, tmp_path):
    derived = Derived("ratio", "a/b"), Derived("area", "a*a")
    recipe = Recipe("y", ("a", "ratio", "area"), derived=derived)
    page = visit(stored(table_file(tmp_path / "table.csv"), ["a + 10*ratio + 100*area"], recipe), "m1")
    page.view("Explore", "What if")
    a, b = re.findall(r'name="(if\.\d+)"', page.html["model-tab"])
    answer = page.view("Explore", "What if", {a: "2", b: "2.5"})
    assert "ratio = 0.8, area = 4" in answer and "410 predicted" in answer
    page.view("Explore", "Curves")
    assert set(re.findall('<span class="name">(.*?)<', page.html["model-tab"])) == {"a", "ratio"}


def test_a_boosted_run_shows_its_rounds_and_each_term(visit, search, tmp_path):
    x = np.random.default_rng(0).uniform(1, 3, (6, 200))
    y = x[0] * x[1] + np.sin(3 * x[2]) + 4 / x[3] + np.abs(x[4] - 2) + x[5] / 10
    path = tmp_path / "parts.csv"
    np.savetxt(path, np.column_stack([*x[:5], y]), delimiter=",", header="a,b,c,d,e,y", comments="")
    run = search(path, guesses=5000, strategy=Strategy.BOOSTING)
    front = run.summary().front
    page, count = visit(run, front[-1].id), len(terms_of(front[-1].tree))
    assert count > 1 and f"Term {count} " in page.view("Fit", "Terms")
    assert page.traces("rounds-plot", "training")[0]["customdata"] == [each.id for each in front]
    page.ask(click=front[0].id)
    assert "no terms" in page.text("model-tab")
