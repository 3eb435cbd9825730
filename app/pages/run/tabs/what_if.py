"""A prediction, with its interval, for inputs that the user types."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from dash import Input, Output, State, callback, html
from dash.development.base_component import Component
from scipy.special import logit

from srcore.diagnostics.factors import Factor, distances
from srcore.diagnostics.prediction_band import LEAST_HELD_OUT, LEVEL, Band, band_of
from srcore.diagnostics.questions import Question
from srcore.diagnostics.remoteness import Neighbourhood
from srcore.errors import UserError
from srcore.expressions.tree import columns_used, evaluate
from srcore.problem.losses import Loss, probability
from srcore.tables.classes import Classes
from srcore.tables.features import Formula

from ....views.goodness import share
from ....views.subject import Subject, remembered
from .. import ids
from ..reading import leave_as_it_is, subject
from .classes import THRESHOLD
from .controls import Controls, answer_text, as_shown, control, digits_for, value_text
from .frame import digits_to_resolve, number, shown, table

SHOWN = shown("What if")
ANSWER = "what-if-answer"
NEAREST = "what-if-nearest"
FIELDS = Controls("what-if-fields", "fields")
FIELDS.connect()
_NEAREST_ROWS = 5
_FAR = "Far from every training row: each input is within its range, but no row is near this combination"


def layout() -> list[Component]:
    body = [*FIELDS.layout(), html.Div(id=ANSWER, className="answer", role="status"), html.Div(id=NEAREST)]
    return [html.Div(body, className="scrolls")]


@callback(
    Output(FIELDS.wanted, "data"), Input(SHOWN, "data"), State(ids.RUN, "data"), on_error=leave_as_it_is
)
def show_fields(model_id: str, run_id: str) -> list[dict[str, Any]]:
    judged = subject(run_id, model_id)
    return [
        control(each, _range(each), each.columns[0]) | {"text": _start(each)}
        for each in judged.questions.behind([judged.tree])
    ]


def _range(question: Question) -> str:
    if question.levels or math.isnan(question.low):
        return ""
    return f"{answer_text(question, question.low)} to {answer_text(question, question.high)}"


def _start(question: Question) -> str:
    if question.dated or math.isnan(question.typical):
        return answer_text(question, question.typical)
    return f"{as_shown(question, question.typical):.15g}"


@callback(
    Output(ANSWER, "children"),
    Output(NEAREST, "children"),
    Input(SHOWN, "data"),
    Input(FIELDS.values, "data"),
    Input(THRESHOLD, "value", allow_optional=True),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def answer(
    model_id: str, typed: dict[str, str], percent: float | None, run_id: str
) -> tuple[list[Component], list[Component]]:
    judged = subject(run_id, model_id)
    asked, derived = judged.questions.behind([judged.tree]), _derived(judged)
    try:
        answers = {question.key: _value(question, typed) for question in asked}
    except UserError as error:
        return [html.P(str(error), className="notice error")], []
    x = judged.questions.inputs(answers)
    predicted = float(evaluate(judged.tree, x)[0])
    values = {factor.key: float(factor.read(x)[0]) for factor in judged.questions.factors}
    values |= {factor.key: float(x[factor.columns[0], 0]) for factor in derived}
    outside = [each.name for each in asked if _is_outside(each, answers[each.key])]
    outside += [each.name for each in derived if _is_outside(each, values[each.key])]
    far = not outside and _neighbourhood(judged).is_far(x)[0]
    if math.isnan(predicted):
        parts: list[Component] = [
            html.P("The formula has no value for these inputs.", className="notice error")
        ]
    elif judged.classes:
        parts = _chance(judged.classes, predicted, 50 if percent is None else percent)
    elif outside or far:
        parts = [html.Div(_predicted(judged, predicted), className="figures")]
    else:
        band = judged.result("band", lambda: band_of(judged.tree, judged.dataset, judged.settings))
        parts = _prediction(judged, predicted, band)
    if derived:
        follows = ", ".join(f"{each.name} = {_follows(each, values[each.key])}" for each in derived)
        parts.append(html.P(f"Derived from these: {follows}.", className="caption"))
    if outside or far:
        where = f"Beyond the training rows: {', '.join(outside)}" if outside else _FAR
        lack = "" if judged.classes else ", so there is no interval"
        parts.append(html.P(f"{where}. Nothing was checked that far out{lack}.", className="notice warning"))
    keys = {each.key for each in (*asked, *derived)}
    known = [
        each for each in judged.questions.factors if each.key in keys and not math.isnan(values[each.key])
    ]
    return parts, _nearest_rows(judged, known, values)


def _neighbourhood(judged: Subject) -> Neighbourhood:
    """Only the last is kept, since it is as large as the table."""
    dataset, used = judged.dataset, tuple(columns_used(judged.tree))
    last: dict[tuple[int, ...], Neighbourhood] = remembered(dataset, "neighbourhood", dict)
    if (found := last.get(used)) is None:
        last.clear()
        found = last[used] = Neighbourhood.of(dataset.x[:, ~dataset.held_out], used)
    return found


def _follows(factor: Factor, value: float) -> str:
    return "no value" if math.isnan(value) else number(value, digits_for(factor))


def _value(question: Question, typed: Mapping[str, str]) -> float:
    try:
        if question.levels:
            return float(typed.get(question.key, question.typical))
        value = question.parsed(str(typed.get(question.key, _start(question))))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        wanted = ("date", "2024-03-31") if question.dated else ("number", "2.5 or 1e-3")
        raise UserError(f"Type a {wanted[0]} for {question.name}, such as {wanted[1]}.")
    return value


def _derived(judged: Subject) -> list[Factor]:
    features = judged.questions.features
    return [factor for factor in judged.factors if isinstance(features[factor.columns[0]], Formula)]


def _is_outside(factor: Factor, value: float) -> bool:
    ends = [end for each in (factor.low, factor.high) for end in (each, as_shown(factor, each))]
    return value < min(ends) or value > max(ends)


def _predicted(judged: Subject, value: float, digits: int = 4) -> Component:
    settings = judged.settings
    kind = f"{settings.quantile:g} quantile of" if settings.loss == Loss.QUANTILE else "predicted"
    return html.Div([html.B(number(value, digits)), f"{kind} {judged.dataset.target}"])


def _chance(classes: Classes, log_odds: float, percent: float) -> list[Component]:
    values = np.array([log_odds])
    figures = {
        f"probability of {classes.positive}": share(float(probability(values)[0].clip(1e-9, 1 - 1e-9))),
        "likelier class" if percent == 50 else f"called at {percent:g}%": classes.labels[
            int(log_odds > logit(percent / 100))
        ],
        "log-odds": number(log_odds),
    }
    return [
        html.Div([html.Div([html.B(value), name]) for name, value in figures.items()], className="figures"),
        html.P(
            "Calibration, under Classes, shows whether such probabilities come true.", className="caption"
        ),
    ]


def _prediction(judged: Subject, predicted: float, band: Band) -> list[Any]:
    low, high = (float(end[0]) for end in band.around(np.array([predicted])))
    bounded = math.isfinite(high - low)
    digits = min(digits_to_resolve(predicted, high - low), 12) if bounded else 4
    figures = [_predicted(judged, predicted, digits)]
    if bounded:
        figures.append(
            html.Div([html.B(f"{number(low, digits)} to {number(high, digits)}"), f"{LEVEL:.0%} interval"])
        )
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
    return [html.Div(figures, className="figures"), html.P(basis, className="caption")]


def _breakable(name: str) -> list[Any]:
    """A heading that may wrap after an underscore, as it does at a space."""
    return [part for word in re.split("(?<=_)", name) for part in (word, html.Wbr())]


def _nearest_rows(judged: Subject, factors: list[Factor], values: Mapping[str, float]) -> list[Component]:
    dataset, classes = judged.dataset, judged.classes
    if not factors:
        return []
    away = distances(factors, values, dataset.x)
    count = min(_NEAREST_ROWS, len(away))
    rows = np.argpartition(away, count - 1)[:count]
    rows = rows[np.argsort(away[rows])]
    x, digits = (
        dataset.x[:, rows],
        digits_to_resolve(dataset.y.max(), np.ptp(dataset.y) / 10 or dataset.y[0] or 1),
    )
    columns = [
        dataset.row_numbers[rows].tolist(),
        [classes.labels[int(value)] if classes else number(value, digits) for value in dataset.y[rows]],
        *([value_text(factor, value) for value in factor.read(x)] for factor in factors),
    ]
    headings = ["Row", *map(_breakable, (dataset.target, *(factor.name for factor in factors)))]
    nearest = html.Div(table(headings, zip(*columns, strict=True)), className="wide")
    return [html.H3("Nearest rows in your table", className="panel-title"), nearest]
