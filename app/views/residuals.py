"""What a model misses."""

import numpy as np

from srcore.diagnostics.residuals import residuals_of

from ..figures.residuals import residual_figure
from ..figures.theme import Figure, Theme
from ..figures.weights import weights_figure
from .goodness import legend, share
from .records import Table, Words
from .subject import Subject
from .wording import digits_to_resolve, number


def abscissae(judged: Subject) -> dict[str, str]:
    """What to plot against, by key. A trend along an input that the model leaves out shows what it lacks."""
    used = judged.factors
    return {"prediction": "prediction", "row": "row order"} | {
        factor.key: judged.symbol(factor.name).label + ("" if factor in used else " (not in the model)")
        for factor in judged.all_factors
    }


def residual_picture(judged: Subject, against: str, theme: Theme, of_weights: bool) -> tuple[Figure, str]:
    """With its caption."""
    dataset, residuals = judged.titled, residuals_of(judged.tree, judged.dataset, judged.settings)
    if factor := next((factor for factor in judged.all_factors if factor.key == against), None):
        along, name, levels = factor.read(dataset.x), judged.title(factor.name), factor.levels
    elif against == "row":
        along, name, levels = dataset.row_numbers.astype(float), "row in the file", ()
    else:
        along, name, levels = residuals.predicted, f"predicted {judged.as_predicted[1].target}", ()
    if of_weights:
        figure = weights_figure(dataset, along, name, levels, judged.classes, theme)
        return figure, f"{legend(dataset)} · larger dots count for more"
    figure = residual_figure(residuals, dataset, along, name, levels, theme)
    caption = legend(dataset, len(residuals.shown))
    if any(trace["name"] == "trend" and trace["x"] for trace in figure["data"]):
        caption += " · — local " + (
            "mean" if residuals.quantile is None else f"{residuals.quantile:g} quantile"
        )
    return figure, caption


def worst_rows(judged: Subject) -> Table:
    dataset, classes, weighted = judged.dataset, judged.classes, judged.is_weighted
    residuals = residuals_of(judged.tree, dataset, judged.settings)

    def cells(row: int) -> list[str | Words]:
        observed, predicted = dataset.y[row], residuals.predicted[row]
        digits = digits_to_resolve(observed, observed - predicted if np.isfinite(predicted) else observed)
        return [
            str(dataset.row_numbers[row]),
            Words("validation" * bool(dataset.held_out[row]), "hint"),
            classes.labels[int(observed)] if classes else number(observed, digits),
            "no value" if np.isnan(predicted) else share(predicted) if classes else number(predicted, digits),
            number(residuals.values[row], 3),
            *[number(dataset.weights[row], 3)] * weighted,
            *([dataset.groups[int(dataset.x[-1, row])]] if dataset.groups else []),
        ]

    predicted = f"P({classes.positive})" if classes else "Predicted"
    headings = ["Row in the file", "", "Observed", predicted, "Residual", *["Weight"] * weighted]
    headings += [judged.symbol(dataset.inputs[-1]).label] * bool(dataset.groups)
    return Table(headings, list(map(cells, residuals.worst)), (0, 1))
