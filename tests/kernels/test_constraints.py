"""The check's own cases are in `tests/diagnostics/test_poles.py`. These hold it against plain twins."""

import numpy as np

from srcore.expressions.operators import OPERATORS, Family
from srcore.expressions.tree import Call, call, evaluate, height, nodes, total
from srcore.kernels.constraints import Constraint, demands, violation
from srcore.problem.domain import Domain, surroundings
from tests.made_up import dataset, formula
from tests.searching import random_trees

POINTS = np.random.default_rng(0).uniform(-2, 3, (3, 40))


def depth(tree, families):
    if not isinstance(tree, Call):
        return 0
    return (tree.operator.family in families) + max(depth(each, families) for each in tree.operands)


def test_demands_match_a_plain_walk():
    families = set(Family) - {Family.ALGEBRAIC}
    for tree in random_trees(300, height=6):
        found = demands(tree)
        nesting = max(depth(tree, families) - 1, *(depth(tree, {family}) for family in families))
        names = {node.operator.name for node in nodes(tree) if isinstance(node, Call)}
        assert (found.height, found.nesting) == (height(tree), nesting)
        assert found.operators | ({"pow"} if found.has_fixed_power else set()) == names


def test_a_formula_is_undefined_on_the_points_just_if_numpy_finds_it_so():
    operators = [each for each in OPERATORS if each.name in ("add", "mul", "sqrt", "log", "asin", "abs")]
    outcomes = set()
    for tree in random_trees(300, operators=operators):
        found = violation(tree, Domain(POINTS), Constraint.DEFINED)
        outcomes.add(found is None)
        assert (found is None) == np.isfinite(evaluate(tree, POINTS)).all()
        if found:
            place = np.array([[found.place.get(column, 0.0)] for column in range(3)])
            assert np.isnan(evaluate(found.part, place)[0])
    assert outcomes == {True, False}


def test_a_formula_is_wild_just_if_numpy_finds_it_beyond_the_limits():
    outcomes = set()
    for tree in random_trees(300):
        values = evaluate(tree, POINTS)
        if np.isfinite(values).all():
            found = violation(tree, Domain(POINTS, limits=(-3, 8)), Constraint.TAME)
            outcomes.add(found is None)
            assert (found is None) == ((values >= -3) & (values <= 8)).all()
    assert outcomes == {True, False}


def test_the_surroundings_pass_each_range_but_keep_signs_and_switches():
    random = np.random.default_rng(0)
    columns = {
        "a": random.uniform(1, 9, 50),
        "b": random.uniform(-4, 4, 50),
        "on": random.integers(2, size=50),
    }
    table = dataset(columns["a"], **columns)
    around = surroundings(table)
    lows, highs = around.ranges
    assert 0 < lows[0] < 0.7 and highs[0] > 10 and lows[1] < -5 and highs[1] > 5
    assert set(around.points[2]) == {0, 1}


def test_a_reported_pole_is_a_zero_of_its_divisor():
    poles = 0
    for tree in random_trees(600):
        if found := violation(tree, Domain(POINTS), Constraint.NO_POLE):
            place = np.array([[found.place.get(column, 0.0)] for column in range(3)])
            assert not abs(evaluate(found.part, place)[0]) > 1e-5, tree
            poles += 1
    assert poles > 50


def test_a_formula_may_be_far_larger_than_a_guess():
    table = dataset(POINTS[0], a=POINTS[0], b=POINTS[1])
    safe = total([formula(f"b/(a + {shift})", table) for shift in range(3, 900)])
    assert violation(safe, Domain(table.x), ~Constraint(0)) is None
    found = violation(call("add", safe, formula("1/(a - 1)", table)), Domain(table.x), ~Constraint(0))
    assert abs(found.place[0] - 1) < 1e-9
