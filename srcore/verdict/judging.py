"""The verdict on a model: whether to trust it, why, and what to beware of."""

from collections.abc import Sequence

import numpy as np

from srcore.diagnostics.rules import standings
from srcore.expressions.tree import columns_used
from srcore.kernels.constraints import Constraint, Violation
from srcore.problem.model import Model
from srcore.verdict import accuracy, hazards, rules
from srcore.verdict.behaviour import behaviour
from srcore.verdict.case import Case, Grounds
from srcore.verdict.disagreement import disagreement
from srcore.verdict.groups import own_parameters
from srcore.verdict.noise import noise
from srcore.verdict.record import Shape, Verdict
from srcore.verdict.shapes import described, shape_of

_SHOWN_POLE = 0.2
"""A formula that leaves no more than this of a constant's error has a pole because the data have one."""


def judge(
    model: Model, front: Sequence[Model], grounds: Grounds, recommended: Model | None = None
) -> Verdict:
    """If the `recommended` one of the front is a constant, that is a verdict on the whole search."""
    with np.errstate(all="ignore"):
        case, dataset = Case(model, grounds), grounds.dataset
        fault, shape = hazards.fault_of(model.tree, dataset), shape_of(grounds.outcome(model.tree), dataset)
        is_in_vain = recommended is not None and not columns_used(recommended.tree) and model in front
        ruled = standings(model.tree, grounds.domain) if grounds.domain else []
        broken = rules.objection(ruled, model.tree, dataset)
        objection = broken or accuracy.objection(case) or _objection_to(fault, case)
        if is_in_vain and not (objection or case.is_exact or grounds.expectation.is_validated):
            objection = "among so many guesses, one fits this well by chance"
        expected, (assumed, misfits) = accuracy.expected(case, model in front), noise(case)
        hazard = hazards.fault_sentence(fault, dataset) if fault else hazards.wildness(case)
        own, too_small = own_parameters(case)
        if objection:
            reasons = [_distrust(objection, case.is_constant and is_in_vain), expected]
            warnings = [hazard, *misfits, accuracy.beaten(case)]
        else:
            reasons = [expected, _named(shape, case), own, behaviour(case), rules.obedience(ruled), *assumed]
            warnings = [
                hazard or disagreement(case, front),
                *misfits,
                accuracy.beaten(case),
                accuracy.doubt(case),
            ]
        return Verdict(
            not objection,
            tuple(filter(None, reasons)),
            tuple(filter(None, [*warnings, too_small])),
            accuracy.expected_rmse(case),
            shape,
            {each.placed.rule.words: each.proof.value for each in ruled},
        )


def _objection_to(fault: Violation | None, case: Case) -> str | None:
    is_pole = fault and fault.constraint == Constraint.NO_POLE
    if (
        fault
        and is_pole
        and hazards.is_among_rows(fault, case.grounds.dataset)
        and case.share_left > _SHOWN_POLE
    ):
        return "it has a pole among the rows, and does not fit well enough for that to be real"
    return None


def _distrust(objection: str, of_all: bool) -> str:
    if of_all:
        return "Nothing found can be trusted: no formula beats a constant by more than chance would."
    return f"Do not trust this formula: {objection}."


def _named(shape: Shape | None, case: Case) -> str | None:
    if not shape:
        return None
    span = float(np.ptp(case.grounds.dataset.x[columns_used(case.model.tree)[0]]))
    article = "" if shape.name.startswith(("exponential", "saturation", "logistic")) else "a "
    return f"Its shape is {article}{described(shape, span)}."
