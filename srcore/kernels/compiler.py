"""The ways in which a function is compiled. A decorator only declares: `toolchain` does the work."""

import importlib
from collections.abc import Callable, Iterator
from enum import Enum, Flag, auto
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Any

from srcore.kernels.signatures import Signature

Function = Callable[..., Any]
Pointer = Any
"""The address of a row of numbers. Indexing one checks nothing, which lets loops vectorise."""


class Feature(Flag):
    """What only some searches use. Its kernels are not compiled until one does."""

    NONE = 0
    COMPOSED = auto()
    """A form, or groups."""
    RULES = auto()
    ALL = COMPOSED | RULES


class Inlining(Enum):
    STRICT = auto()
    SUMMING = auto()
    INTRINSIC = auto()


INLINED: dict[Function, Inlining] = {}
_KERNELS: list["Kernel"] = []


def inlined(function: Function) -> Function:
    """A small function that is compiled into each of its callers."""
    INLINED[function] = Inlining.STRICT
    return function


def summing(function: Function) -> Function:
    """An inlined function whose sums may be reordered, so that they vectorise. NaN keeps its meaning."""
    INLINED[function] = Inlining.SUMMING
    return function


def intrinsic(function: Function) -> Function:
    """Numba's `intrinsic`: it writes LLVM's code itself. Only the compiler's process runs it."""
    INLINED[function] = Inlining.INTRINSIC
    return function


class Kernel:
    """A function that is compiled on its own. Other kernels call it by name, and Python through ctypes."""

    def __init__(self, function: Function, signatures: tuple[Signature, ...], only_for: Feature) -> None:
        update_wrapper(self, function)
        self.function, self.signatures, self.only_for = function, signatures, only_for
        self.name = f"{function.__module__}.{function.__name__}"
        self.symbols = [f"{self.name}.{number}" for number in range(len(signatures))]
        self._linked: dict[Feature, Function] = {}
        _KERNELS.append(self)

    def __call__(self, *arguments: Any) -> Any:
        return self.linked(Feature.ALL)(*arguments)

    @cached_property
    def callees(self) -> list["Kernel"]:
        return list(dict.fromkeys(_kernels_named_in(self.function)))

    def needs(self, features: Feature) -> list["Kernel"]:
        """Itself, and every kernel that it can reach with these features."""
        found = [self]
        for each in found:
            found += [new for new in each.callees if new.only_for in features and new not in found]
        return found

    def linked(self, features: Feature) -> Function:
        """Ready to call. What the cache lacks is compiled first."""
        if features not in self._linked:
            from srcore.kernels.toolchain.linking import link  # this loads LLVM

            self._linked[features] = link(self, self.needs(features))
        return self._linked[features]


def _kernels_named_in(function: Function) -> Iterator[Kernel]:
    for name in function.__code__.co_names:
        named = function.__globals__.get(name)
        if isinstance(named, Kernel):
            yield named
        elif callable(named) and named in INLINED and named is not function:
            yield from _kernels_named_in(named)


def kernel(*signatures: Signature, only_for: Feature = Feature.NONE) -> Callable[[Function], Kernel]:
    """`only_for` promises that no search without that feature calls it. What only it calls waits too."""
    return lambda function: Kernel(function, signatures, only_for)


def every_kernel() -> list[Kernel]:
    for source in sorted(Path(__file__).parent.glob("*/[!_]*.py")):
        if source.parent.name != "toolchain":
            importlib.import_module(f"srcore.kernels.{source.parent.name}.{source.stem}")
    return _KERNELS


@intrinsic
def address(typing: Any, array: Any, offset: Any) -> Any:
    """A pointer to the element that stands `offset` places into a contiguous array."""
    from numba import types

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])

    return types.CPointer(array.dtype)(array, types.int64), emit
