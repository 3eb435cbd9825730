"""An island as plain bytes, which hang on neither the kernels' layout nor their numbering of operators.

A snapshot is a zlib stream of a line of JSON and four little-endian arrays. The line has `operators`
(their names), `pools` (each one's name and how many formulas it holds), `nodes` (their total) and `life`
(whole numbers by name). The arrays are each formula's size as u1, its nodes in postfix order as i4, the
constants among them as f8, and as u1 their kinds: 1 for a literal, 2 if each group's own. Formats 1 and 2
lack that last one.
A node from 0 up is an input, -1 a constant, and -2 - k the kth operator.

It holds no errors: formulas are scored again when they are restored. Its bytes may come from anyone.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from srcore.errors import UserError
from srcore.expressions.operators import Operator, operator_named
from srcore.expressions.tree import (
    Call,
    Constant,
    GroupParameter,
    Literal,
    Parameter,
    Tree,
    Variable,
    is_well_formed,
    nodes,
    size,
)
from srcore.problem.settings import LARGEST_SIZE

CONSTANT_NODE = -1
FIRST_OPERATOR = -2
LITERAL, OWN = 1, 2
_MOST_FORMULAS = 1 << 14
_MOST_BYTES = 1 << 24
_LARGEST_COUNT = 1 << 40


class Unsound(ValueError):
    """The bytes are not a snapshot of a search on this table."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    operators: tuple[Operator, ...]
    pools: Mapping[str, int]
    life: Mapping[str, int]
    sizes: np.ndarray
    nodes: np.ndarray
    constants: np.ndarray
    literal: np.ndarray

    def to_bytes(self) -> bytes:
        names = [operator.name for operator in self.operators]
        head = {"operators": names, "pools": self.pools, "nodes": len(self.nodes), "life": self.life}
        arrays = (
            self.sizes.astype("u1"),
            self.nodes.astype("<i4"),
            self.constants.astype("<f8"),
            self.literal.astype("u1"),
        )
        return zlib.compress(b"".join([json.dumps(head).encode(), b"\n", *map(bytes, arrays)]), 1)

    @classmethod
    def from_bytes(cls, stored: bytes, inputs: int) -> "Snapshot":
        """Raises `Unsound` unless every formula is whole and reads only the table's inputs."""
        try:
            line, _, body = zlib.decompressobj().decompress(stored, _MOST_BYTES).partition(b"\n")
            head = json.loads(line)
            counts = [head["nodes"], *head["pools"].values(), *head["life"].values()]
            if not all(type(count) is int and 0 <= count < _LARGEST_COUNT for count in counts):
                raise Unsound("a count is out of range")
            sizes = np.frombuffer(body, "u1", sum(head["pools"].values()))
            codes = np.frombuffer(body, "<i4", head["nodes"], sizes.nbytes)
            start, count = sizes.nbytes + codes.nbytes, np.count_nonzero(codes == CONSTANT_NODE)
            constants = np.frombuffer(body, "<f8", count, start)
            literal = np.frombuffer(body[start + constants.nbytes :] or bytes(count), "u1")
            operators = tuple(map(operator_named, head["operators"]))
        except (
            zlib.error,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
            UserError,
        ) as problem:
            raise Unsound(str(problem)) from problem
        snapshot = cls(operators, head["pools"], head["life"], sizes, codes, constants, literal)
        snapshot._check(inputs)
        return snapshot

    def trees(self) -> dict[str, list[Tree]]:
        """The formulas of each pool."""
        constants = (
            {LITERAL: Literal, OWN: GroupParameter}.get(kind, Parameter)(value)
            for value, kind in zip(self.constants.tolist(), self.literal.tolist(), strict=True)
        )
        stack: list[Tree] = []
        for node in self.nodes.tolist():
            if node >= CONSTANT_NODE:
                stack.append(Variable(node) if node >= 0 else next(constants))
            else:
                operator = self.operators[FIRST_OPERATOR - node]
                stack[-operator.arity :] = [Call(operator, tuple(stack[-operator.arity :]))]
        trees = iter(stack)
        return {name: [next(trees) for _ in range(count)] for name, count in self.pools.items()}

    def _check(self, inputs: int) -> None:
        sizes, codes = self.sizes.astype(np.intp), self.nodes.astype(np.intp)
        # A search on the logarithm may wrap a formula of the largest size in one more node.
        if len(sizes) > _MOST_FORMULAS or ((sizes < 1) | (sizes > LARGEST_SIZE + 1)).any():
            raise Unsound("a formula's size is out of range")
        if sizes.sum() != len(codes) or len(self.literal) != len(self.constants):
            raise Unsound("it is cut short")
        if ((codes >= inputs) | (codes <= FIRST_OPERATOR - len(self.operators))).any():
            raise Unsound("a node is unknown")
        if not np.isfinite(self.constants).all():
            raise Unsound("a constant is not finite")
        arities = np.array([0, *(operator.arity for operator in self.operators)])
        operands = arities[np.maximum(CONSTANT_NODE - codes, 0)]
        depths = np.cumsum(1 - operands) - np.repeat(np.arange(len(sizes)), sizes)
        if (depths < 1).any() or (depths[np.cumsum(sizes) - 1] != 1).any():
            raise Unsound("a formula is not a tree")


def is_sound(tree: Tree, inputs: int) -> bool:
    """Whether a stored model's formula is fit to be handed to a kernel."""
    finite = all(np.isfinite(node.value) for node in nodes(tree) if isinstance(node, Constant))
    return size(tree) <= LARGEST_SIZE and finite and is_well_formed(tree, inputs)
