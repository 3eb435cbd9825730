"""The names and colours of where guesses come from: their origins and their islands."""

from srcore.expressions.origins import Origin
from srcore.store.stream import SOURCES
from srcore.store.timeline import Layer

from .theme import Theme

MEANINGS = {
    Origin.CROSSOVER: "A part of one formula, put into another",
    Origin.INSERTION: "A part wrapped in a new operator",
    Origin.RESIDUAL_MATCH: "A term added because it matches what the formula misses",
    Origin.SHAPE_MUTATION: "A part put through an everyday shape, such as a peak or a saturation",
    Origin.RANDOM: "A random formula, with no parent",
    Origin.POINT_MUTATION: "One operator or input exchanged",
    Origin.HOIST_MUTATION: "A part replaced by a piece of itself",
    Origin.SUBTREE_MUTATION: "A part replaced by a random one",
    Origin.TIDYING: "Another guess, shortened by rounding its constants",
    Origin.CONSTANT_MUTATION: "Other starting values for the constants",
    Origin.NODE_MUTATION: "A hill-climb's mutant: each node has a chance to change",
    Origin.MIGRATION: "Another island's model",
    Origin.DIRECT_FIT: "Seeding: a constant, single inputs, and fits that algebra gives directly",
    Origin.POLISHING: "A model's constants, tuned on the chosen error",
    Origin.BOOSTING: "A sum with one more term",
    Origin.TYPED: "Seeding: a formula that you gave",
}
"""The commonest first, so that those get the colours that are easiest to tell apart."""


def origin_name(origin: Origin) -> str:
    return origin.name.lower().replace("_", " ")


def source_name(layer: Layer, source: int) -> str:
    return origin_name(Origin(source)) if layer == Layer.ORIGIN else f"island {source + 1}"


def source_colours(layer: Layer, theme: Theme) -> list[str]:
    """By the number of the origin or the island."""
    places = [list(MEANINGS).index(origin) for origin in Origin] if layer == Layer.ORIGIN else range(SOURCES)
    return [theme.series[place % len(theme.series)] for place in places]
