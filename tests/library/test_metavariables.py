import numpy as np
import pytest

from srcore.expressions.parsing import parse
from srcore.expressions.printing import text
from srcore.expressions.skeletons import skeleton, tree_of
from srcore.expressions.tree import Call, fold
from srcore.library.metavariables import Census, modules
from srcore.library.pooling import pool
from tests.made_up import random_formula
from tests.pooled import stored

NAMES = "abcd"


def held(formula):
    return {text(tree_of(module), NAMES) for module in modules(skeleton(parse(formula, NAMES)))}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2*a*c/b", {"a/b", "c/b", "a*c", "a*c/b"}),
        ("3/(b*0.5*a) + 1", {"a*b"}),
        ("3/b", {"1/b"}),
        ("3/exp(b)", {"exp(b)"}),
        ("c - 2*b + 3*a + 1", {"a - b", "a + c", "b - c", "a + c - b"}),
        ("5*log(2*c + 1)*a", {"log(c)", "a*log(c)"}),
        ("exp(-0.3*a)", {"exp(-a)"}),
        ("sin(2*b*a)", {"a*b", "sin(a*b)"}),
        ("(a/b)**2", {"a**2", "b**2", "a/b", "a**2/b**2"}),
        ("exp(0.8*log(a))/b**0.7", {"a/b"}),
        ("a/(a + 3)*c", set()),
        ("2*a + 1", set()),
    ],
)
def test_parts_are_found_without_constants_inside_longer_products_and_sums(formula, expected):
    assert held(formula) == expected


def test_the_order_of_operands_does_not_matter_and_every_part_holds_itself():
    def mirrored(node, operands):
        if not isinstance(node, Call):
            return node
        return Call(node.operator, tuple(operands[:: -1 if node.operator.name == "mul" else 1]))

    random = np.random.default_rng(0)
    for _ in range(500):
        tree = random_formula(random, 4)
        found = modules(skeleton(tree))
        assert found == modules(skeleton(fold(tree, mirrored)))
        assert all(skeleton(tree_of(module)) == module for module in found)


def test_a_ratio_counts_either_way_round_and_a_part_without_values_is_left_out(table):
    formulas = ("2*a/b + c", "c*a/b", "5 - b/a", "log(d + 50)")
    library = pool([stored(table, [formula]).id for formula in formulas])
    census = Census(library, library.models)
    found = {text(each.tree, NAMES): (each.share, each.runs) for each in census.commonest()}
    assert next(iter(found.items())) == ("a/b", (0.75, 3))
    assert not {"b/a", "log(d)"} & set(found)
    assert census.of(parse("c*a", NAMES)).share == 0.25
    assert census.of(parse("log(a*b*c)", NAMES)) is None
