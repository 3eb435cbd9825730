"""Fitting a typed formula under the columns' units, if any are given."""

from collections.abc import Mapping

from srcore.errors import UserError
from srcore.fitting.solving import Fit, fit
from srcore.fitting.template import Template
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.units.typed import check, readings

CONVERTED = "The formula was given factors that convert units, so that it takes the file's numbers."
_CLEARLY = 0.999


def fit_typed(template: Template, dataset: Dataset, settings: Settings, start: Mapping[str, float]) -> Fit:
    """The rows tell whether its numbers hold their conversions already. A clash of units is refused."""
    if not (units := settings.units_of(dataset)):
        return fit(template, dataset, settings, start)
    fits, problems = list[Fit](), []
    for tree in readings(template.filled(template.values), units):
        try:
            fits.append(fit(Template.of(tree, template.inputs), dataset, settings, start))
        except UserError as problem:
            problems.append(problem)
    if not fits:
        raise problems[0]
    costs = [each.problem.cost(each.values) for each in fits]
    best = fits[-1] if costs[-1] < _CLEARLY * costs[0] else fits[0]
    check(best.tree, units)
    return best
