import csv
import dataclasses
import functools
import random
import re
import sqlite3

import numpy as np
import pytest
from scipy.special import expit

from srcore.errors import UserError
from srcore.exports.formats import FORMATS
from srcore.exports.sheet import Sheet
from srcore.expressions.operators import OPERATORS
from srcore.expressions.outputs import median
from srcore.expressions.parsing import parse
from srcore.expressions.tree import (
    Call,
    Constant,
    GroupParameter,
    Parameter,
    Variable,
    call,
    evaluate,
    nodes,
    total,
)
from srcore.problem.preparation import prepare
from srcore.tables.classes import Classes
from srcore.tables.encoding import Encoding, encode
from srcore.tables.features import Indicator, Number
from srcore.tables.reading import read_table
from srcore.tables.recipe import Derived, Recipe
from srcore.tables.table import Kind, Spelling
from tests.exports.running import RUNNERS

NUMBERS = {
    "a": [0.3, -0.7, 2.25, -3.5, 0.9, 1.1],
    "b": [-0.45, 0.22, 1.7, -1.3, 0.05, 4.0],
    "n": [3, -2, 7, 5, -4, 2],
}


@pytest.fixture(params=RUNNERS)
def run(request, tmp_path):
    def run_exports(subjects, columns):
        results = np.array(list(RUNNERS[request.param](subjects, columns, tmp_path)), dtype=float)
        return np.where(np.isfinite(results), results, np.nan)

    return run_exports


def random_tree(generator, depth):
    if depth == 0 or generator.random() < 0.15:
        if generator.random() < 0.7:
            return Variable(generator.randrange(len(NUMBERS)))
        return Parameter(
            generator.choice([2.0, -3.0, 5.0, generator.uniform(-2, 2), generator.gauss(0, 1e-5)])
        )
    operator = generator.choice([*OPERATORS, *OPERATORS[:4] * 4])
    return Call(operator, tuple(random_tree(generator, depth - 1) for _ in range(operator.arity)))


def is_steady(tree, x):
    """Languages differ in their last digit, and on what follows an infinity or 0**0."""

    def value(node, noise):
        if not isinstance(node, Call):
            return evaluate(node, x)
        operands = [value(operand, noise) for operand in node.operands]
        result = node.operator.value(np, operands[0], operands[-1])
        steady[np.isinf(result) | (result == 0) | (np.abs(result) > 1e9) | (np.abs(result) < 1e-100)] = False
        steady[np.isnan(operands).any(axis=0) & ~np.isnan(result)] = False
        return result * (1 + noise * generator.uniform(0.5, 1))

    steady, generator = np.ones(x.shape[1], bool), np.random.default_rng(0)
    with np.errstate(all="ignore"):
        exact, *nudged = (value(tree, noise) for noise in (0, 1e-14, -1e-14))
    return steady & np.isclose(nudged, exact, rtol=1e-11, atol=0, equal_nan=True).all(axis=0)


def test_random_trees_over_every_operator_predict_as_scored(run, subject_for):
    generator, x = random.Random(5), np.array(list(NUMBERS.values()), dtype=float)
    trees = [random_tree(generator, generator.randint(1, 4)) for _ in range(400)]
    trees = [tree for tree in trees if is_steady(tree, x).sum() >= 4]
    expected = np.array([evaluate(tree, x) for tree in trees])
    steady = np.array([is_steady(tree, x) for tree in trees])
    valued = [tree for tree, values in zip(trees, expected, strict=True) if np.isfinite(values).any()]
    assert {node.operator for tree in valued for node in nodes(tree) if isinstance(node, Call)} == set(
        OPERATORS
    )

    results = run([subject_for(tree, list(NUMBERS)) for tree in trees], NUMBERS)
    for tree, result, values, rows in zip(trees, results, expected, steady, strict=True):
        assert result[rows] == pytest.approx(values[rows], rel=1e-9, abs=0, nan_ok=True), tree


def test_the_usual_traps_of_translation(run, subject_for):
    formulas = [
        *("-a^2", "2 - a^2", "-(a^b)", "(-a)^3", "2^-n", "(2^a)^b", "2^a^2", "a - -b", "a/(b/n)"),
        *("1/n", "3/2*n", "n/2", "7/n", "n^n", "cbrt(n)", "cbrt(-8)*a", "log(n)", "abs(a)", "a - (b - n)"),
        *("3", "-0.1", "1/3", "1.7e23*a*b", "1e-30*a*b", "1e9 + 2*a", "exp(14*n)", "1/(1e-5*a)"),
        *("a + (1e12 - 1e12*n/n)", "min(log(a), 5)", "max(-9, sqrt(b))", "abs(sqrt(a))", "abs(asin(a))"),
        *("step(a)", "step(n - 3)", "1 - 2*step(a - b)", "step(n)/2", "-step(b)^2", "step(log(a))"),
        *("step(sqrt(b) - 1)*n", "step(step(a) - 0.5)", "min(3, sqrt(a))", "max(log(b), a)", "min(n, 3)/2"),
    ]  # fmt: skip
    subjects = [subject_for(formula, list(NUMBERS)) for formula in formulas]
    x = np.array(list(NUMBERS.values()), dtype=float)
    for formula, subject, result in zip(formulas, subjects, run(subjects, NUMBERS), strict=True):
        assert result == pytest.approx(evaluate(subject.tree, x), rel=1e-9, abs=0, nan_ok=True), formula


def test_long_sums_ensembles_and_probabilities_predict_as_scored(run, subject_for):
    names, x = list(NUMBERS), np.array(list(NUMBERS.values()), dtype=float)
    terms = [parse(f"{1 / k}*sin({k / 7}*{names[k % 3]})", names) for k in range(1, 351)]
    members = [parse(each, names) for each in ("a*b", "2.5", "n - 1", "sqrt(a + 1)", "-900*n")]
    values = np.array([evaluate(each, x) for each in members])
    expected = {
        total(terms): sum(evaluate(term, x) for term in terms),
        median(members): np.median(values, axis=0),
        median(members[:4]): np.median(values[:4], axis=0),
        median(members * 3): np.median(values, axis=0),
    }
    subjects = [subject_for(tree, names) for tree in expected]
    classified = members[0], members[4], median(members)
    subjects += [subject_for(tree, names, classes=Classes("no", 'it\'s "so"\n')) for tree in classified]
    chances = expit([values[0], values[4], np.median(values, axis=0)])
    assert np.isnan(values).any() and values[4].min() < -1000
    wanted = np.array([*expected.values(), *chances])
    assert run(subjects, NUMBERS) == pytest.approx(wanted, rel=1e-9, abs=1e-300, nan_ok=True)


def test_a_spreadsheet_formula_that_takes_several_cells_says_so(subject_for):
    excel, chain = FORMATS["excel"], functools.partial(functools.reduce, functools.partial(call, "add"))
    subject = subject_for(chain(call("mul", Parameter(1 / k), Variable(0)) for k in range(1, 601)), ["a"])
    cells = excel.write(subject).split("\t")
    assert len(cells) > 1 and max(map(len, cells)) <= 8192
    assert f"takes {len(cells)}" in excel.warning(subject) and "at B2" in excel.warning(subject)
    assert not excel.warning(subject_for("a", ["a"]))
    with pytest.raises(UserError, match="64 levels"):
        excel.write(subject_for("sin(" * 64 + "a" + ")" * 64, ["a"]))


def test_odd_names_each_keep_their_values(run, subject_for, odd_names):
    columns = {name: [position + 1.5, position + 2.25] for position, name in enumerate(odd_names)}
    terms = [call("mul", Parameter(position + 1.0), Variable(position)) for position in range(len(odd_names))]
    # Each function that a column is named after is also called.
    terms.append(call("min", call("exp", call("sin", Variable(0))), call("sqrt", Variable(1))))
    tree = functools.reduce(lambda left, right: call("add", left, right), terms)
    (result,) = run([subject_for(tree, odd_names, target="*/\n\"'\\")], columns)
    assert result == pytest.approx(evaluate(tree, np.array(list(columns.values()))), rel=1e-12)


def test_inputs_are_made_from_the_raw_columns(run, subject_for, raw_columns, tmp_path):
    def table_of(columns, known=None):
        with (tmp_path / "raw.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return read_table(tmp_path / "raw.csv", known=known)

    derived = (Derived("wait", "end - start"), Derived("load", "cbrt(wait)/mass + `site = north` - gear"))
    inputs = ("site", "gear", "open", "start", "end", "mass", "load")
    recipe = Recipe(inputs=inputs, categories=("gear", "site", "end"), derived=derived)
    dataset, encoding = prepare(table_of(raw_columns), recipe, seed=0)
    assert {type(each).__name__ for each in encoding.features} == {
        "Number",
        "Indicator",
        "Elapsed",
        "Formula",
    }

    raw_columns["site"][3], raw_columns["gear"][4] = "never seen", 9
    x, _ = encode(table_of(raw_columns, encoding.spellings), encoding, range(len(dataset.inputs)))
    trees = [call("sub", Parameter(3.0), call("square", Variable(position))) for position in range(len(x))]
    subjects = [subject_for(tree, dataset.inputs, encoding, raw_columns) for tree in trees]
    assert np.isnan(x).any()
    for name, tree, result in zip(dataset.inputs, trees, run(subjects, raw_columns), strict=True):
        assert result == pytest.approx(evaluate(tree, x), rel=1e-9, nan_ok=True), name


@pytest.mark.parametrize("language", ["python", "c", "r", "matlab", "sql", "excel"])
def test_each_column_is_named_beside_its_identifier(language, subject_for):
    code = FORMATS[language].write(subject_for("`Post Hour`*`温度`", ["other", "Post Hour", "温度"]))
    pairs = {"sql": ('t."Post Hour": column ', 't."温度": column '), "excel": ("B2 is ", "C2 is ")}
    first, second = pairs.get(
        language, ("Post_Hour: column ", f"{'温度' if language == 'python' else 'x'}: column ")
    )
    assert f"{first}'Post Hour'" in code and f"{second}'温度'" in code and "other" not in code


def test_python_takes_plain_names_as_they_are(subject_for):
    names = ["N", "E", "I", "S", "pi", "gamma", "sin", "exec", "Größe", "lambda"]
    exec(FORMATS["python"].write(subject_for("sin(sin) + " + "*".join(names), names)), scope := {})
    assert scope["predict"](**dict.fromkeys(names[:-1], 2), lambda_=3) == np.sin(2) + 2**9 * 3


def test_a_spreadsheet_formula_is_one_cell_and_takes_no_blank_for_zero(subject_for, odd_names):
    for name in odd_names:
        formula = FORMATS["excel"].write(subject_for(call("neg", call("square", Variable(0))), [name]))
        assert formula.startswith("=IF(ISNUMBER(A2),-POWER(A2,2),NA())+N(") and formula[:-1].isprintable()
        assert max(map(len, formula.split('"'))) <= 255
    far = dataclasses.replace(subject_for("a", ["a"]), sheet=Sheet({"a": 702}))
    assert "AAA2 is 'a'" in FORMATS["excel"].write(far)


def test_sql_never_takes_one_column_for_another(subject_for):
    query, database = FORMATS["sql"].write(subject_for("T/t", ["T", "t"])), sqlite3.connect(":memory:")
    database.execute("CREATE TABLE data AS SELECT 1 AS T")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        database.execute(query)
    database.execute("ALTER TABLE data ADD t_2 DEFAULT 4")
    assert database.execute(query).fetchone()[-1] == 0.25 and "t.\"t_2\": column 't'" in query
    database.close()


def test_sql_takes_no_blank_of_an_imported_file_for_zero(subject_for):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE data (a TEXT)")
    database.executemany("INSERT INTO data VALUES (?)", [["1.50"], ["0"], ["2e3"], [""], ["n/a"], [None]])
    rows = database.execute(FORMATS["sql"].write(subject_for("a + 1", ["a"]))).fetchall()
    assert [row[-1] for row in rows] == [2.5, 1, 2001, None, None, None]
    database.close()


@pytest.mark.parametrize("language", ["excel", "sql"])
def test_a_formula_too_long_for_its_language_is_refused(language, subject_for):
    with pytest.raises(UserError, match="characters, which is its limit"):
        FORMATS[language].write(subject_for("cbrt(" * 60 + "a" + ")" * 60, ["a"]))


def test_sql_computes_with_floats_where_a_database_would_round_decimals(subject_for):
    kinds = {"a": Spelling(Kind.NUMBER), "on": Spelling(Kind.BOOLEAN), "site": Spelling(Kind.CATEGORY)}
    encoding = Encoding((Number("a"), Number("on"), Indicator("site", "x", ("x", "y"))), kinds)
    terms = [Call(each, (Constant(2.0), Constant(0.5))[: each.arity]) for each in OPERATORS]
    terms += [call("pow", Variable(position), Variable(0)) for position in range(3)]
    query = FORMATS["sql"].write(subject_for(total(terms), list(kinds), encoding))
    code = re.sub(r"--.*|'[^']*'", "", query)
    assert "POWER(2e0, 0.5e0)" in code
    assert not re.search(r"\d\.\d+(?![\de])", code) and not re.search(r"(THEN |POWER\()\d+(?![\d.e])", code)


def test_a_placeholder_that_counted_as_missing_gives_no_value(run, subject_for, tmp_path):
    columns = {"a": [1.5, -999.0, 2.5, 4.0, 2.0, 3.5, 1.0, 3.0], "y": [3.0, 1, 4, 1, 5, 9, 2, 6]}
    rows = "".join(f"{a},{y}\n" for a, y in zip(*columns.values(), strict=True))
    (tmp_path / "raw.csv").write_text(f"a,y\n{rows}")
    dataset, encoding = prepare(read_table(tmp_path / "raw.csv"), Recipe(), seed=0)
    (result,) = run([subject_for("2*a", dataset.inputs, encoding, columns)], columns)
    assert result == pytest.approx([3, np.nan, 5, 8, 4, 7, 2, 6], nan_ok=True)


@pytest.mark.parametrize("column", ["site", "gear", "open"])
def test_each_groups_values_are_looked_up_and_an_unknown_group_has_none(
    run, subject_for, raw_columns, tmp_path, column
):
    def table_of(columns):
        with (tmp_path / "raw.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return read_table(tmp_path / "raw.csv")

    columns = {name: 2 * raw_columns[name] for name in (column, "mass", "y")}
    dataset, encoding = prepare(table_of(columns), Recipe(per=column), seed=0)
    a, b = (GroupParameter(0.0, name, column=1) for name in ("a", "end"))
    numbers = np.arange(len(dataset.groups))
    tree = call("sub", call("mul", a.with_values(numbers / 3 - 1), Variable(0)), b.with_values(numbers - 0.5))
    columns[column][3] = {"site": "never seen", "gear": 9, "open": True}[column]
    x, _ = encode(table_of(columns), encoding, range(2))
    (result,) = run([subject_for(tree, dataset.inputs, encoding, columns)], columns)
    assert result == pytest.approx(evaluate(tree, x), rel=1e-9, nan_ok=True)
