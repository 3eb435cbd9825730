"""The models that a report features."""

from collections.abc import Mapping
from dataclasses import dataclass

from srcore.analysis.poles.in_range import Verdict
from srcore.formulas.printing import text
from srcore.runs.exporting import subject_of
from srcore.search.rounds import Model
from srcore.search.scoring import error_name
from srcore.store.own import OwnModel
from srcore.store.run import Run, Summary
from srcore.tables.features import Indicator

from ..figures.fit import fit_figure
from ..figures.formula import formula_html
from ..figures.theme import LIGHT, Figure
from ..figures.tree import tree_figure
from ..pages import wording
from ..pages.run.reading import digits
from ..pages.run.subject import subject as judged_subject

_TREE_ROOM = (420, 280)
_POLES = {
    Verdict.POLE_AMONG_DATA: "Among the data, the formula grows without end where {} is zero.",
    Verdict.POLE: "Within the inputs' ranges, the formula grows without end where {} is zero.",
    Verdict.UNDEFINED: "In places within the inputs' ranges, {} has no value.",
    Verdict.NOT_RULED_OUT: "Within the inputs' ranges, a pole or gap at {} could not be ruled out.",
}


@dataclass(frozen=True)
class Featured:
    id: str
    labels: list[str]
    note: str
    origin: str
    warnings: list[str]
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
    judged = judged_subject(run.id, model.id)
    fit, error = judged.fit, error_name(run.about.settings)
    r_squared = wording.r_squared_name(run.about.settings)
    scores = {
        f"{r_squared}, training": wording.r_squared(fit.train_r2),
        f"{error}, training": wording.error(model.train_error),
        "complexity": str(model.complexity),
    }
    legend = "● training"
    if model.validation_error is not None:
        legend += "  ○ validation"
        scores = {
            f"{r_squared}, validation": wording.r_squared(fit.validation_r2),
            f"{error}, validation": wording.error(model.validation_error),
        } | scores
    if len(fit.observed) < fit.rows:
        legend += f"  {len(fit.observed):,} of {fit.rows:,} rows, with the worst"
    return Featured(
        model.id,
        labels,
        note,
        _origin(model),
        [_POLES[finding.verdict].format(judged.text(finding.part)) for finding in judged.poles],
        formula_html(model.tree, names, run.about.target, shown_digits),
        "\n".join([text(model.tree, names), *subject.made_inputs()]),
        scores,
        [
            f"{names[each]} from {low:.6g} to {high:.6g}"
            for each, (low, high) in subject.ranges.items()
            if not isinstance(subject.features[each], Indicator)
        ],
        legend,
        fit_figure(fit, LIGHT),
        tree_figure(model.tree, names, shown_digits, _TREE_ROOM, LIGHT),
    )


def _origin(model: Model) -> str:
    if not isinstance(model, OwnModel):
        return ""
    source = f"An edit of {model.parent}" if model.parent else "Not found by the search"
    seen = " It has seen every row, so it has no validation error." * model.all_rows
    return f"{source}: {model.change[:1].lower()}{model.change[1:]}.{seen}"
