"""The Fit tab: the model against the rows."""

from collections.abc import Callable
from functools import partial

from srcore.boosting.sums import terms_of
from srcore.diagnostics.parts import part_values
from srcore.diagnostics.residuals import row_errors
from srcore.errors import UserError
from srcore.expressions.paths import Path, part_at
from srcore.expressions.tree import columns_used, evaluate, group_parameters, size
from srcore.problem.rows import training_sample
from srcore.problem.settings import Strategy
from srcore.tables.phrases import counted

from ....figures.classes import calibration_figure, roc_figure
from ....figures.formula import expression_html
from ....figures.part import part_figure
from ....figures.residuals import row_error_figure
from ....figures.rounds import rounds_figure
from ....figures.theme import message_figure
from ....views import forms, wording
from ....views.goodness import area, legend, picture
from ....views.residuals import abscissae, residual_picture, worst_rows
from ....views.scales import digits, floor
from ....views.subject import remembered
from .. import telling
from ..model import chosen_part, worths_of
from ..screen import Screen
from . import groups

_RARE = 0.05
"""Below this share of either class, useful thresholds lie too near an end for steps of 1%."""


def views(screen: Screen) -> dict[str, Callable[[Screen], str]]:
    if (path := chosen_part(screen)) is not None:
        return {"Part": partial(_part, path=path)}
    judged = screen.judged
    offered: dict[str, tuple[Callable[[Screen], str], bool]] = {
        "Groups": (groups.curves, bool(judged.dataset.groups)),
        "Parameters": (groups.relations, bool(judged.dataset.groups)),
        "Holes": (_holes, forms.has_holes(judged)),
        "Predicted": (_predicted, True),
        "Classes": (_classes, judged.settings.classifies),
        "Terms": (_terms, judged.settings.strategy == Strategy.BOOSTING),
        "Residuals": (_residuals, True),
        "Worst rows": (_worst_rows, True),
        "Weights": (partial(_residuals, of_weights=True), judged.is_weighted),
        "Whole front": (_whole_front, True),
    }
    return {name: view for name, (view, applies) in offered.items() if applies}


def threshold(screen: Screen) -> float:
    """In percent."""
    return 50 if (percent := screen.number("threshold")) is None else percent


def _predicted(screen: Screen) -> str:
    figure, caption = picture(screen.judged, screen.theme)
    figure["layout"]["uirevision"] = screen.model_id
    return screen.render("fit/predicted", caption=caption, **telling.lassoed(screen, figure))


def _holes(screen: Screen) -> str:
    if not (fillings := forms.fillings(screen.judged, screen.theme)):
        raise UserError("This model does not have the run's form, so it has no holes to show.")
    return screen.render("fit/holes", fillings=fillings)


def _part(screen: Screen, path: Path) -> str:
    judged = screen.judged
    part, worth = part_at(judged.tree, path), worths_of(judged).get(path)
    if group_parameters(part) and len(columns_used(part)) <= 2:
        figure = forms.part_by_group(judged, part, screen.theme)
    elif columns_used(part):
        figure = part_figure(part_values(part, judged.titled), screen.theme, judged.classes)
    else:
        figure = message_figure("A constant is the same on every row.", screen.theme)
    caption = judged.text(part)
    if worth:
        caption = f"{judged.settings.objective.name} {wording.error(worth.error)} without {caption}"
    return screen.render("fit/part", figure=figure, caption=caption, part=screen.choice("part"))


def _residuals(screen: Screen, of_weights: bool = False) -> str:
    options = abscissae(judged := screen.judged)
    against = screen.one_of("against", options)
    figure, caption = residual_picture(judged, against, screen.theme, of_weights)
    figure["layout"]["uirevision"] = f"{screen.model_id} {against}"
    return screen.render("fit/residuals", caption=caption, options=options, **telling.lassoed(screen, figure))


def _worst_rows(screen: Screen) -> str:
    return screen.render("fit/worst_rows", table=worst_rows(screen.judged))


def _whole_front(screen: Screen) -> str:
    screen.follow("model", "stage", "a while")
    run, front, settings = screen.run, screen.summary.front, screen.summary.about.settings
    if not front:
        return screen.render("problem", problem="The front is empty.")
    key = "row errors", settings, *(model.id for model in front)
    errors = remembered(run.dataset, key, lambda: row_errors(front, run.dataset, settings))
    figure = row_error_figure(errors, screen.model_id, floor(run), screen.theme)
    figure["layout"]["uirevision"] = run.id
    return screen.render("fit/whole_front", figure=figure)


def _classes(screen: Screen) -> str:
    judged, percent = screen.judged, threshold(screen)
    fit = judged.class_fit
    outcomes = fit.train if screen.choice("class-rows") == "training" else fit.judged
    count = (
        counted(outcomes.rows, "row" if fit.validation else "training row")
        + ", weighted" * judged.is_weighted
    )
    return screen.render(
        "fit/classes",
        judged=judged,
        count=count + f"; {outcomes.undefined:,} more have no value" * bool(outcomes.undefined),
        auc="" if outcomes.auc is None else f"AUC {area(outcomes.auc)}",
        roc=roc_figure(fit, screen.theme, outcomes, percent / 100),
        calibration=calibration_figure(fit, screen.theme, outcomes),
        percent=percent,
        step=1 if _RARE < judged.dataset.y.mean() < 1 - _RARE else 0.1,
        confusion=outcomes.confusion(percent / 100),
    )


def _terms(screen: Screen) -> str:
    screen.follow("front")
    judged, run = screen.judged, screen.run
    settings, x = judged.settings, training_sample(judged.dataset).x
    terms, shown_digits = terms_of(judged.tree, settings.log_target), digits(run, judged.tree)
    sums = {len(terms_of(model.tree, settings.log_target)): model for model in screen.summary.front}
    rows = [
        (expression_html(term, judged.symbols.names, shown_digits), size(term), evaluate(term, x).std())
        for term in terms
    ]
    figure = rounds_figure(sums, len(terms), settings.objective.name, floor(run), screen.theme)
    return screen.render(
        "fit/terms", figure=figure, legend=legend(run.dataset), rows=rows, is_long=judged.is_long_sum
    )
