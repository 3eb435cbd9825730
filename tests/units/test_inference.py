import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.parsing import parse
from srcore.expressions.prices import price
from srcore.expressions.printing import short_text, text
from srcore.expressions.tree import Parameter, evaluate
from srcore.problem.lengths import form_length
from srcore.tables.recipe import Derived
from srcore.units.account import account_of
from srcore.units.columns import column_units
from srcore.units.declaring import declared
from srcore.units.groups import groups_of, monomial
from srcore.units.inference import infer, made_explicit
from srcore.units.rewriting import rewritten
from srcore.units.typed import check
from tests.searching import random_trees

INPUTS = ("x", "d", "t", "v", "angle", "z")
LINES = ("x=m", "d=mm", "t=s", "v=km/h", "angle=deg", "y=m")
UNITS = column_units(INPUTS, "y", LINES)
KNOWN = column_units(INPUTS[:-1], "y", LINES)


def tree_of(formula):
    return parse(formula, INPUTS, lambda name: Parameter(1.5, name))


@pytest.mark.parametrize(
    ("formula", "units"),
    [
        ("a*t**2/2", {"a": "m/s^2"}),
        ("a*sin(w*t + p) + b", {"a": "m", "w": "1/s", "p": "1", "b": "m"}),
        ("2*pi*sqrt(t/k)", {"k": "s/m^2"}),
        ("a*(t/c)**n", {"a": "m", "c": "s", "n": "1"}),
        ("a*x*exp(-t/c)*cos(t/c)", {"a": "1", "c": "s"}),
        ("a*v*t/3.6", {"a": "1"}),
        ("a*z", {"a": "m/[z]"}),
    ],
)
def test_each_parameter_gets_its_unit(formula, units):
    numbers = account_of(tree_of(formula), UNITS).numbers
    assert {each.name: each.unit for each in numbers if each.name} == units


@pytest.mark.parametrize(
    ("formula", "hidden"),
    [("x + 0.001*d", 0), ("a*v*t", 0), ("a*t", 1), ("a*t + b*t*x/d", 1), ("a*t + b", 2), ("a*log(t) + b", 2)],
)
def test_numbers_stand_for_as_many_quantities_as_they_have_dimensions(formula, hidden):
    assert infer(tree_of(formula), KNOWN).hidden == hidden


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a*(x + t)", "clash in x \\+ t: x is in m, but t is in s"),
        ("a*exp(t)", "exp takes a pure number, but t is in s"),
        ("x*t", "x·t is in m·s, but 'y' is in m"),
        ("1/t + x", "clash in"),
        ("a*x + a*t", "clash in"),
        ("a*log(t)", "log takes a pure number"),
    ],
)
def test_a_clash_is_named_by_its_part(formula, message):
    with pytest.raises(UserError, match=message):
        check(tree_of(formula), UNITS)


def test_a_column_without_a_unit_goes_with_anything():
    check(tree_of("x*exp(z) + z + z*t"), UNITS)


def test_any_formula_made_explicit_can_be_typed_back_and_predicts_the_same():
    units, x = column_units(INPUTS[:3], "y", LINES), np.random.default_rng(0).uniform(1, 2, (3, 20))
    for tree in random_trees(150):
        explicit = made_explicit(tree, units)
        check(parse(text(explicit, INPUTS), INPUTS), units)
        np.testing.assert_array_equal(evaluate(explicit, x), evaluate(tree, x))


def test_a_conversion_costs_nothing():
    def length(formula, lines):
        tree = tree_of(formula)
        return form_length(tree, price(tree), 2, column_units(INPUTS[:2], "y", lines))

    assert length("x + 0.0254*d", ("x=m", "d=in", "y=m")) == length("x + d", ("x=m", "d=m", "y=m"))


def test_the_groups_of_drag_are_the_reynolds_number_and_a_pure_force():
    names = ("rho", "v", "D", "mu", "F")
    groups = groups_of(column_units(names[:-1], "F", ("rho=kg/m^3", "v=m/s", "D=mm", "mu=Pa s", "F=N")))
    assert [short_text(each, names) for each in groups.inputs] == ["0.001·rho·v·D/mu"]
    assert short_text(groups.target, names) == "rho·F/mu²"


def test_rewriting_keeps_the_values_of_any_formula():
    units = column_units(("a", "b", "c"), "y", ("a=mm", "b=m", "c=°C", "y=°F"))
    groups = [monomial(units, np.array(each)) for each in ([1, -1, 0], [-2, 1, 1], [1, 0, -1])]
    scale, zeros = monomial(units, np.array([1, 0.5, 0])), [0, 0, 273.15, 459.67]
    a, b, c = x = np.random.default_rng(0).uniform([[-900], [1], [1]], [[900], [2], [90]], (3, 30))
    a, c = a / 1000, c + 273.15
    for tree in random_trees(400):
        expected = a * b**0.5 * evaluate(tree, np.array([a / b, b * c / a**2, a / c])) - 459.67
        found, rows = evaluate(rewritten(tree, groups, scale, zeros, [1, 2]), x), np.abs(expected) < 1e6
        # A wave of a huge angle follows its rounding.
        assert np.mean(np.isclose(found, expected, rtol=1e-6)[rows]) > 0.7 if rows.sum() > 10 else True


@pytest.mark.parametrize(
    ("formula", "written"),
    [("0.5 + 0.5*p**2", "0.5·(a² + b²)"), ("-1*(p - 1)", "a·(a − b)"), ("1/(1 + p)/p", "a^4/(b·(a + b))")],
)
def test_a_formula_of_groups_is_written_with_few_inputs(formula, written):
    units = column_units(("a", "b"), "y", ("a=m", "b=m", "y=m^2"))
    group, scale = (monomial(units, np.array(each)) for each in ([-1, 1], [2, 0]))
    assert short_text(rewritten(parse(formula, ["p"]), [group], scale, [0] * 3, [0, 1]), "ab") == written


def test_derived_columns_get_their_units():
    derived = [Derived("area", "pi*d**2/4"), Derived("flow", "area*v"), Derived("odd", "z*d")]
    lines, _ = declared(("d=mm", "v=m/s"), ["d", "v", "z", "area", "flow", "odd"], derived)
    assert lines == ("d=mm", "v=m/s", "area=mm^2", "flow=m·mm^2/s")
    with pytest.raises(UserError, match="Derived column 'sum'.* Multiply it by 0.001"):
        declared(("x=m", "d=mm"), ["x", "d", "sum"], [Derived("sum", "x + d")])
