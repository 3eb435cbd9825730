import numpy as np
import pytest

from srcore.errors import UserError
from srcore.exports.formats import FORMATS
from srcore.expressions.parsing import FormulaError, is_plain_name, is_reserved
from srcore.expressions.printing import short_text
from srcore.expressions.tree import columns_used, evaluate
from srcore.problem.symbols import symbols_for
from srcore.runs.creation import create_again
from srcore.store.packing import pack, unpack
from srcore.tables.recipe import Derived, Recipe
from srcore.workbench.editing import typed
from srcore.workbench.exporting import subject_of

CEMENT, AGE, TARGET = "Cement (kg/m^3)", "Age (day)", "Mean crushing strength (MPa)"


@pytest.fixture
def file(tmp_path):
    a, b, c, noise = np.random.default_rng(0).uniform(1, 3, (4, 60))
    rows = np.column_stack([a, b, c, 2 * a * np.sqrt(b) + noise / 10])
    header = f"{CEMENT},{AGE},N·m,{TARGET}"
    np.savetxt(path := tmp_path / "mix.csv", rows, delimiter=",", header=header, comments="", encoding="utf8")
    return path


@pytest.fixture
def run(new_run, file):
    return new_run(file)


def test_long_headers_get_initials_and_short_ones_stay():
    symbols = symbols_for([CEMENT, "Fly Ash", "Fine Aggregate", AGE, "pH", "Type = Photo"], TARGET)
    assert symbols.names == ("C", "FAs", "FAg", "t", "pH", "Type_Photo")
    assert (symbols.target.name, symbols.target.title) == ("strength", TARGET)
    assert symbols.in_words(f"It rises with {CEMENT}, where `{AGE}` is zero.") == (
        "It rises with Cement, where t is zero."
    )
    assert symbols_for(["level_lag1", "Valve opening_lag2 (%)"], "y").names == ("level_lag1", "VO_lag2")
    assert symbols_for(["model_year", "displacement"], "mpg").names == ("model_year", "displacement")


def test_default_symbols_never_clash():
    inputs = [
        "Cement (kg)",
        "C",
        "min (s)",
        "pi (1)",
        "Mass (before)",
        "Mass (after)",
        "%",
        "#",
        "2019",
        "温度 (K)",
    ]
    symbols = symbols_for(inputs, "log(price)", {"C": "Ce"}, others=["Cem", "y"])
    names = [each.name for each in symbols.all]
    assert len({*names, "C", "Cem", "y"}) == len(names) + 3
    assert all(is_plain_name(name) and not is_reserved(name) for name in names)
    assert symbols.inputs[4].label != symbols.inputs[5].label and symbols.target.name != "price"


@pytest.mark.parametrize(
    ("symbol", "cause"),
    [
        (["Sand=c"], "no column 'Sand'"),
        ([f"{AGE}=exp"], "function or a constant"),
        ([f"{AGE}=two words"], "one word"),
        ([f"{AGE}=q", f"{CEMENT}=q"], "already stands for"),
        ([f"{AGE}=q", f"{AGE}=r"], "two symbols"),
        ([AGE], "COLUMN=NAME"),
    ],
)
def test_a_bad_symbol_is_refused(new_run, file, symbol, cause):
    with pytest.raises(UserError, match=cause):
        new_run(file, symbol=symbol)


def test_symbols_and_the_chosen_model_stay_with_the_run(new_run, file, tmp_path):
    run = new_run(file, symbol=["Age=C"], seed_formulas=["k*C"])
    assert run.symbols().names[:2] == ("Ce", "C") and run.about.settings.seed_formulas == (f"k*`{AGE}`",)
    run.set_symbols({AGE: "", CEMENT: "ρ"})
    with pytest.raises(UserError, match="already stands for"):
        run.set_symbols({AGE: "ρ"})
    run.choose(typed(run, "k*ρ").id)
    pack(run, tmp_path / "packed")
    copy = unpack(tmp_path / "packed")
    assert copy.symbols().names[:2] == create_again(run).symbols().names[:2] == ("ρ", "t")
    assert copy.chosen() == "u1"


def test_a_units_row_reaches_the_legend(new_run, tmp_path):
    (file := tmp_path / "units.csv").write_text(
        "v,d\nm/s,m\n" + "".join(f"{n / 2},{n * n}\n" for n in range(9))
    )
    run = new_run(file)
    assert run.symbols().legend_text(typed(run, "k*v").tree) == "d (m); v (m/s)"


def test_symbols_mix_with_long_names_and_a_fault_is_shown_as_typed(run):
    assert columns_used(typed(run, f"C*`{AGE}`").tree) == [0, 1]
    with pytest.raises(FormulaError, match="C\\*t ▸t"):
        typed(run, "C*t t")


@pytest.mark.parametrize("classes", [False, True])
def test_all_that_is_printed_pastes_back(new_run, file, classes):
    derived = (Derived("a ratio", f"`{CEMENT}`/`{AGE}`"), Derived("high", f"step(`{TARGET}` - 5)"))
    recipe = Recipe("high" if classes else TARGET, (CEMENT, AGE, "N·m", "a ratio"), derived=derived)
    run = new_run(file, recipe)
    model = typed(run, "y = −1.5·C²·√t + 2·N·m·t⁻¹ − AR^0.5·10⁻²")
    cement, age, torque, ratio = x = run.dataset.x
    wanted = -1.5 * cement**2 * age**0.5 + 2 * torque / age - ratio**0.5 / 100
    for text in (
        FORMATS["text"].write(subject_of(run, model)),
        f"{run.left_side()} = {short_text(model.tree, run.symbols().names)}",
        f"{run.about.left_side} = {short_text(model.tree, run.about.inputs)}",
    ):
        assert evaluate(typed(run, text).tree, x) == pytest.approx(wanted)


def test_latex_for_a_paper_has_the_legend_and_the_standard_errors(run):
    paper = FORMATS["paper"].write(subject_of(run, typed(run, "k*C*sqrt(t)")))
    train = ~run.dataset.held_out
    term, y = (run.dataset.x[0] * np.sqrt(run.dataset.x[1]))[train], run.dataset.y[train]
    slope = term @ y / (term @ term)
    stderr = np.sqrt(np.sum((y - slope * term) ** 2) / (len(y) - 1) / (term @ term))
    row = next(line for line in paper.splitlines() if line.strip().startswith("$k$"))
    value, error = (float(cell.strip(" $\\")) for cell in row.split("&")[1:])
    assert value == pytest.approx(slope, abs=stderr / 10) and error == pytest.approx(stderr, rel=0.3)
    assert rf"&= {slope:.4g} \cdot C" in paper and "$C$ is Cement (kg/m$^{3}$)" in paper
