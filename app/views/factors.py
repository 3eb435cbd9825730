"""The values of an input, as a person reads them."""

import math

from srcore.diagnostics.factors import Factor
from srcore.diagnostics.questions import Question

from .wording import digits_to_resolve, number


def as_shown(factor: Factor, value: float) -> float:
    return float(f"{value:.{digits_for(factor)}g}")


def digits_for(factor: Factor) -> int:
    """More than usual for a narrow range far from zero."""
    return digits_to_resolve(factor.high, (factor.high - factor.low) / 10 or factor.high or 1)


def value_text(factor: Factor, value: float) -> str:
    return factor.levels[round(value)] if factor.levels else number(value, digits_for(factor))


def answer_text(question: Question, value: float) -> str:
    """Blank for a value that the run did not keep."""
    if math.isnan(value):
        return ""
    return question.written(value) if question.dated else value_text(question, value)
