import re

from paretoscope.pages.run.tabs import TABS

from srcore.runs.driving import drive
from srcore.tables.recipe import Recipe
from tests.grouped import decays, saved


def test_every_view_takes_a_form_with_parameters_for_each_group(visit, new_run, tmp_path):
    file, settings = saved(decays(noise=0.02), tmp_path / "table.csv"), {"per": "subject", "form": "h*f(t)"}
    run = new_run(file, Recipe(validation=0.2), guesses=1500, workers=1, seed=1, loss="squared", **settings)
    drive(run.id)
    page = visit(run)
    assert "has its own" in page.text("model-verdict")
    for tab in TABS:
        page.ask({"tab": tab})
        for view in re.findall(f'name="view.{tab}"[^>]*value="([^"]+)"', page.html["model-tab"]):
            page.view(tab, view)
    assert "their median" in page.view("Checks", "Constants")
