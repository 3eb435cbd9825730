"""A prediction, with its interval, for inputs that the user types."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import logit

from srcore.diagnostics.factors import Factor, distances
from srcore.diagnostics.prediction_band import LEAST_HELD_OUT, LEVEL, Band, band_of
from srcore.diagnostics.questions import Question
from srcore.diagnostics.remoteness import Neighbourhood
from srcore.errors import UserError
from srcore.expressions.tree import columns_used, evaluate, in_group
from srcore.problem.losses import Loss, probability
from srcore.tables.classes import Classes
from srcore.tables.features import Formula

from .factors import answer_text, as_shown, digits_for, value_text
from .goodness import share
from .records import Table, Words
from .subject import Subject, remembered
from .wording import digits_to_resolve, number

_NEAREST_ROWS = 5
_CALIBRATION = Words(
    "Calibration, under Fit › Classes, shows whether such probabilities come true.", "caption"
)
_FAR = "Far from every training row: each input is within its range, but no row is near this combination"


@dataclass(frozen=True)
class Field:
    question: Question
    label: str
    range: str
    text: str
    """For a category, the position of its level."""


@dataclass(frozen=True)
class Answer:
    figures: Mapping[str, str] = field(default_factory=dict)
    """By label."""
    remarks: list[Words] = field(default_factory=list)
    nearest: Table | None = None


def fields_for(judged: Subject, typed: Mapping[str, str]) -> list[Field]:
    """They start at a real row, since the columns' medians may be a combination that no row is near."""
    start = remembered(judged.dataset, "central row", lambda: judged.questions.central_row(judged.dataset))
    return [
        Field(each, judged.title(each.name), _range(each), typed.get(each.key, _typed(each, start[each.key])))
        for each in judged.questions.behind([judged.tree])
    ]


def _range(question: Question) -> str:
    if question.levels or math.isnan(question.low):
        return ""
    return f"{answer_text(question, question.low)} to {answer_text(question, question.high)}"


def _typed(question: Question, value: float) -> str:
    if question.dated or math.isnan(value):
        return answer_text(question, value)
    return f"{as_shown(question, value):.15g}"


def answer_to(judged: Subject, fields: list[Field], percent: float) -> Answer:
    """For classes, `percent` is the threshold."""
    asked, derived = [each.question for each in fields], _derived(judged)
    try:
        answers = {each.question.key: _value(each) for each in fields}
    except UserError as error:
        return Answer(remarks=[Words(str(error), "notice error")])
    x = judged.questions.inputs(answers)
    predicted = float(evaluate(judged.tree, x)[0])
    values = {factor.key: float(factor.read(x)[0]) for factor in judged.questions.factors}
    values |= {factor.key: float(x[factor.columns[0], 0]) for factor in derived}
    outside = [each.name for each in asked if _is_outside(each, answers[each.key])]
    outside += [each.name for each in derived if _is_outside(each, values[each.key])]
    far = not outside and _neighbourhood(judged).is_far(x)[0]
    if math.isnan(predicted):
        figures, remark = {}, Words("The formula has no value for these inputs.", "notice error")
    elif judged.classes:
        figures, remark = _chance(judged.classes, predicted, percent), _CALIBRATION
    elif outside or far:
        figures, remark = _predicted(judged, predicted), None
    else:
        band = judged.result("band", lambda: band_of(judged.tree, judged.dataset, judged.settings))
        figures, remark = _prediction(judged, predicted, band)
    remarks = [remark] if remark else []
    if derived:
        follows = ", ".join(f"{each.name} = {_follows(each, values[each.key])}" for each in derived)
        remarks.append(Words(f"Derived from these: {follows}.", "caption"))
    if outside or far:
        where = (
            f"Beyond the training rows: {judged.symbols.in_words(', '.join(outside))}" if outside else _FAR
        )
        lack = "" if judged.classes else ", so there is no interval"
        remarks.append(Words(f"{where}. Nothing was checked that far out{lack}.", "notice warning"))
    keys = {each.key for each in (*asked, *derived)}
    known = [
        each for each in judged.questions.factors if each.key in keys and not math.isnan(values[each.key])
    ]
    return Answer(figures, remarks, _nearest_rows(judged, known, values) if known else None)


def _neighbourhood(judged: Subject) -> Neighbourhood:
    """Only the last is kept, since it is as large as the table."""
    dataset, used = judged.dataset, tuple(columns_used(in_group(judged.tree, None)))
    last: dict[tuple[int, ...], Neighbourhood] = remembered(dataset, "neighbourhood", dict)
    if (found := last.get(used)) is None:
        last.clear()
        found = last[used] = Neighbourhood.of(dataset.x[:, ~dataset.held_out], used)
    return found


def _follows(factor: Factor, value: float) -> str:
    return "no value" if math.isnan(value) else number(value, digits_for(factor))


def _value(asked: Field) -> float:
    try:
        value = float(asked.text) if asked.question.levels else asked.question.parsed(asked.text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        wanted = ("date", "2024-03-31") if asked.question.dated else ("number", "2.5 or 1e-3")
        raise UserError(f"Type a {wanted[0]} for {asked.label}, such as {wanted[1]}.")
    return value


def _derived(judged: Subject) -> list[Factor]:
    features = judged.questions.features
    return [factor for factor in judged.factors if isinstance(features[factor.columns[0]], Formula)]


def _is_outside(factor: Factor, value: float) -> bool:
    ends = [end for each in (factor.low, factor.high) for end in (each, as_shown(factor, each))]
    return value < min(ends) or value > max(ends)


def _predicted(judged: Subject, value: float, digits: int = 4) -> dict[str, str]:
    settings = judged.settings
    kind = f"{settings.quantile:g} quantile of" if settings.loss == Loss.QUANTILE else "predicted"
    return {f"{kind} {judged.symbols.target.title}": number(value, digits)}


def _chance(classes: Classes, log_odds: float, percent: float) -> dict[str, str]:
    values = np.array([log_odds])
    return {
        f"probability of {classes.positive}": share(float(probability(values)[0].clip(1e-9, 1 - 1e-9))),
        "likelier class" if percent == 50 else f"called at {percent:g}%": classes.labels[
            int(log_odds > logit(percent / 100))
        ],
        "log-odds": number(log_odds),
    }


def _prediction(judged: Subject, predicted: float, band: Band) -> tuple[dict[str, str], Words]:
    low, high = (float(end[0]) for end in band.around(np.array([predicted])))
    bounded = math.isfinite(high - low)
    digits = min(digits_to_resolve(predicted, high - low), 12) if bounded else 4
    figures = _predicted(judged, predicted, digits)
    if bounded:
        figures[f"{LEVEL:.0%} interval"] = f"{number(low, digits)} to {number(high, digits)}"
    held_out = int(judged.dataset.held_out.sum())
    if not bounded:
        basis = "There is no interval: the formula fails on too many rows, or has a constant for every row."
    elif band.checked is not None:
        basis = (
            f"The width comes from the {held_out:,} held-out rows. "
            f"Set from either half of them, it covered {band.checked:.0%} of the other half."
        )
    else:
        lack = f"Fewer than {LEAST_HELD_OUT} rows' worth are held out" if held_out else "No rows are held out"
        basis = (
            f"{lack}, so this interval is unchecked. It comes from the training rows, and may be too narrow."
        )
    return figures, Words(basis, "caption")


def _nearest_rows(judged: Subject, factors: list[Factor], values: Mapping[str, float]) -> Table:
    dataset, classes = judged.dataset, judged.classes
    away = distances(factors, values, dataset.x)
    count = min(_NEAREST_ROWS, len(away))
    rows = np.argpartition(away, count - 1)[:count]
    rows = rows[np.argsort(away[rows])]
    x, digits = (
        dataset.x[:, rows],
        digits_to_resolve(dataset.y.max(), np.ptp(dataset.y) / 10 or dataset.y[0] or 1),
    )
    columns = [
        list(map(str, dataset.row_numbers[rows])),
        [classes.labels[int(value)] if classes else number(value, digits) for value in dataset.y[rows]],
        *([value_text(factor, value) for value in factor.read(x)] for factor in factors),
    ]
    names = (judged.symbol(column).name for column in (dataset.target, *(each.name for each in factors)))
    return Table(["Row", *names], list(zip(*columns, strict=True)))
