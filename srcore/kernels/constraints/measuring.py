"""What the limits on a formula are held against: its height, its nesting and its operators."""

import numpy as np

from srcore.expressions.operators import OPERATORS, Family
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.interpreter.programs import is_constant, left_of
from srcore.kernels.layout import PARAMETER, POW, SCRATCH, ProgramType, Record
from srcore.kernels.signatures import from_dtype, int64, void

FIXED_POWER, HUGE_POWER = 1 << PARAMETER, 2 << PARAMETER
"""Bits of `operators`, after those of the table, for a power whose exponent is a number."""
LEAST_EXPONENT, LARGEST_EXPONENT = 0.005, 16
"""A fitted exponent that runs beyond these is only imitating a logarithm, a step or an exponential."""
_FAMILY = np.array([operator.family for operator in OPERATORS], dtype=np.int64)
_FAMILIES = len(Family)
_LANE = 16
"""Bits for each family's depth of nesting, which is written in unary so that `|` takes the larger."""


@inlined
def _deeper(nesting: int, lane: int) -> int:
    depth = (nesting >> (lane * _LANE)) & 0x3FFF
    return nesting | ((2 * depth + 1) << (lane * _LANE))


@kernel(void(ProgramType, from_dtype(SCRATCH), int64))
def measure(program: Record, scratch: Record, size: int) -> None:
    """Fill in the measurements of the formula that the first `size` nodes make."""
    heights, nestings = scratch.height, scratch.nesting
    key = operators = parameters = 0
    for node in range(size):
        code = program.code[node]
        key = key * 1000003 + code
        height = nesting = 0
        if code < PARAMETER:
            left = np.uint64(left_of(program, node))
            height = max(heights[left], heights[np.uint64(node - 1)])
            nesting = nestings[left] | nestings[np.uint64(node - 1)]
            if code == POW and is_constant(program.code[node - 1]):
                exponent = abs(program.value[node - 1])
                is_wild = exponent > LARGEST_EXPONENT or 0 < exponent < LEAST_EXPONENT
                operators |= HUGE_POWER if is_wild else FIXED_POWER
            else:
                operators |= 1 << code
            if _FAMILY[code]:
                nesting = _deeper(_deeper(nesting, _FAMILY[code]), 0)
        parameters += code == PARAMETER
        heights[node], nestings[node] = height + 1, nesting
    # Any functions may nest one deeper than those of one family.
    depths = (nestings[size - 1] & 0x7FFF) >> 1
    for family in range(1, _FAMILIES):
        depths |= (nestings[size - 1] >> family * _LANE) & 0x7FFF
    program.nesting = 0
    while depths >> program.nesting:
        program.nesting += 1
    program.height, program.key, program.operators, program.parameters = (
        heights[size - 1],
        key,
        operators,
        parameters,
    )
