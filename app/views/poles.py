"""A model's poles, in words."""

import threading
from dataclasses import dataclass

from srcore.diagnostics.poles import Finding, Gravity

from .factors import value_text
from .records import Words
from .subject import Subject

loading = threading.Event()
"""Set while the server loads the compiled check. Panels show all else meanwhile."""
NOT_YET = "Preparing the check for poles. The first time, this takes some seconds."

_MEANING = "At a pole, a formula divides by zero and grows without end."
_GROWS = "The formula grows without end where {} is zero, such as at {}."
_WORDS = {
    Gravity.POLE_AMONG_DATA: ("has a pole", "Pole among your rows", _GROWS),
    Gravity.POLE: ("has a pole", "Pole within the ranges", _GROWS),
    Gravity.UNDEFINED: (
        "undefined in places",
        "Undefined within the ranges",
        "{} has no value at, for example, {}.",
    ),
    Gravity.NOT_RULED_OUT: (
        "may have a pole",
        "Could not rule out",
        "{} may have no value around {}. "
        "The formula was not seen to fail or blow up there, so that part may cancel.",
    ),
}


@dataclass(frozen=True)
class Hazard:
    title: str
    sentence: str
    is_proven: bool


def in_a_word(judged: Subject) -> Words:
    if not (found := judged.poles):
        return Words("no poles", help=_MEANING)
    gravity = found[0].gravity
    return Words(_WORDS[gravity][0], "worse" * (gravity != Gravity.NOT_RULED_OUT), _MEANING)


def hazard_of(finding: Finding, judged: Subject) -> Hazard:
    places = []
    for factor, *ends in finding.place:
        # Bisection ends a hair from zero, which would print as 1.3e-17.
        hair = 0 if factor.logarithmic else 1e-9 * (factor.high - factor.low)
        low, high = (value_text(factor, end * (abs(end) > hair)) for end in ends)
        name = judged.symbol(factor.name).name
        if low == high:
            places.append(f"{name} = {low}")
        elif not factor.levels:
            places.append(f"{name} from {low} to {high}")
    _, title, sentence = _WORDS[finding.gravity]
    sentence = sentence.format(judged.text(finding.part), ", ".join(places) or "any input")
    return Hazard(title, sentence, finding.gravity != Gravity.NOT_RULED_OUT)
