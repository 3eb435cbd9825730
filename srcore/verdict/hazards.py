"""Where a model has a pole, has no value, or grows wildly."""

import numpy as np

from srcore.diagnostics.factors import factors_used
from srcore.expressions.printing import short_text
from srcore.expressions.tree import Tree, columns_used
from srcore.kernels.constraints import Constraint, Violation, violation
from srcore.problem.dataset import Dataset
from srcore.problem.domain import surroundings, training_domain
from srcore.tables.phrases import listed
from srcore.verdict.case import Case
from srcore.verdict.probes import is_wild, probes, values_at
from srcore.verdict.wording import number, place

_JUST_BEYOND = 0.1
_LONGEST_PART = 50


def fault_of(tree: Tree, dataset: Dataset) -> Violation | None:
    if not columns_used(tree):
        return None
    domains = training_domain(dataset), surroundings(dataset)
    faults = (violation(tree, domain, Constraint.NO_POLE | Constraint.DEFINED) for domain in domains)
    return next(filter(None, faults), None)


def is_among_rows(fault: Violation, dataset: Dataset) -> bool:
    return all(dataset.x[at].min() <= value <= dataset.x[at].max() for at, value in fault.place.items())


def fault_sentence(fault: Violation, dataset: Dataset) -> str:
    where = "among the rows" if is_among_rows(fault, dataset) else "just beyond the rows"
    part = short_text(fault.part, dataset.inputs)
    if len(part) > _LONGEST_PART:
        part = "a divisor" if fault.constraint == Constraint.NO_POLE else "a part"
    settings = (
        f"{dataset.inputs[at]} = {place(fault.place[at], np.ptp(dataset.x[at]))}"
        for at in columns_used(fault.part)
    )
    if fault.constraint == Constraint.NO_POLE:
        return (
            f"It has a pole {where}, where {part} is zero: it grows without end near {listed(settings, 4)}."
        )
    return f"It is undefined {where}: {part} has no value at {listed(settings, 4)}."


def wildness(case: Case) -> str | None:
    """The worst of what it does just outside the rows. An exact law may grow as it likes."""
    grounds, tree = case.grounds, case.grounds.outcome(case.model.tree)
    if not (places := probes(factors_used(tree, grounds.factors), grounds.sample, _JUST_BEYOND)):
        return None
    values = values_at(tree, places)
    if (undefined := np.isnan(values).any(axis=1)).any():
        probe = places[undefined.argmax()]
        return f"It has no value {probe.where}, as at {probe.setting}."
    y = grounds.dataset.y
    excess = np.where(is_wild(values, grounds), np.abs(values - y[0]), 0)
    if case.is_exact or not excess.any():
        return None
    at, row = np.unravel_index(excess.argmax(), excess.shape)
    return (
        f"It grows wildly {places[at].where}: at {places[at].setting} it gives {number(values[at, row])}, "
        f"while the rows lie between {number(y.min())} and {number(y.max())}."
    )
