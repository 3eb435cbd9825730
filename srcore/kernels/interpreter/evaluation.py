"""A formula's values and slopes on the rows of a sheet."""

import numpy as np
from numba import int64, types, void

from srcore.kernels.compiler import Pointer, address, inlined, kernel, summing
from srcore.kernels.interpreter.operator_loops import apply_operator, chain_rule
from srcore.kernels.interpreter.programs import arity, left_of
from srcore.kernels.interpreter.vector_maths import like
from srcore.kernels.layout import (
    CONSTANT,
    INPUTS,
    SHEET_TYPES,
    SLOPES,
    VALUES,
    VARIABLE,
    FitterType,
    ProgramType,
    Record,
)

BLOCK_ROWS = 512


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
        if code < CONSTANT:
            a = address(sheet, line_of(program, left_of(program, node)) * stride + start)
            b = address(sheet, line_of(program, node - 1) * stride + start)
            apply_operator(code, rows, a, b, out)
        elif code < VARIABLE:
            fill(out, rows, program.value[node])


@kernel(*(void(ProgramType, sheet, FitterType) for sheet in SHEET_TYPES))
def backward(program: Record, sheet: np.ndarray, fitter: Record) -> None:
    """Carry the slopes that stand at the roots down through the operators that the fitter wants."""
    for node in range(program.size - 1, 0, -1):
        if fitter.wanted[node] and program.code[node] < CONSTANT:
            left = left_of(program, node)
            a, b = line(sheet, line_of(program, left)), line(sheet, line_of(program, node - 1))
            value, above = line(sheet, VALUES + node), line(sheet, SLOPES + node)
            da, db = line(sheet, SLOPES + left), line(sheet, SLOPES + node - 1)
            chain_rule(program.code[node], sheet.shape[1], a, b, value, above, da, db)


@kernel(*(void(ProgramType, int64, sheet, int64, types.CPointer(int64)) for sheet in SHEET_TYPES))
def predict(program: Record, root: int, sheet: np.ndarray, result: int, stack: Pointer) -> None:
    """Write the values of the nodes up to `root` to the line `result`, keeping nothing else.

    Blocks of rows and a stack of few buffers stay in the first-level cache.
    """
    stride = sheet.shape[1]
    block = min(BLOCK_ROWS, stride)
    for start in range(0, stride, block):
        rows, depth = min(block, stride - start), 0
        for node in range(root + 1):
            code = program.code[node]
            if code >= VARIABLE and node < root:
                stack[depth] = (INPUTS + code - VARIABLE) * stride + start
                depth += 1
                continue
            last = stack[max(depth - 1, 0)]
            depth -= arity(code)
            first = stack[depth]
            # Each level alternates between two buffers, so that no loop writes over its operand.
            out = VALUES * stride + 2 * depth * block
            out = result * stride + start if node == root else out + (block if first == out else 0)
            values = address(sheet, out)
            if code < CONSTANT:
                apply_operator(code, rows, address(sheet, first), address(sheet, last), values)
            elif code < VARIABLE:
                fill(values, rows, program.value[node])
            else:
                column = address(sheet, (INPUTS + code - VARIABLE) * stride + start)
                for row in range(rows):
                    values[row] = column[row]
            stack[depth] = out
            depth += 1
