"""How long a description a formula's form takes, in nats."""

import math

from srcore.expressions.literals import code_length
from srcore.expressions.prices import NUMBER_PRICE, claims_in, price
from srcore.expressions.tree import Call, Literal, Parameter, Tree, Variable, nodes
from srcore.units.columns import ColumnUnits
from srcore.units.groups import groups_of
from srcore.units.inference import infer, lacks_in

NATS_A_PRICE = 0.75
HIDDEN_QUANTITY = 8.0
"""The evidence needed for each quantity with a unit that a formula's numbers stand for, such as gravity."""
_ODD_NUMBER = 1.5
"""Where the columns could hold all the quantities of a law, its numbers are likely to be simple."""
_HANDICAP_ROWS = 30
"""A wave or a step must earn its handicap on so many rows. With more, less of a gain is evidence enough."""


def is_closed(units: ColumnUnits | None) -> bool:
    """Whether every column has a unit, and a law could do with those columns alone."""
    return bool(units and not units.free and groups_of(units).target)


def reading_price(tree: Tree, form_price: int, units: ColumnUnits | None) -> int:
    """What is left to take in of a strict formula, once the units are known.

    They dictate a product of the inputs. And between pure numbers, a scale of 1 is natural and no claim.
    """
    if not (units and is_closed(units)) or infer(tree, units).hidden:
        return form_price
    dictated = groups_of(units).target
    assert dictated
    own, given = (NUMBER_PRICE * sum(map(claims_in, lacks_in(each))) for each in (tree, dictated))
    return max(form_price - own - (price(dictated) - given), 0)


def form_length(tree: Tree, form_price: int, inputs: int, units: ColumnUnits | None = None) -> float:
    """Its price, the choice of each input, and its numbers. A literal such as π is no dearer than a fit."""
    found, closed = infer(tree, units) if units else None, is_closed(units)
    # A wave of a pure number has no rate or phase with which to imitate anything.
    doubtful = (
        node.operator.handicap
        for node in nodes(tree)
        if isinstance(node, Call) and node.operator.handicap > 1
        if not closed or any(isinstance(each, Parameter) for each in nodes(node))
    )
    total = NATS_A_PRICE * form_price + _HANDICAP_ROWS * math.log(max(doubtful, default=1.0))
    for place, node in enumerate(nodes(tree)):
        if isinstance(node, Variable):
            total += math.log(inputs) / 2
        elif isinstance(node, Parameter):
            total += 1.0 + _ODD_NUMBER * closed
        elif isinstance(node, Literal) and not (found and place in found.conversions):
            total += min(code_length(found.pure(place, node.value) if found else node.value) / 4, 1.0)
    return total + HIDDEN_QUANTITY * found.hidden if found else total
