"""Losses without a useful gradient: constants are fitted under a smooth one, and Python judges the result."""

from typing import Any

from llvmlite import ir

from srcore.kernels.compiler import intrinsic, kernel
from srcore.kernels.interpreter.evaluation import forward, line, line_of
from srcore.kernels.layout import Data, DataType, IslandType, ProgramType, Record
from srcore.kernels.signatures import float64, int64

TIE_BREAK = 0.01
"""The smooth loss counts this much, or a score that counts rows could not tell most guesses apart."""


@intrinsic
def verdict(typing: Any, judge: Any, sample: Any) -> Any:
    """Call the function at the address `judge`, which reads `Data.predicted`."""
    from numba import types

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(ir.DoubleType(), [ir.IntType(64)])
        return builder.call(builder.inttoptr(arguments[0], shape.as_pointer()), [arguments[1]])

    return types.float64(types.int64, types.int64), emit


@kernel(float64(IslandType, ProgramType, DataType, int64, float64))
def judged_error(island: Record, program: Record, data: Data, sample: int, smooth_error: float) -> float:
    sheet = data.double[sample]
    island.work += 25_000 + 20 * sheet.shape[1]
    forward(program, sheet, 0, sheet.shape[1])
    values = line(sheet, line_of(program, program.size - 1))
    for row in range(sheet.shape[1]):
        data.predicted[row] = values[row]
    return verdict(data.judge, sample) + TIE_BREAK * smooth_error
