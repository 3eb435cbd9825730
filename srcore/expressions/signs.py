"""Signs that the rows cannot settle: `g*f` is the same with both upside down."""

from collections.abc import Container, Iterator
from dataclasses import replace
from math import prod

import numpy as np

from srcore.expressions.forms import Form, Parts
from srcore.expressions.operators import is_hole
from srcore.expressions.tree import (
    UNBOUNDED,
    Call,
    Constant,
    GroupParameter,
    Parameter,
    Tree,
    call,
    evaluate,
    fold,
    is_plain_number,
    nodes,
)


def negated(tree: Tree) -> Tree | None:
    """None if that would take another node."""
    if isinstance(tree, GroupParameter):
        return replace(tree, value=-tree.value, values=tuple(-each for each in tree.values))
    if isinstance(tree, Constant):
        return replace(tree, value=-tree.value)
    if isinstance(tree, Call) and tree.operator.name == "neg":
        return tree.operands[0]
    if not (isinstance(tree, Call) and tree.operator.name in ("add", "sub", "mul", "div")):
        return None
    name, (first, last) = tree.operator.name, tree.operands
    if name == "sub":
        return call("sub", last, first)
    if name == "mul" and is_plain_number(first) and first.value == -1:
        return last
    one, other = map(negated, tree.operands)
    if name != "add":
        return call(name, one, last) if one else other and call(name, first, other)
    if one and other:
        return call("add", one, other)
    return call("sub", one, last) if one else other and call("sub", other, first)


def upright(form: Form, parts: Parts, x: np.ndarray) -> Parts:
    """With the steadier factors of a product positive, so that the liveliest has the product's shape."""
    if len(form.names) < 2:
        return parts
    parts, leanings = dict(parts), dict(_leanings(form, parts, x))
    names = sorted(leanings, key=lambda name: -abs(leanings[name]))
    for place, name in enumerate(names):
        for partner in reversed(names[place + 1 :]):
            if leanings[name] < 0 and _sign(form.tree, (name, partner)) == 1:
                one, other = negated(parts[name]), negated(parts[partner])
                if one and other:
                    parts |= {name: one, partner: other}
                    leanings |= {name: -leanings[name], partner: -leanings[partner]}
    return parts


def _leanings(form: Form, parts: Parts, x: np.ndarray) -> Iterator[tuple[str, float]]:
    """Each part's mean over its root mean square, which is 1 or -1 for a constant."""
    for node in nodes(form.tree):
        if (name := _name(node)) and not (isinstance(node, Parameter) and node.bounds != UNBOUNDED):
            values = evaluate(Form(node).filled(parts), x)
            with np.errstate(all="ignore"):
                yield name, round(float(np.nan_to_num(values.mean() / np.sqrt(np.mean(values**2)))), 9)


def _sign(tree: Tree, turned: Container[str]) -> int:
    """What negating some parts multiplies a form by, or 0 if it changes in another way."""

    def sign(node: Tree, operands: list[int]) -> int:
        name = node.operator.name if isinstance(node, Call) else ""
        if name in ("mul", "div", "neg", "inverse"):
            return prod(operands)
        if name in ("add", "sub"):
            return operands[0] * (operands[0] == operands[1])
        return all(each == 1 for each in operands) * (-1 if _name(node) in turned else 1)

    return fold(tree, sign)


def _name(node: Tree) -> str:
    if isinstance(node, Call) and is_hole(node.operator):
        return node.operator.name
    return node.name if isinstance(node, Parameter) else ""
