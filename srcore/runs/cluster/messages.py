"""Orders and reports as bytes, so that the scheduler never needs to import paretoscope."""

import io
import pickle
from typing import Any

from srcore.expressions.tree import Call, Literal, Parameter, Variable

# Left to itself, pickle takes several times as long over a frozen dataclass with slots.
_NODES: dict[type, Any] = {
    Call: lambda node: (Call, (node.operator, node.operands)),
    Variable: lambda node: (Variable, (node.column,)),
    Literal: lambda node: (Literal, (node.value,)),
    Parameter: lambda node: (Parameter, (node.value, node.name, node.bounds)),
}


def packed(message: object) -> bytes:
    file = io.BytesIO()
    pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = _NODES
    pickler.dump(message)
    return file.getvalue()
