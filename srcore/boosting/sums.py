"""A boosted sum as one ordinary tree, and back.

The tree is an offset plus terms, one for each round. A term is a weight times a formula, and each part that
this formula adds up has a weight of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from srcore.expressions.algebra import ONE, terms
from srcore.expressions.outputs import logarithm
from srcore.expressions.tree import Call, Constant, Parameter, Tree, call, is_number, total


@dataclass(frozen=True)
class Part:
    weight: float
    shape: Tree


Term = tuple[Part, ...]


@dataclass(frozen=True)
class Sum:
    offset: float
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(cls, tree: Tree, log_target: bool = False) -> "Sum":
        """Any formula can be read as a sum, if only of one term."""
        offset, found = 0.0, []
        for addend in _addends(tree, log_target):
            constant, parts = split(addend)
            offset += constant
            found += [parts] if parts else []
        return cls(offset, tuple(found))

    @property
    def parts(self) -> list[Part]:
        return [part for term in self.terms for part in term]

    def tree(self, log_target: bool = False) -> Tree:
        whole = total([Parameter(self.offset), *map(_term_tree, self.terms)])
        return call("exp", whole) if log_target else whole

    def reweighted(self, offset: float, weights: Sequence[float]) -> "Sum":
        """With a weight for each part, in order."""
        given = iter(weights)
        changed = (tuple(Part(next(given), part.shape) for part in term) for term in self.terms)
        return Sum(offset, tuple(changed))


def terms_of(tree: Tree, log_target: bool = False) -> list[Tree]:
    """The subtrees that a sum adds to its offset, in the order of their rounds."""
    return [addend for addend in _addends(tree, log_target) if not isinstance(addend, Constant)]


def split(tree: Tree, weight: float = 1.0) -> tuple[float, Term]:
    """A formula as a constant and weighted parts."""
    match tree:
        case Constant(value):
            return weight * value, ()
        case Call(operator, (left, right)) if operator.name in ("add", "sub"):
            first, second = split(left, weight), split(right, weight if operator.name == "add" else -weight)
            return first[0] + second[0], first[1] + second[1]
    factor, shape = _factored(tree)
    if shape != tree:
        return split(shape, weight * factor)
    return 0.0, (Part(weight, tree),) if weight else ()


def _factored(tree: Tree) -> tuple[float, Tree]:
    """The number that a product is scaled by, and the rest."""
    match tree:
        case Constant(value):
            return value, ONE
        case Call(operator, (left, right)) if operator.name == "mul":
            (factor, first), (other, second) = _factored(left), _factored(right)
            return factor * other, second if first == ONE else first if second == ONE else call(
                "mul", first, second
            )
        case Call(operator, (left, right)) if operator.name == "div":
            factor, first = _factored(left)
            return factor, call("div", first, right)
    return 1.0, tree


def _scaled(weight: float, shape: Tree) -> Tree:
    if isinstance(shape, Call) and shape.operator.name == "div" and is_number(shape.operands[0], 1):
        return call("div", Parameter(weight), shape.operands[1])
    return call("mul", Parameter(weight), shape)


def _term_tree(term: Term) -> Tree:
    """The first weight stands outside a bracket, which keeps the term together within the sum."""
    first, *others = term
    if not first.weight:
        return _term_tree(tuple(others)) if others else call("mul", Parameter(0.0), first.shape)
    rest = (_scaled(part.weight / first.weight, part.shape) for part in others)
    return _scaled(first.weight, total([first.shape, *rest]))


def _addends(tree: Tree, log_target: bool) -> list[Tree]:
    return terms(logarithm(tree) if log_target else tree, through=("add",))
