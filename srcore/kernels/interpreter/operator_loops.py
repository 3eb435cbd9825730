"""One vector loop per operator and width, made from the table of operators."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir

from srcore.expressions.operators import OPERATORS
from srcore.kernels.compiler import Function, Pointer, inlined, intrinsic, kernel
from srcore.kernels.interpreter import vector_maths
from srcore.kernels.signatures import PointerTo, float32, float64, int64, void

_VALUES = [inlined(operator.value) for operator in OPERATORS]
_DERIVATIVES = [inlined(operator.derivatives) for operator in OPERATORS]
_POINTERS = (PointerTo(float32), PointerTo(float64))


def _loops(builder: ir.IRBuilder, code: ir.Value, rows: ir.Value) -> Iterator[tuple[int, ir.Value]]:
    """Emit a switch on the operator, yielding inside each case's loop over the rows."""
    from numba.core import cgutils

    done = builder.append_basic_block()
    switch = builder.switch(code, done)
    for number in range(len(OPERATORS)):
        case = builder.append_basic_block()
        switch.add_case(number, case)
        builder.position_at_end(case)
        with cgutils.for_range(builder, rows) as loop:
            yield number, loop.index
        builder.branch(done)
    builder.position_at_end(done)


def _call(context: Any, builder: ir.IRBuilder, function: Function, real: Any, operands: list[Any]) -> Any:
    """Emit `function(vector_maths, *operands)`."""
    from numba import types

    callee = context.typing_context.resolve_value_type(function)
    signature = callee.get_call_type(
        context.typing_context, (types.Module(vector_maths), *[real] * len(operands)), {}
    )
    return context.get_function(callee, signature)(builder, [context.get_dummy_value(), *operands])


@intrinsic
def _apply(typing: Any, code: Any, rows: Any, a: Any, b: Any, out: Any) -> Any:
    from numba import types

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        for number, row in _loops(builder, *arguments[:2]):
            *operands, result = (builder.gep(pointer, [row]) for pointer in arguments[2:])
            value = _call(
                context, builder, _VALUES[number], a.dtype, [builder.load(each) for each in operands]
            )
            builder.store(value, result)

    return types.void(code, rows, a, b, out), emit


@intrinsic
def _chain(typing: Any, code: Any, rows: Any, a: Any, b: Any, v: Any, above: Any, da: Any, db: Any) -> Any:
    from numba import types

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        for number, row in _loops(builder, *arguments[:2]):
            cells = [builder.gep(pointer, [row]) for pointer in arguments[2:]]
            *operands, outer = (builder.load(cell) for cell in cells[:4])
            derivatives = _call(context, builder, _DERIVATIVES[number], a.dtype, operands)
            for side in range(OPERATORS[number].arity):
                slope = builder.fmul(outer, builder.extract_value(derivatives, side))
                # Zero times infinity, as under sqrt(c*x) at x = 0: that row does not move the constant.
                defined = builder.fcmp_ordered("ord", slope, slope)
                builder.store(builder.select(defined, slope, slope.type(0)), cells[4 + side])

    return types.void(code, rows, a, b, v, above, da, db), emit


@kernel(*(void(int64, int64, *[pointer] * 3) for pointer in _POINTERS))
def apply_operator(code: int, rows: int, a: Pointer, b: Pointer, out: Pointer) -> None:
    """`out` must not be an operand: the loop would run one row at a time."""
    _apply(code, rows, a, b, out)


@kernel(*(void(int64, int64, *[pointer] * 6) for pointer in _POINTERS))
def chain_rule(
    code: int, rows: int, a: Pointer, b: Pointer, v: Pointer, above: Pointer, da: Pointer, db: Pointer
) -> None:
    """From the formula's slope by an operator's value `v`, its slopes by the operands."""
    _chain(code, rows, a, b, v, above, da, db)
