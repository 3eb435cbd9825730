"""A formula's price, and the scales that it lacks. The rules are those of `expressions/prices.py`."""

import numpy as np

from srcore.expressions import prices
from srcore.expressions.prices import DRIFTS, INPUT_PRICE, NUMBER_PRICE, SCALED
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.interpreter.programs import is_constant, is_full, left_of, push, push_constant, push_node
from srcore.kernels.layout import (
    ADD,
    LOGISTIC,
    MUL,
    PARAMETER,
    POW,
    SUB,
    VARIABLE,
    IslandType,
    ProgramType,
    Record,
)
from srcore.kernels.signatures import boolean, int64, void

_number, _joint, _claims_in = inlined(prices.number), inlined(prices.joint), inlined(prices.claims_in)
_lacks_as_whole, _exponent_surcharge = inlined(prices.lacks_as_whole), inlined(prices.exponent_surcharge)
NUDGE = 1e-7
"""A new scale starts just off 1, or algebra would take it out again."""
_FAR = 30.0
"""An offset as large as this inside a function is there to cancel an input's distance from zero."""


@kernel(int64(IslandType, ProgramType))
def price_of(island: Record, program: Record) -> int:
    """It leaves what each node lacks in the scratch, and how many claims that makes."""
    parts, lacking, total, claims = island.scratch.part, island.scratch.lacking, 0, 0
    for node in range(program.size):
        code = program.code[node]
        if code >= PARAMETER:
            parts[node], price = (0, INPUT_PRICE) if code >= VARIABLE else _number(program.value[node])
        else:
            left, last = np.uint64(left_of(program, node)), np.uint64(node - 1)
            parts[node], price, first_lacks, last_lacks = _joint(code, parts[left], parts[last])
            lacking[left], lacking[last] = first_lacks, last_lacks
            claims += _claims_in(first_lacks) + _claims_in(last_lacks)
            if code == POW and is_constant(program.code[last]):
                price += _exponent_surcharge(program.value[last])
        total += price
    lacking[program.size - 1] = _lacks_as_whole(parts[program.size - 1], island.rules.loss == LOGISTIC)
    island.scratch.claims = claims + _claims_in(lacking[program.size - 1])
    return total + NUMBER_PRICE * island.scratch.claims


@inlined
def count_claims(island: Record, program: Record) -> int:
    """How many scales and shifts a formula lacks."""
    price_of(island, program)
    return island.scratch.claims


@kernel(boolean(IslandType, ProgramType, ProgramType))
def write_lacking(island: Record, program: Record, whole: Record) -> bool:
    """The same formula with the numbers that its nodes were found to lack. False if it has no room."""
    whole.size = 0
    for node in range(program.size):
        push_node(whole, program.code[node], program.value[node])
        if island.scratch.lacking[node] & DRIFTS:
            push_constant(whole, NUDGE)
            push(whole, ADD)
        if island.scratch.lacking[node] & SCALED:
            push_constant(whole, 1 + NUDGE * (node + 1))
            push(whole, MUL)
    return not is_full(whole)


@kernel(boolean(IslandType, ProgramType, ProgramType))
def write_with_scales(island: Record, program: Record, whole: Record) -> bool:
    """False if it lacks none."""
    return count_claims(island, program) > 0 and write_lacking(island, program, whole)


@kernel(void(ProgramType))
def centre_arguments(program: Record) -> None:
    """sin(2*t - 4000) becomes sin(2*(t - 2000)), which is as long, reads better and loses no digits."""
    code, value = program.code, program.value
    for node in range(5, program.size):
        first, top = node - 5, code[node - 1]
        if program.length[node] != 6 or not (top == ADD or top == SUB):
            continue
        offset = node - 2 if code[first + 2] == MUL else first
        slope = first if offset > first else first + 1
        if not (is_constant(code[offset]) and is_constant(code[slope]) and code[slope + 2] == MUL):
            continue
        if abs(value[offset]) > _FAR and code[slope + 1] >= VARIABLE:
            sign, column, size = -1.0 if top == SUB else 1.0, code[slope + 1], program.size
            factor, centre = (
                value[slope] * (sign if slope > first else 1.0),
                -sign * value[offset] / value[slope],
            )
            program.size = first
            push_constant(program, factor)
            push(program, column)
            push_constant(program, abs(centre))
            push(program, SUB if centre > 0 else ADD)
            push(program, MUL)
            program.size = size
