import numpy as np
import pytest

from srcore.diagnostics.factors import factors_of
from srcore.diagnostics.poles import Gravity, findings
from srcore.expressions.tree import evaluate
from srcore.kernels.constraints import bounds
from srcore.tables.features import Indicator, Number
from tests.made_up import dataset, formula, has_pole, random_formula


def table(rows):
    """`z + w` stays below 1, so that a corner of their ranges is empty."""
    random = np.random.default_rng(0)
    x, z = random.uniform(-2, 3, rows), random.uniform(0, 1, rows)
    w, flag = (1 - z) * random.uniform(0, 1, rows), random.random(rows) < 0.5
    return dataset(x, x=x, z=z, w=w, flag=flag, big=1e9 + z)


TABLES = table(12), table(20_000)
POLES = (
    "1/x; z/(x-0.3)^2; log(abs(x-1)); tan(x); exp(1/x); 1/(z-w); x + 1e-6/(x-1); 1/(x+flag); 1/sqrt(abs(x)); "
    "1/(x*x-0.001); 1/(big-1000000000.5); x/sin(2*x); 1/(1+1/x); abs(x)^-0.3; "
    "1/(1 + z - 1e-5/sin(x + w))"
)
HARMLESS = (
    "sin(x)/x; (1-cos(x))/x^2; (exp(x)-1-x)/x^2; x^3/(x-sin(x)); (x^2-1)/(x-1); tanh(1/x); sin(1/x); "
    "x*log(abs(x)); abs(x)/x; 1/(1/x); 1/(1+1/x^2); 1/(1+exp(1/x)); "
    "1/(1.5-z-w); 1/(flag-0.5); 1/(z+5*flag-2); 1/(x*x-x+1)"
)


@pytest.mark.parametrize("text", POLES.split("; "))
def test_a_blow_up_between_rows_is_found(text):
    assert all(has_pole(formula(text, data), data) for data in TABLES)


@pytest.mark.parametrize("text", HARMLESS.split("; "))
def test_what_cancels_or_lies_where_no_rows_are_is_no_pole_among_the_data(text):
    assert not any(has_pole(formula(text, data), data) for data in TABLES)


def test_one_far_row_is_enough_in_a_large_table_unless_it_is_held_out():
    x = np.append(np.linspace(0, 1, 50_000), 3)
    for held_out in (False, True):
        data = dataset(x, held_out=(x > 2) & held_out, x=x)
        assert has_pole(formula("1/(x-2)", data), data) != held_out


def found_in(text, data=TABLES[1]):
    return findings(formula(text, data), data, factors_of(data))


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("x + z", []),
        ("1/(x*x - x + 1)", []),
        ("1/(flag - 0.5)", []),
        ("sqrt(x*x) + log(2 + sin(x)) + x^2", []),
        ("1/(x - 1)", [Gravity.POLE_AMONG_DATA]),
        ("tan(x)", [Gravity.POLE_AMONG_DATA]),
        ("1/(1.5 - z - w)", [Gravity.POLE]),
        ("exp(sqrt(1.2 - z - w))", [Gravity.UNDEFINED]),
        ("exp(800*z)", [Gravity.UNDEFINED]),
        ("sin(x)/x", [Gravity.NOT_RULED_OUT]),
        ("sqrt(sin(x)/x - 0.5)", [Gravity.UNDEFINED, Gravity.NOT_RULED_OUT]),
        ("asin(2*sqrt(z - 0.1))", [Gravity.UNDEFINED, Gravity.UNDEFINED]),
        ("1/(x - 1) + asin(z + w)", [Gravity.POLE_AMONG_DATA, Gravity.UNDEFINED]),
    ],
)
def test_proven_trouble_is_told_from_doubt_and_from_none(text, verdicts):
    assert [finding.gravity for finding in found_in(text)] == verdicts


def test_findings_say_where():
    assert found_in("z*tan(x)")[0].part == formula("cos(x)", TABLES[1])
    [(factor, low, high)] = found_in("z/(x - 1.25)")[0].place
    assert (factor.name, low, high) == ("x", pytest.approx(1.25), pytest.approx(1.25))
    assert sum(low for _, low, _ in found_in("1/(1.5 - z - w)")[0].place) == pytest.approx(1.5)
    assert sum(low for _, low, _ in found_in("sqrt(1.2 - z - w)")[0].place) > 1.2
    [(_, low, high)] = found_in("sin(x - 1)/(x - 1)")[0].place
    assert 1 - 1e-6 < low <= 1 <= high < 1 + 1e-6


def test_two_levels_of_one_category_never_hold_at_once():
    level = np.arange(30) % 3
    data = dataset(level * 1.0, a=level == 0, b=level == 1, x=np.linspace(0, 1, 30))
    features = [*(Indicator("kind", label, ("a", "b", "c")) for label in "ab"), Number("x")]
    tree = formula("sqrt(1 + x - a - b)", data)
    assert findings(tree, data, factors_of(data))[0].gravity == Gravity.UNDEFINED
    assert findings(tree, data, factors_of(data, features)) == []


def test_bounds_enclose_every_value_of_random_formulas():
    random, enclosed = np.random.default_rng(1), 0
    for _ in range(1500):
        tree, (low, high) = random_formula(random, 3), np.sort(random.uniform(-5, 5, (2, 2, 1)), axis=0)
        [least], [greatest] = bounds(tree, low, high)
        if not np.isnan(least):
            values = evaluate(tree, random.uniform(low, high, (2, 200)))
            slack = 1e-12 * max(abs(least), abs(greatest))
            assert ((least - slack <= values) & (values <= greatest + slack)).all(), tree
            enclosed += 1
    assert enclosed > 500


def test_a_formula_without_findings_has_a_value_everywhere_and_a_proven_gap_is_real():
    random, x = np.random.default_rng(2), np.linspace(0.1, 2.3, 60)
    data, grid = dataset(x, x=x, z=x - 1), np.array(np.meshgrid(x, x - 1)).reshape(2, -1)
    verdicts = set()
    for _ in range(150):
        tree = random_formula(random, 4)
        found = findings(tree, data, factors_of(data))
        assert found or not np.isnan(evaluate(tree, grid)).any(), tree
        for finding in found:
            verdicts.add(finding.gravity)
            if finding.gravity == Gravity.UNDEFINED:
                point = np.zeros((2, 1))
                for factor, value, _ in finding.place:
                    factor.write(point, value)
                assert np.isnan(evaluate(finding.part, point)[0])
    assert len(verdicts) >= 3
