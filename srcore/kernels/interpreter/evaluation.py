"""A formula's values and derivatives on the rows of a sheet."""

import numpy as np

from srcore.kernels.compiler import Pointer, address, inlined, kernel, summing
from srcore.kernels.interpreter.operator_loops import apply_operator, chain_rule
from srcore.kernels.interpreter.programs import left_of
from srcore.kernels.interpreter.vector_maths import like
from srcore.kernels.layout import (
    ADJOINTS,
    INPUTS,
    PARAMETER,
    SHEET_TYPES,
    VALUES,
    VARIABLE,
    FitterType,
    ProgramType,
    Record,
)
from srcore.kernels.signatures import int64, void


@inlined
def line(sheet: np.ndarray, index: int) -> Pointer:
    return address(sheet, index * sheet.shape[1])


@inlined
def line_of(program: Record, node: int) -> int:
    """The line on which `forward` leaves a node's values. Inputs are read where they are."""
    code = program.code[node]
    return INPUTS + code - VARIABLE if code >= VARIABLE else VALUES + node


@inlined
def fill(out: Pointer, rows: int, value: float) -> None:
    number = like(out[0], value)
    for row in range(rows):
        out[row] = number


@summing
def dot(a: Pointer, b: Pointer, rows: int) -> float:
    total = like(a[0], 0.0)
    for row in range(rows):
        total += a[row] * b[row]
    return np.float64(total)


@kernel(*(void(ProgramType, sheet, int64, int64) for sheet in SHEET_TYPES))
def forward(program: Record, sheet: np.ndarray, start: int, rows: int) -> None:
    """Evaluate every node on `rows` rows from `start`, and keep its values for `backward`."""
    stride = sheet.shape[1]
    for node in range(program.size):
        code = program.code[node]
        out = address(sheet, (VALUES + node) * stride + start)
        if code < PARAMETER:
            a = address(sheet, line_of(program, left_of(program, node)) * stride + start)
            b = address(sheet, line_of(program, node - 1) * stride + start)
            apply_operator(code, rows, a, b, out)
        elif code < VARIABLE:
            fill(out, rows, program.value[node])


@kernel(*(void(ProgramType, sheet, FitterType) for sheet in SHEET_TYPES))
def backward(program: Record, sheet: np.ndarray, fitter: Record) -> None:
    """Reverse-mode differentiation: carry the adjoints that stand at the roots down to the wanted nodes."""
    for node in range(program.size - 1, 0, -1):
        if fitter.wanted[node] and program.code[node] < PARAMETER:
            left = left_of(program, node)
            a, b = line(sheet, line_of(program, left)), line(sheet, line_of(program, node - 1))
            value, above = line(sheet, VALUES + node), line(sheet, ADJOINTS + node)
            da, db = line(sheet, ADJOINTS + left), line(sheet, ADJOINTS + node - 1)
            chain_rule(program.code[node], sheet.shape[1], a, b, value, above, da, db)
