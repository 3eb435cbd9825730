"""The models that a report features."""

from collections.abc import Mapping
from dataclasses import dataclass

from srcore.diagnostics.poles import Gravity
from srcore.diagnostics.rules import Proof
from srcore.exports.documents import as_text
from srcore.expressions.tree import size
from srcore.problem.model import Model
from srcore.store.own import OwnModel
from srcore.store.run import Run, Summary
from srcore.tables.features import Indicator
from srcore.units.account import UnitAccount
from srcore.verdict.record import Verdict
from srcore.workbench.exporting import subject_of

from ..figures.classes import calibration_figure, roc_figure
from ..figures.theme import LIGHT, Figure
from ..figures.tree import tree_figure
from ..views import groups, knowledge
from ..views.forms import Filling, fillings
from ..views.goodness import picture
from ..views.model import Formula, formula_of, scores_of, verdict_of
from ..views.records import Table
from ..views.scales import digits
from ..views.subject import Subject, open_subject

_TREE_ROOM = (420, 280)
_LARGEST_TREE = 150
"""In nodes. A larger one is not drawn, nor searched for poles."""
_POLES = {
    Gravity.POLE: "Within the inputs' ranges, the formula grows without end where {} is zero.",
    Gravity.UNDEFINED: "In places within the inputs' ranges, {} has no value.",
    Gravity.NOT_RULED_OUT: "Within the inputs' ranges, a pole or gap at {} could not be ruled out.",
}
"""A pole among the rows is in the verdict."""


@dataclass(frozen=True)
class Picture:
    title: str
    figure: Figure
    legend: str = ""


@dataclass(frozen=True)
class Grouped:
    curves: Picture | None
    table: Table
    warnings: list[str]
    caption: str


@dataclass(frozen=True)
class Featured:
    id: str
    labels: list[str]
    note: str
    origin: str
    verdict: Verdict
    warnings: list[str]
    formula: Formula
    full_text: str
    scores: dict[str, str]
    ranges: list[str]
    pictures: list[Picture]
    proofs: dict[str, Proof]
    """By the text of each rule."""
    account: UnitAccount | None
    fillings: list[Filling]
    grouped: Grouped | None


def featured_models(
    run: Run,
    summary: Summary,
    picks: Mapping[str, str],
    model_id: str | None,
    with_rows: bool,
    threshold: float,
) -> list[Featured]:
    notes = {pin.model.id: pin.note for pin in run.pins()}
    ids = dict.fromkeys(filter(None, [*notes, model_id, summary.state.recommended]))
    return [
        _featured(
            run,
            run.model(id),
            ["pinned" * (id in notes), picks.get(id, "")],
            notes.get(id, ""),
            _fit_pictures(open_subject(run.id, id), with_rows, threshold),
            with_rows,
        )
        for id in ids
    ]


def _featured(
    run: Run, model: Model, labels: list[str], note: str, pictures: list[Picture], with_rows: bool
) -> Featured:
    judged, subject = open_subject(run.id, model.id), subject_of(run, model)
    names, shown_digits = judged.symbols.names, digits(run, model.tree)
    warnings = ["The formula is too large to draw, or to check for poles here."]
    if size(model.tree) <= _LARGEST_TREE:
        pictures.append(Picture("Tree", tree_figure(model.tree, names, shown_digits, _TREE_ROOM, LIGHT)))
        warnings = [
            _POLES[finding.gravity].format(judged.text(finding.part))
            for finding in judged.poles
            if finding.gravity in _POLES
        ]
    texts = [as_text(subject)]
    if (expanded := subject_of(run, model, expand=True)).tree != model.tree:
        texts.append(f"Expanded:\n{as_text(expanded)}")
    return Featured(
        model.id,
        labels,
        note,
        _origin(model),
        verdict_of(judged),
        warnings,
        formula_of(judged),
        "\n".join(texts).rstrip(),
        scores_of(judged),
        [
            f"{names[each]} from {low:.6g} to {high:.6g}"
            for each, (low, high) in subject.ranges.items()
            if not isinstance(subject.features[each], Indicator)
        ],
        pictures,
        {rule.text: proof for rule, proof in knowledge.proofs_of(judged, judged.settings).items()},
        knowledge.unit_account(judged),
        fillings(judged, LIGHT),
        _grouped(judged, with_rows) if judged.dataset.groups else None,
    )


def _grouped(judged: Subject, with_rows: bool) -> Grouped:
    numbers, curves = range(len(judged.dataset.groups)), None
    if along := next(iter(groups.abscissae(judged).values()), None):
        colours = dict(zip(numbers[: groups.PAGE], LIGHT.series, strict=False))
        figure, caption = groups.curves_picture(judged, along, colours, LIGHT, with_rows)
        figure["layout"]["showlegend"] = True
        curves = Picture("A curve for each group", figure, caption)
    return Grouped(
        curves, groups.values_table(judged, numbers), groups.warnings(judged), groups.table_caption(judged)
    )


def _fit_pictures(judged: Subject, with_rows: bool, threshold: float) -> list[Picture]:
    pictures = [Picture("Fit", *picture(judged, LIGHT))] if with_rows else []
    if not judged.classes:
        return pictures
    fit = judged.class_fit
    rows = "validation rows" if fit.validation else "training rows"
    roc = roc_figure(fit, LIGHT, threshold=threshold)
    for trace in roc["data"]:
        trace.pop("customdata", None)  # single rows' probabilities, which only hovering would show
    return [
        *pictures,
        Picture("ROC", roc, f"{rows}; the dot is a probability of {threshold:g}"),
        Picture("Calibration", calibration_figure(fit, LIGHT), rows),
    ]


def _origin(model: Model) -> str:
    if not isinstance(model, OwnModel):
        return ""
    source = f"An edit of {model.parent}" if model.parent else "Not found by the search"
    seen = " It has seen every row, so it has no validation error." * model.all_rows
    return f"{source}: {model.change[:1].lower()}{model.change[1:]}.{seen}"
