"""The types of kernels' arguments and results. They are spelt as Numba's are, but do not need it loaded.

Each knows how Numba passes it: as a flat list of C values.
"""

import ctypes
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np


class Type:
    @property
    def parts(self) -> list[Any]:
        """The C type of each value."""
        return [ctypes.c_void_p]

    def values_of(self, given: Any) -> list[Any]:
        """Raises `TypeError` for what a kernel would misread."""
        raise TypeError(f"Python cannot pass {self}")

    @cached_property
    def struct(self) -> Any:
        fields = [(f"part{number}", part) for number, part in enumerate(self.parts)]
        return type("Struct", (ctypes.Structure,), {"_fields_": fields})

    def read(self, struct: Any) -> Any:
        """A kernel's result."""
        return struct.part0

    def __call__(self, *arguments: "Type") -> "Signature":
        return Signature(self, Tuple(arguments))


@dataclass(frozen=True)
class Element(Type):
    """A number, or a record, which is passed by its address."""

    dtype: np.dtype

    @property
    def parts(self) -> list[Any]:
        return super().parts if self.dtype.names else [np.ctypeslib.as_ctypes_type(self.dtype)]

    def values_of(self, given: Any) -> list[Any]:
        if not self.dtype.names:
            return [self.dtype.type(given).item()]
        if not (isinstance(given, np.void) and given.dtype == self.dtype):
            raise TypeError(f"expected a record of {', '.join(self.dtype.names)}")
        return [np.frombuffer(given, np.uint8).ctypes.data]

    def __getitem__(self, axes: slice | tuple[slice, ...]) -> "Array":
        return Array(self, len(axes) if isinstance(axes, tuple) else 1)


@dataclass(frozen=True)
class Array(Type):
    """Contiguous, in C's order."""

    element: Element
    axes: int

    @property
    def parts(self) -> list[Any]:
        return [ctypes.c_ssize_t] * 4 + [ctypes.c_void_p] + [ctypes.c_ssize_t] * 2 * self.axes

    def values_of(self, given: Any) -> list[Any]:
        fits = isinstance(given, np.ndarray) and given.ndim == self.axes and given.flags.c_contiguous
        if not (fits and given.dtype == self.element.dtype):
            raise TypeError(f"expected a contiguous array of {self.element.dtype} with {self.axes} axes")
        # The first two are its owners, which only reference counting reads.
        return [0, 0, given.size, given.itemsize, given.ctypes.data, *given.shape, *given.strides]


@dataclass(frozen=True)
class PointerTo(Type):
    element: Element

    def values_of(self, given: Any) -> list[Any]:
        return [self.element[::1].values_of(given)[4]]


@dataclass(frozen=True)
class Tuple(Type):
    members: tuple[Type, ...]
    named: type | None = None

    @property
    def parts(self) -> list[Any]:
        return [part for member in self.members for part in member.parts]

    def values_of(self, given: Any) -> list[Any]:
        if len(given) != len(self.members):
            raise TypeError(f"expected {len(self.members)} values")
        pairs = zip(self.members, given, strict=True)
        return [value for member, each in pairs for value in member.values_of(each)]

    def read(self, struct: Any) -> Any:
        return tuple(getattr(struct, name) for name, _ in struct._fields_)


@dataclass(frozen=True)
class Reference(Type):
    """A named tuple that passes between kernels as one pointer, where Numba would copy every field."""

    target: Tuple

    def values_of(self, given: Any) -> list[Any]:
        return [ctypes.byref(self.target.struct(*self.target.values_of(given)))]


class Signature(NamedTuple):
    result: Type
    arguments: Tuple


def from_dtype(dtype: Any) -> Element:
    return Element(np.dtype(dtype))


void = Type()
"""Numba returns it as a null pointer, which ctypes reads as None."""
boolean, int64, float32, float64 = map(from_dtype, (np.bool_, np.int64, np.float32, np.float64))
