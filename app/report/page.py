"""The report's page. It holds its styles, Plotly and its figures, and may fetch nothing."""

from datetime import UTC, datetime
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import numpy as np
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from srcore.exports.documents import as_text
from srcore.expressions.printing import short_number
from srcore.library.ensembles import saved
from srcore.selection.pick_names import pick_labels
from srcore.store.rates import has_rates
from srcore.store.run import Run
from srcore.store.system import System, equations_of, runs_of
from srcore.tables.recipe import Recipe, Split
from srcore.workbench.exporting import subject_of
from srcore.workbench.painting import Told

from ..figures.theme import LIGHT
from ..views import knowledge, wording
from ..views.front import Offer, error_headings, front_picture, rows_of
from ..views.guesses import guess_picture
from ..views.markup import templates
from ..views.model import formula_of
from ..views.subject import Subject
from .models import featured_models
from .rates import rates_part

_SPLITS = {
    Split.RANDOM: "chosen at random",
    Split.LAST: "the last in the file",
    Split.GROUPS: "in whole groups",
    Split.EXTREMES: "at the lowest and highest values",
}


def report(
    run: Run | System, model_id: str | None = None, with_rows: bool = False, threshold: float = 0.5
) -> str:
    """It features the pinned models, the one given, the recommended one, and the saved ensembles.

    Only `with_rows` does it plot single rows, whose values anybody can read out of the file.
    """
    pages, summary = templates(__package__), run.summary()
    pages.policies.update({"json.dumps_function": to_json_plotly, "json.dumps_kwargs": {}})
    choices, equations, parts = [model_id], [], []
    if isinstance(run, System) and has_rates(run):
        parts = [pages.get_template("rates.html").render(rates_part(run, model_id, with_rows))]
    elif isinstance(run, System):
        models = run.models(model_id) if model_id else [model for _, model in equations_of(summary)]
        choices = [model.id if model else None for model in models]
        equations = [
            (each.id, formula_of(Subject(each, model, each.dataset_for(model))))
            for each, model in zip(run.members, models, strict=True)
            if model
        ]
    here, shared = files(__package__), files("paretoscope.assets") / "shared"
    styles = (shared / "theme.css", shared / "formula.css", shared / "verdict.css", here / "report.css")
    return pages.get_template("report.html").render(
        summary=summary,
        title=run.outline.title if isinstance(run, System) else "",
        equations=equations,
        parts=parts
        or [
            pages.get_template("run.html").render(
                prefix=f"{each.id}-" * (each is not run), **_part(each, choice, with_rows, threshold)
            )
            for each, choice in zip(runs_of(run), choices, strict=True)
        ],
        written=_day(datetime.now(UTC).timestamp()),
        version=version("paretoscope"),
        style="\n".join(sheet.read_text("utf-8") for sheet in styles),
        plotly=get_plotlyjs(),
        line_breaks=(shared / "formula.js").read_text("utf-8"),
    )


def _part(run: Run, model_id: str | None, with_rows: bool, threshold: float) -> dict[str, Any]:
    ensembles = saved(run)
    model_id = None if any(each.id == model_id for each in ensembles) else model_id
    model_id = model_id and run.model(model_id).id
    own = [model for model in run.own_models() if model.id in (model_id, *run.pinned())]
    with run.snapshot():
        summary = run.summary()
        labels = pick_labels(summary.state.picks)
        figures = {
            "front": front_picture(run, summary, Offer(summary.front, own), LIGHT),
            "guesses": guess_picture(run, summary, LIGHT),
        }
    about, offer = run.about, Offer(summary.front)
    return {
        "summary": summary,
        "about": about,
        "status": wording.status(summary),
        "guesses": wording.count(summary.state.guesses),
        "searched": _day(about.created),
        "error": about.settings.objective.name,
        "linear_error": summary.state.linear_error and wording.error(summary.state.linear_error),
        "models": featured_models(run, summary, labels, model_id, with_rows, threshold),
        "with_rows": with_rows,
        "ensembles": [(each, as_text(subject_of(run, each)).rstrip()) for each in ensembles],
        "classes": about.classes,
        "explained": about.explained,
        "own": own,
        "front": rows_of(run, summary, offer),
        "headings": error_headings(run, offer),
        "legend": run.symbols().legend(*(model.tree for model in summary.front)),
        "figures": figures,
        "rows": _rows(run),
        "columns": _columns(run),
        "settings": wording.settings(about.settings, knowledge.LISTED),
        "known": knowledge.entries(run, Told(about.settings, about.settings), costs=summary.state.rule_costs),
        "units": knowledge.column_units(run),
        "groups": knowledge.groups(run),
    }


def _day(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).date().isoformat()


def _rows(run: Run) -> str:
    about, recipe = run.about, Recipe.from_json(run.about.source.recipe)
    sentence = (
        f"All {about.train_rows:,} rows were used for training, so no error here is measured on unseen rows."
    )
    if about.validation_rows:
        split = _SPLITS[recipe.split] + (f" of {by!r}" if (by := recipe.group or recipe.extremes) else "")
        if recipe.split is Split.LAST and recipe.series:
            split = f"the last in each series of {recipe.series!r}"
        sentence = (
            f"{about.train_rows:,} rows were used for training. Another {about.validation_rows:,}, {split}, "
            "were held out of the search for validation."
        )
    weights = [f"Rows are weighted by {recipe.weights!r}."] if recipe.weights else []
    weights += [f"Rows are weighted by their error bars, {recipe.sigma!r}."] if recipe.sigma else []
    weights += ["Rows are balanced, so that crowded regions count for less."] if recipe.balance else []
    derived = [f"{each.name!r} is derived as {each.formula}." for each in recipe.derived]
    return " ".join([sentence, *weights, *derived])


def _columns(run: Run) -> list[tuple[str, list[str]]]:
    """The target, then the inputs, each with its least, median, mean and greatest value."""
    data = run.dataset
    return [
        (name, [short_number(float(figure(values)), 6) for figure in (np.min, np.median, np.mean, np.max)])
        for name, values in zip((data.target, *data.formula_inputs), (data.y, *data.x), strict=False)
    ]
