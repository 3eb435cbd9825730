"""The models that a report features."""

from collections.abc import Mapping
from dataclasses import dataclass

from srcore.analysis.fit import fit_of
from srcore.formulas.printing import text
from srcore.runs.exporting import subject_of
from srcore.search.rounds import Model
from srcore.search.scoring import error_name
from srcore.store.own import OwnModel
from srcore.store.run import Run, Summary

from ..figures.fit import fit_figure
from ..figures.formula import formula_html
from ..figures.theme import LIGHT, Figure
from ..figures.tree import tree_figure
from ..pages import wording
from ..pages.run.reading import digits

_TREE_ROOM = (420, 280)


@dataclass(frozen=True)
class Featured:
    id: str
    labels: list[str]
    note: str
    remarks: list[str]
    formula_html: str
    full_text: str
    scores: dict[str, str]
    ranges: list[str]
    fit_legend: str
    fit: Figure
    tree: Figure


def featured_models(
    run: Run, summary: Summary, picks: Mapping[str, str], model_id: str | None
) -> list[Featured]:
    notes = {pin.model.id: pin.note for pin in run.pins()}
    ids = dict.fromkeys(filter(None, [*notes, model_id, summary.state.recommended]))
    return [
        _featured(run, run.model(id), ["pinned" * (id in notes), picks.get(id, "")], notes.get(id, ""))
        for id in ids
    ]


def _featured(run: Run, model: Model, labels: list[str], note: str) -> Featured:
    names, shown_digits, subject = run.about.inputs, digits(run, model.tree), subject_of(run, model)
    fit, error = fit_of(model.tree, run.dataset_for(model)), error_name(run.about.settings)
    scores = {
        "R², training": wording.r_squared(fit.train_r2),
        f"{error}, training": wording.error(model.train_error),
        "complexity": str(model.complexity),
    }
    legend = "● training"
    if model.validation_error is not None:
        legend += "  ○ validation"
        scores = {
            "R², validation": wording.r_squared(fit.validation_r2),
            f"{error}, validation": wording.error(model.validation_error),
        } | scores
    if len(fit.observed) < fit.rows:
        legend += f"  {len(fit.observed):,} of {fit.rows:,} rows, with the worst"
    return Featured(
        model.id,
        labels,
        note,
        [model.change] if isinstance(model, OwnModel) else [],
        formula_html(model.tree, names, run.about.target, shown_digits),
        "\n".join([text(model.tree, names), *subject.made_inputs()]),
        scores,
        [f"{names[each]} from {low:.6g} to {high:.6g}" for each, (low, high) in subject.ranges.items()],
        legend,
        fit_figure(fit, LIGHT),
        tree_figure(model.tree, names, shown_digits, _TREE_ROOM, LIGHT),
    )
