"""The one score and the one picture that say at a glance how good a model is, whatever its loss."""

from dataclasses import replace

from srcore.diagnostics.fit import fit_of
from srcore.expressions.tree import columns_used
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


def picture(judged: Subject, theme: Theme) -> tuple[Figure, int]:
    """With the number of rows that it shows."""
    if not judged.classes:
        return fit_figure(judged.fit, theme), len(judged.fit.observed)
    if len(columns_used(judged.tree)) != 1:
        return separation_figure(judged.class_fit, judged.classes, theme), len(judged.class_fit.observed)
    fit = judged.result("chances", lambda: fit_of(*judged.as_predicted))
    return fit_figure(replace(fit, target="probability"), theme), len(fit.observed)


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
