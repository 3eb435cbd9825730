"""Numba's side of `signatures.Reference`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_cast, lower_getattr_generic
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model


class Reference(types.Type):
    """It has its tuple's attributes. A tuple that is passed in its place is copied to the caller's stack."""

    def __init__(self, target: types.NamedTuple) -> None:
        self.target = target
        super().__init__(f"Reference({target})")

    def can_convert_from(self, typing: Any, other: Any) -> Conversion | None:
        return Conversion.safe if other == self.target else None


@register_model(Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@infer_getattr
class _Attributes(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        return reference.target[reference.target.fields.index(name)]


@lower_getattr_generic(Reference)
def _read(
    context: Any, builder: ir.IRBuilder, reference: Reference, pointer: ir.Value, name: str
) -> ir.Value:
    return builder.load(cgutils.gep_inbounds(builder, pointer, 0, reference.target.fields.index(name)))


@lower_cast(types.NamedTuple, Reference)
def _store(
    context: Any, builder: ir.IRBuilder, target: Any, reference: Reference, value: ir.Value
) -> ir.Value:
    return cgutils.alloca_once_value(builder, value)
