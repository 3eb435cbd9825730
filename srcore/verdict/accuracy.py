"""The error to expect against the baselines, and whether it earns trust."""

import math
import re
from collections.abc import Callable

import numpy as np

from srcore.problem.losses import Loss
from srcore.problem.objective import Objective
from srcore.tables.headings import UNIT, split_heading
from srcore.tables.phrases import counted, listed
from srcore.verdict.case import ROUNDING, Case, Grounds
from srcore.verdict.wording import number, percent, relative

_HARDLY_BETTER = 0.95
_CLEARLY_BETTER = 0.9
_FAR_WORSE = 3.0
_FEW_ROWS = 12
_RARE_CLASS = 0.2


def expected_rmse(case: Case) -> float | None:
    """Outliers and all. Error bars say how well a row was measured, not how much it matters."""
    grounds, sample, rows = case.grounds, case.grounds.sample, case.grounds.expectation.rows
    if grounds.objective.classifies or grounds.objective.share_below or case.error == math.inf:
        return None
    if case.is_exact:
        return 0.0
    weights = sample.weights if sample.sigma is None else np.ones_like(sample.y)
    error = Objective(loss=Loss.SQUARED).error(case.unseen, sample.y[rows], weights[rows])
    return error if error < math.inf else None


def objection(case: Case) -> str | None:
    """Why it cannot be trusted, as the end of a sentence."""
    if case.is_constant:
        return None if case.is_exact else "it is only a constant"
    if case.error == math.inf:
        return "it fails on some rows that it was not fitted to"
    if _lacks_rows(case):
        rows = round(case.grounds.rows)
        what = counted(case.numbers, "fitted number") if 2 * case.numbers >= rows else "so long a formula"
        return f"{counted(rows, 'row')} cannot settle {what}"
    if case.share_left > _HARDLY_BETTER:
        how = "no" if case.share_left >= 1 else "hardly"
        return f"on rows that it has not seen, it is {how} better than a constant"
    if _is_overfitted(case) and _FAR_WORSE * case.share_left > 1:
        return "it does far worse on the held-out rows than on those that it was fitted to"
    return None


def expected(case: Case, is_on_front: bool) -> str | None:
    """The picks from a front read the held-out rows too."""
    dataset, objective = case.grounds.dataset, case.grounds.objective
    held_out = int(dataset.held_out.sum())
    if case.is_exact and case.is_constant:
        return f"{dataset.target} is the same in every row, so there is nothing to explain."
    if case.is_exact:
        unseen = f", even the {held_out:,} held out" if held_out else ""
        return f"It fits all {len(dataset.y):,} rows exactly{unseen}."
    if case.error == math.inf:
        return None
    how = f"on {counted(int(case.grounds.sample.held_out.sum()), 'held-out row')}"
    how += ", which flatters a little: they also guide the picks" * is_on_front
    if objective.function:
        how = how if held_out else "on the rows that it was fitted to, which flatters"
        own, constant = number(case.error), number(case.constant_error)
        return f"Your loss is {own}, against {constant} for a constant ({how})."
    how = how if held_out else "by leave-one-out, which flatters a little"
    return _for_classes(case, how) if objective.classifies else _for_numbers(case, how)


def beaten(case: Case) -> str | None:
    if case.is_exact or not case.error_of(case.grounds.linear) < _CLEARLY_BETTER * case.error:
        return None
    return f"{_linear_name(case.grounds).capitalize()} on all inputs predicts better."


def doubt(case: Case) -> str | None:
    """About a model that is trusted all the same."""
    if _is_overfitted(case) and case.share_left > ROUNDING:
        return "It does far worse on the held-out rows than on its own, so it may have fitted some noise."
    if (rows := len(case.grounds.dataset.y)) < _FEW_ROWS and not case.is_exact:
        others = ", and other formulas may fit as well" * (case.share_left > ROUNDING)
        return f"With only {rows} rows, the error to expect is a rough guess{others}."
    return None


def _lacks_rows(case: Case) -> bool:
    """Each number needs two rows, and an exact fit only a few to spare. Held-out rows can vouch instead."""
    if case.grounds.dataset.held_out.sum() >= _FEW_ROWS:
        return False
    needed = max(2 * case.numbers + 1, case.model.size / 2)
    return round(case.grounds.rows) < (min(needed, case.numbers + 3) if case.is_exact else needed)


def _is_overfitted(case: Case) -> bool:
    """No ratio tells this of classes, which may all be right in training, or of outliers held out."""
    model, grounds = case.model, case.grounds
    if grounds.objective.classifies or model.validation_error is None:
        return False
    return min(case.error, model.validation_error) > _FAR_WORSE * max(model.train_error, grounds.floor)


def _linear_name(grounds: Grounds) -> str:
    if grounds.objective.classifies:
        return "a logistic regression"
    return "a linear fit" + " of the logarithm" * grounds.objective.log_target


def _against(case: Case, measure: Objective, words: Callable[[float], str]) -> str:
    baselines = {_linear_name(case.grounds): case.grounds.linear}
    baselines |= {} if case.is_constant else {"a constant": case.grounds.constant}
    errors = {name: case.error_of(each, measure) for name, each in baselines.items()}
    said = listed(f"{words(error)} for {name}" for name, error in errors.items() if error < math.inf)
    return said and f", against {said}"


def _for_numbers(case: Case, how: str) -> str:
    measure = case.grounds.measure

    def words(error: float) -> str:
        return relative(error, measure.log_target) if measure.is_relative else number(error)

    name = "weighted " * (case.grounds.is_weighted and not measure.is_minimax) + measure.name
    aside = "" if case.usual.all() else ", outliers aside"
    unit = split_heading(case.grounds.dataset.target).unit
    unit = f" {unit}" if re.fullmatch(UNIT, unit) and unit[0].isalpha() and not measure.is_relative else ""
    return (
        f"Expect an error of about {words(case.error)}{unit} on new rows{aside}"
        f"{_against(case, measure, words)} ({name} {how})."
    )


def _for_classes(case: Case, how: str) -> str:
    """Where one class is rare, any model calls most rows right, so the ranking tells more."""
    loss = case.grounds.objective.loss
    if not loss.measure:
        loss = Loss.ACCURACY if _RARE_CLASS <= case.grounds.dataset.y.mean() <= 1 - _RARE_CLASS else Loss.AUC

    def words(error: float) -> str:
        return percent(1 - error) if loss == Loss.ACCURACY else number(1 - error)

    measure, name = Objective(loss=loss), loss.label.split()[-1]
    own = words(case.error_of(case.unseen, measure))
    return f"Expect an {name} of about {own} on new rows{_against(case, measure, words)} (measured {how})."
