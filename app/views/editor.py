"""What can be edited in a model: its parts and its constants."""

from dataclasses import dataclass

from srcore.expressions.paths import parts
from srcore.expressions.printing import short_text
from srcore.expressions.tree import Constant, GroupParameter, Parameter, constants_of, nodes
from srcore.fitting.template import Template
from srcore.fitting.uncertainty import uncertainty
from srcore.workbench.edits import roundest

from . import wording
from .subject import Subject

_LONGEST_PART = 70


@dataclass(frozen=True)
class Editable:
    place: int
    value: float
    is_fixed: bool
    symbols: str
    rounded: float
    """The value itself, if no rounder one would do."""
    name: str
    is_own: bool
    """Whether each group has a value of its own."""


def prunable(judged: Subject) -> dict[str, str]:
    """Each part's label, by its path as `0.1`."""
    labels = {}
    for path, part in parts(judged.tree):
        if path and not isinstance(part, Constant):
            text = short_text(part, judged.symbols.names)
            label = text[:_LONGEST_PART] + "…" * (len(text) > _LONGEST_PART)
            labels[".".join(map(str, path))] = "\u2003" * (len(path) - 1) + label
    return labels


def editables(judged: Subject) -> list[Editable]:
    """A named one is listed once, wherever it stands."""
    if not (constants := constants_of(judged.tree)):
        return []
    template = Template.of(judged.tree, len(judged.dataset.inputs))
    margins = uncertainty(template, judged.dataset, judged.settings, judged.is_balanced).margins()
    numbers = enumerate(map(template.number_of, nodes(template.tree)))
    free = {place: float(margins[number]) for place, number in numbers if number is not None}
    found = (
        Editable(
            place,
            each.value,
            place not in free,
            wording.symbols(each),
            roundest(each.value, free[place]) if place in free else each.value,
            each.name if isinstance(each, Parameter) else "",
            isinstance(each, GroupParameter),
        )
        for place, each in constants.items()
    )
    return list({each.name or each.place: each for each in found}.values())
