"""The price of a form: what a reader must take in, whatever the units of the columns.

Each input, number and operator has a price, but adding and scaling are free. A scale that a formula lacks,
as in `x + y` or `exp(x)`, is the claim that a number is exactly 1 in these units, and costs as one does.
The kernels compile these same functions, which is why they work on plain whole numbers.
"""

import numpy as np

from srcore.expressions.operators import OPERATORS, Units
from srcore.expressions.tree import Call, Constant, Tree, fold

# What a part of a formula is like, as bits. An input has none.
SCALED = 1  # its numbers can multiply it by any factor
SHIFTED = 2  # they can add any amount to it
DRIFTS = 4  # a change of unit would add to it, as to log(x), and they cannot make up for that
CURVED = 8  # it holds a function, so that another around it is hard to picture
SQUARED = 16  # its root is an absolute value in disguise
POWERS = 32  # a product of powers, which is as plain as a sum of their logarithms
NUMBER = 64

INPUT_PRICE, NUMBER_PRICE = 1, 2
OWN_PRICE = 6
"""What a parameter adds to any measure of complexity by having a value for each group."""
ANY_NUMBER = 1.7
"""Such a parameter is otherwise measured as this one, which has nothing special."""
_CODES = {operator.name: code for code, operator in enumerate(OPERATORS)}
_ADD, _SUB, _MUL, _DIV, _NEG = (_CODES[name] for name in ("add", "sub", "mul", "div", "neg"))
_SQUARE, _SQRT, _POW, _EXP, _LOG = (_CODES[name] for name in ("square", "sqrt", "pow", "exp", "log"))
_ARITHMETIC = sum(1 << code for code in (_ADD, _SUB, _MUL, _DIV, _NEG, _CODES["inverse"]))
_ROWS = np.array([(operator.arity, operator.units, operator.price) for operator in OPERATORS])
_ALIKE, _MULTIPLIED, _ANY = Units.ALIKE.value, Units.MULTIPLIED.value, Units.ANY.value


def number(value: float) -> tuple[int, int]:
    """Its bits and its price. A 1 scales nothing: it is free, and what it stands in for is a claim."""
    return (NUMBER | SHIFTED, 0) if abs(value) == 1 else (NUMBER | SHIFTED | SCALED, NUMBER_PRICE)


def exponent_surcharge(exponent: float) -> int:
    """A small whole or half exponent is cheap. A large one is mostly an exponential in disguise."""
    return 3 if abs(exponent) > 4 else -1 if 2 * exponent % 1 == 0 and abs(exponent) != 1 else 0


def joint(code: int, first: int, last: int) -> tuple[int, int, int, int]:
    """An operator on its operands' bits: the result's bits, its own price, and what each operand lacks.

    An operand may lack a scale (`SCALED`) and a shift (`DRIFTS`). A unary operator has its one on both sides.
    """
    units, price, both, either = _ROWS[code, 1], _ROWS[code, 2], first & last, first | last
    if both & NUMBER:
        return either, price, 0, 0
    if code == _NEG or (code == _MUL and either & NUMBER) or (code == _DIV and last & NUMBER):
        return (last if first & NUMBER else first) | either & SCALED, 0, 0, 0
    part, first_lacks, last_lacks = 0, first & DRIFTS, last & DRIFTS
    if units == _ALIKE:
        shifted = (either if code in (_ADD, _SUB) else both) & SHIFTED
        part, first_lacks, last_lacks = both & SCALED | (shifted or either & DRIFTS), 0, ~either & SCALED
    elif units == _MULTIPLIED and (code != _POW or last & NUMBER):
        part = (first if code == _POW else either) & SCALED
        if code == _POW and not first & (CURVED | SHIFTED):
            part |= POWERS
        elif code in (_MUL, _DIV) and both & POWERS:
            part, price = part | POWERS, 0
    elif code == _LOG:
        part = SHIFTED if last & SCALED else DRIFTS
    elif code == _EXP:
        part, last_lacks = SCALED if last & SHIFTED else 0, ~last & SCALED
    elif units != _ANY:
        first_lacks, last_lacks = first_lacks | ~first & SCALED, last_lacks | ~last & SCALED
    # A divisor with an offset makes a curve as a function does.
    if not _ARITHMETIC >> code & 1 or (code == _DIV and last & SHIFTED):
        price += 1 if (last if code == _DIV else either) & CURVED else 0
        price += 2 if code == _SQRT and last & SQUARED else 0
        part |= CURVED | (SQUARED if code == _SQUARE else 0)
    return part | either & CURVED, price, first_lacks if _ROWS[code, 0] == 2 else 0, last_lacks


def lacks_as_whole(part: int, log_odds: bool) -> int:
    """Log-odds without an offset claim to know where the boundary lies."""
    return ~part & SCALED | (DRIFTS if log_odds and not part & SHIFTED else part & DRIFTS)


def claims_in(lacks: int) -> int:
    return (lacks & SCALED) + (lacks & DRIFTS) // DRIFTS


def price(tree: Tree, log_odds: bool = False) -> int:
    def priced(node: Tree, operands: list[tuple[int, int]]) -> tuple[int, int]:
        if not isinstance(node, Call):
            return number(node.value) if isinstance(node, Constant) else (0, INPUT_PRICE)
        part, total, *lacks = joint(_CODES[node.operator.name], operands[0][0], operands[-1][0])
        total += sum(each for _, each in operands) + NUMBER_PRICE * sum(map(claims_in, lacks))
        if node.operator.name == "pow" and isinstance(exponent := node.operands[-1], Constant):
            total += exponent_surcharge(exponent.value)
        return part, int(total)

    part, total = fold(tree, priced)
    return total + NUMBER_PRICE * claims_in(lacks_as_whole(part, log_odds))
