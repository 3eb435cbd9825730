"""Loading kernels' object code into this process."""

import ctypes
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from srcore.kernels.compiler import Function, Kernel
from srcore.kernels.signatures import Signature
from srcore.kernels.toolchain.building import build
from srcore.kernels.toolchain.cache import read

_this_thread = threading.local()


def link(kernel: Kernel, needed: Sequence[Kernel]) -> Function:
    """The kernel as Python calls it. It releases the GIL."""
    names = [each.name for each in needed]
    while not all(objects := [*map(read, names)]):
        build(names)
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for absent in {callee for each in needed for callee in each.callees}.difference(needed):
        for symbol in absent.symbols:
            llvm.add_symbol(symbol, ctypes.cast(_trap(absent.name), ctypes.c_void_p).value)
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    for code in objects:
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    cases = [*zip(kernel.signatures, map(engine.get_function_address, kernel.symbols), strict=True)]
    engine.detach()  # never freed: a thread may be running its code until the process ends
    functions = [(signature, _shape(signature)(address)) for signature, address in cases]

    def call(*arguments: Any) -> Any:
        for signature, function in functions:
            try:
                values = signature.arguments.values_of(arguments)
            except TypeError as problem:
                mismatch = str(problem)
            else:
                return _run(signature, function, values)
        raise TypeError(f"{kernel.name} {mismatch}")

    return call


def _shape(signature: Signature) -> Any:
    """Numba's convention: a status comes back, and the result and any exception go through two pointers."""
    return ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, *signature.arguments.parts)


def _run(signature: Signature, function: Function, values: list[Any]) -> Any:
    result = signature.result.struct()
    status = function(ctypes.byref(result), ctypes.byref(ctypes.c_void_p()), *values)
    if name := vars(_this_thread).pop("trapped", None):
        raise RuntimeError(f"{name} was called without the feature that it is only for.")
    if status > 0:
        raise RuntimeError("A kernel raised an exception.")
    return signature.result.read(result)


@cache
def _trap(name: str) -> Any:
    """It stands in for a kernel that was left out."""
    return ctypes.CFUNCTYPE(None)(lambda: setattr(_this_thread, "trapped", name))
