"""The compiler's process. It reads kernels' names, one a line, and writes each one's object code to a folder.

Numba only translates here. Left to itself, it would optimise every inlined function and make machine code
of it, and then do both again in each caller. Changing that changes all of Numba, hence a process of its own.
"""

import gc
import sys
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils, codegen, compiler, cpu, entrypoints, typed_passes, untyped_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typing.templates import AbstractTemplate, ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin

from srcore.kernels import signatures
from srcore.kernels.compiler import INLINED, Function, Inlining, Kernel, every_kernel
from srcore.kernels.toolchain.cache import key, write
from srcore.kernels.toolchain.references import Reference


class _Library(codegen.JITCodeLibrary):
    """It only keeps a function's code, and which other functions that calls."""

    def add_ir_module(self, module: ir.Module) -> None:
        self._final_module.link_in(llvm.parse_assembly(str(module)))

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def with_callees(self) -> list["_Library"]:
        found = [self]
        for each in found:
            found += [new for new in dict.fromkeys(each._linking_libraries) if new not in found]
        return [each for each in found if each is not rtsys.library]


class _Pipeline(compiler.CompilerBase):
    """Without the passes for what kernels never use: closures, exceptions, whole arrays and references."""

    def define_pipelines(self) -> list[PassManager]:
        manager = PassManager("kernel")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(each)
        manager.finalize()
        return [manager]


@cache
def _numba_type(kind: signatures.Type) -> types.Type:
    match kind:
        case signatures.Element(dtype):
            return from_dtype(dtype)
        case signatures.Array(element, axes):
            return types.Array(_numba_type(element), axes, "C")
        case signatures.PointerTo(element):
            return types.CPointer(_numba_type(element))
        case signatures.Tuple(members, named):
            return types.BaseTuple.from_types([*map(_numba_type, members)], named)
        case signatures.Reference(target):
            return Reference(_numba_type(target))
    return types.void


def _cases(kernel: Kernel) -> list[Any]:
    return [_numba_type(result)(*map(_numba_type, given.members)) for result, given in kernel.signatures]


@cache
def _translate(
    function: Function, arguments: tuple[types.Type, ...], result: types.Type | None = None
) -> Any:
    """Kernels allocate nothing, so they count no references, which would cost more than a small formula."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", True
    # Not as a flag, which Numba's own functions would inherit from whichever caller came first.
    liberties = {"reassoc", "contract"} if INLINED.get(function) == Inlining.SUMMING else False
    target = cpu_target.target_context.subtarget(fastmath=cpu.FastMathOptions(liberties))
    contexts = cpu_target.typing_context, target
    return compiler.compile_extra(*contexts, function, arguments, result, flags, {}, pipeline_class=_Pipeline)


def _declare_inlined(function: Function) -> None:
    if INLINED[function] == Inlining.INTRINSIC:
        definition = intrinsic(function)
        cpu_target.typing_context.refresh()
        infer_global(function, cpu_target.typing_context.resolve_value_type(definition))
        return

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return _translate(function, tuple(arguments)).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        translated = _translate(function, signature.args)
        context.add_linking_libs([translated.library])
        return _caller(translated.fndesc.llvm_func_name)(context, builder, signature, arguments)

    infer_global(function, types.Function(Template))


def _declare_kernel(kernel: Kernel) -> None:
    template = type("Template", (ConcreteTemplate,), {"key": kernel, "cases": _cases(kernel)})
    infer_global(kernel, types.Function(template))
    for symbol, case in zip(kernel.symbols, _cases(kernel), strict=True):
        lower_builtin(kernel, *case.args)(_caller(symbol))


def _caller(symbol: str) -> Function:
    """By Numba's convention, but with no test of the status, which would be a fifth of all the code."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        shape = context.call_conv.get_function_type(signature.return_type, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, shape, symbol)
        result, exception = cgutils.alloca_once(builder, shape.args[0].pointee), builder.function.args[1]
        values = context.get_arg_packer(signature.args).as_arguments(builder, arguments)
        builder.call(callee, [result, exception, *values])
        return context.get_returned_value(builder, signature.return_type, builder.load(result))

    return emit


def _object_code(kernel: Kernel) -> bytes:
    """It holds no other kernel's code, so it is the same whichever process makes it, and whenever."""
    translated = [_translate(kernel.function, case.args, case.return_type) for case in _cases(kernel)]
    first, *others = dict.fromkeys(library for each in translated for library in each.library.with_callees())
    module, generator = first._final_module, first.codegen
    for library in others:
        module.link_in(library._final_module, preserve=True)
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration:
            each.linkage = "private"
    for symbol, each in zip(kernel.symbols, translated, strict=True):
        function = module.get_function(each.fndesc.llvm_func_name)
        function.name, function.linkage = symbol, "external"
    passes = generator._pass_builder()
    passes.getModulePassManager().run(module, passes)
    return generator._tm.emit_object(module)


def _trim_numba() -> None:
    codegen.JITCPUCodegen._library_class = _Library
    codegen.JITCPUCodegen.set_env = lambda *_: None
    entrypoints._already_initialized = True  # other packages' extensions
    sys.modules["scipy.linalg"] = None  # type: ignore[assignment]  # it would be loaded to look for BLAS
    # Every pass spells out its arguments' types, which for an island runs to many pages.
    types.Record.__repr__ = lambda record: f"Record({', '.join(record.fields)})"
    # Each `+` would be tried against every kind of thing that adds, again and again.
    resolve = types.Function.get_call_type
    remembered = cache(lambda callee, context, given, named: resolve(callee, context, given, dict(named)))
    types.Function.get_call_type = lambda callee, context, given, named: remembered(
        callee, context, tuple(given), tuple(dict(named).items())
    )


def _serve(folder: Path) -> None:
    gc.disable()
    _trim_numba()
    kernels = {kernel.name: kernel for kernel in every_kernel()}
    if key() != folder.name:
        sys.exit("paretoscope has changed since it was started. Start it again.")
    for function in INLINED:
        _declare_inlined(function)
    for kernel in kernels.values():
        _declare_kernel(kernel)
    for name in map(str.strip, sys.stdin):
        with global_compiler_lock:
            code = _object_code(kernels[name])
        try:
            write(folder, name, code)
        except OSError as problem:
            sys.exit(f"Cannot write to {folder}: {problem.strerror}.")
        print(name, flush=True)
        # What outlives one collection is kept anyway, so no later one need look at it.
        gc.collect()
        gc.freeze()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
