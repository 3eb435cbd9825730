"""The three ways in which a function is compiled.

Kernels allocate nothing, so all are built without reference counting, which would otherwise cost
more than a small formula does.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, register_jitable

from srcore.kernels.cache import cache_folder

Function = Callable[..., Any]
Pointer = Any
"""The address of a row of numbers. Indexing one checks nothing, which lets loops vectorise."""

_OPTIONS = {"error_model": "numpy", "_nrt": False}


def inlined(function: Function) -> Function:
    """A small function that is compiled into each of its callers."""
    return register_jitable(**_OPTIONS, fastmath=False, forceinline=True)(function)


def summing(function: Function) -> Function:
    """An inlined function whose sums may be reordered, so that they vectorise. NaN keeps its meaning."""
    return register_jitable(**_OPTIONS, fastmath={"reassoc", "contract"}, forceinline=True)(function)


def kernel(*signatures: Any, entry: bool = False) -> Callable[[Function], Function]:
    """A function that is compiled once, at import, and cached.

    Kernels call it by name instead of taking in a copy. Numba would optimise that copy again in every
    caller up the chain, which takes minutes. Python can call it too, but unless it is an `entry`, the
    first such call has to compile the way in.
    """

    def decorate(function: Function) -> Function:
        options = {"fastmath": False, "no_cpython_wrapper": not entry, "no_cfunc_wrapper": True, **_OPTIONS}
        usual, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder())
        try:
            compiled = njit(list(signatures), cache=True, nogil=True, **options)(function)
        finally:
            config.CACHE_DIR = usual

        @wraps(function)
        def call(*arguments: Any) -> Any:
            return way_in(*arguments)

        way_in = compiled if entry else njit(lambda *arguments: call(*arguments))
        template = type("Template", (ConcreteTemplate,), {"key": call, "cases": signatures})
        infer_global(call, types.Function(template))
        for number, result in enumerate(compiled.overloads.values()):
            name = f"{function.__module__}.{function.__name__}.{number}"
            llvm.add_symbol(name, result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
            lower_builtin(call, *result.signature.args)(_call_by_name(name))
        return call

    return decorate


def _call_by_name(name: str) -> Function:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        shape = context.call_conv.get_function_type(signature.return_type, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, shape, name)
        return context.call_conv.call_function(
            builder, callee, signature.return_type, signature.args, arguments
        )[1]

    return emit


@intrinsic
def address(typing: Any, array: Any, offset: Any) -> Any:
    """A pointer to the element that stands `offset` places into a contiguous array."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        return builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])

    return types.CPointer(array.dtype)(array, types.int64), emit
