"""The one score and the one picture that say at a glance how good a model is, whatever its loss."""

from dataclasses import replace

from srcore.expressions.tree import columns_used
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss
from srcore.problem.rows import predictions

from ..figures.classes import separation_figure
from ..figures.fit import fit_figure
from ..figures.theme import Figure, Theme
from . import wording
from .subject import Subject


def headline(judged: Subject) -> tuple[str, str, str]:
    """A score that needs no sense of the target's scale: its name, on training rows, on validation rows."""
    settings = judged.settings
    if settings.classifies:
        both = judged.class_fit.train, judged.class_fit.validation
        if settings.loss == Loss.AUC:
            train, validation = (share(each.confusion().accuracy if each else None) for each in both)
            return "accuracy", train, validation
        train, validation = (area(each.auc if each else None) for each in both)
        return "AUC", train, validation
    if settings.loss == Loss.QUANTILE:
        train, validation = judged.result("below", lambda: _shares_below(judged))
        return "rows below", train, validation
    fit = judged.fit
    return (
        wording.r_squared_name(settings),
        wording.r_squared(fit.train_r2),
        wording.r_squared(fit.validation_r2),
    )


def picture(judged: Subject, theme: Theme) -> tuple[Figure, str]:
    """With its legend."""
    if judged.classes and len(columns_used(judged.tree)) != 1:
        rows = judged.class_fit
        return separation_figure(rows, judged.classes, theme), legend(judged.dataset, len(rows.observed))
    fit = replace(judged.fit, target="probability") if judged.classes else judged.fit
    return fit_figure(fit, theme), legend(judged.dataset, len(fit.observed))


def legend(dataset: Dataset, drawn: int | None = None) -> str:
    marks, rows = "●\xa0training" + " \xa0○\xa0validation" * bool(dataset.held_out.any()), len(dataset.y)
    return marks if drawn in (None, rows) else f"{marks} · {drawn:,} of {rows:,} rows, with the worst"


def share(value: float | None) -> str:
    """Only none and all show as 0% and 100%."""
    if value is None:
        return "–"
    return "<0.1%" if 0 < value < 0.0005 else ">99.9%" if 0.9995 <= value < 1 else f"{value:.1%}"


def area(value: float | None) -> str:
    return wording.r_squared(value)


def _shares_below(judged: Subject) -> list[str]:
    dataset = judged.dataset
    below = dataset.weights * (dataset.y <= predictions(judged.tree, dataset))
    return [
        share(below[rows].sum() / dataset.weights[rows].sum() if rows.any() else None)
        for rows in (~dataset.held_out, dataset.held_out)
    ]
