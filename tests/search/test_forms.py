import re

import numpy as np
import pytest

from srcore.diagnostics.holes import holes_of
from srcore.errors import UserError
from srcore.expressions.tree import Call, Parameter, columns_used, evaluate, nodes
from srcore.fitting.forms import check_form, form_for
from srcore.problem.complexity import complexity
from srcore.problem.scoring import Scorer
from srcore.problem.settings import Settings
from tests.searching import dataset_of, rounds_of


def models_of(dataset, guesses=3000, **settings):
    """All that reached the front, the best last. Each has the form, and the scores that it streamed."""
    rounds, settings = rounds_of(dataset, guesses, **settings), Settings(**settings)
    form, scorer = form_for(dataset, settings), Scorer(dataset, settings)
    for each in rounds:
        streamed = {tuple(guess) for batch in each.batches for guess in batch.guesses[["complexity", "size"]]}
        for model in each.models:
            assert form is None or form.filled(form.parts_of(model.tree)) == model.tree
            assert model.train_error == pytest.approx(scorer.scores(model.tree).train_error, abs=1e-9)
            assert (complexity(model.tree, dataset.inputs, settings), model.size) in streamed
    return sorted((model for each in rounds for model in each.models), key=lambda model: -model.train_error)


def named(model):
    return {node.name: node.value for node in nodes(model.tree) if isinstance(node, Parameter) and node.name}


def test_a_hole_is_filled_from_its_own_arguments_and_the_parameters_are_fitted():
    dataset, form = dataset_of(lambda a, b, c: a * 3.1 * np.exp(-0.7 * b) + 0.4), "a*f(b) + k"
    models = models_of(dataset, form=form)
    assert all(2 not in columns_used(model.tree) for model in models)
    assert models[-1].train_error == 0 and named(models[-1]) == {"k": pytest.approx(0.4)}
    (hole,) = holes_of(models[-1].tree, dataset, Settings(form=form))
    x, y = hole.curve()
    assert (hole.name, hole.arguments) == ("f", ("b",)) and y == pytest.approx(3.1 * np.exp(-0.7 * x))


@pytest.mark.parametrize(
    ("law", "form"),
    [
        (lambda a, b, c: c * (np.exp(0.8 * a) - np.exp(0.8 * b)), "c*(f(a) - f(b))"),
        (lambda a, b, c: 2.2 * a**2 / (b + 0.3), "f(a)*g(b)"),
        (lambda a, b, c: np.tanh(0.3 * (a / b) ** 2) * c, "tanh(f(a/b))*c"),
        (lambda a, b, c: 1.5 * np.sqrt(b - 0.6) * a, "f(b - start)*a"),
    ],
)
def test_holes_may_be_several_twice_used_inside_functions_or_given_parameters(law, form):
    assert models_of(dataset_of(law), guesses=12_000, form=form)[-1].train_error < 1e-9


def test_a_parameter_keeps_within_its_limits():
    dataset = dataset_of(lambda a, b, c: np.exp(-2 * a) * b, noise=0.001)
    rates = [named(each)["k"] for each in models_of(dataset, form="exp(-k*a)*f(b)", limit=("k=0.5..1.5",))]
    assert min(rates) >= 0.5 and max(rates) == rates[-1] == 1.5


def test_a_form_holds_on_the_logarithm():
    dataset = dataset_of(lambda a, b, c: 2.5 * a * b**3)
    assert models_of(dataset, form="a*f(b)", log_target=True)[-1].train_error < 1e-9


def test_a_first_guess_gives_the_parts():
    dataset = dataset_of(lambda a, b, c: np.sin(23 * a) * b)
    seed = {"form": "sin(w*a)*f(b)", "seed_formulas": ("w = 22.9; f = b",)}
    assert models_of(dataset, guesses=250, **seed)[-1].train_error < 1e-9


@pytest.mark.parametrize("form", [None])
def test_required_inputs_appear_and_waves_keep_to_theirs(form):
    dataset = dataset_of(lambda a, b, c: np.sin(4 * a) + np.cos(5 * b), noise=0.01)
    models = models_of(dataset, 6000, form=form, require=("c",), only_in=("sin,cos=a",))
    waves = [
        node
        for model in models
        for node in nodes(model.tree)
        if isinstance(node, Call) and node.operator.name in ("sin", "cos")
    ]
    assert all(2 in columns_used(model.tree) for model in models)
    assert waves and all(columns_used(wave) == [0] for wave in waves)


def test_a_form_obeys_the_rules():
    dataset = dataset_of(lambda a, b, c: a * (b - 1.5) ** 2)
    line = np.array([np.full(50, 2.0), np.linspace(1.05, 2.95, 50), np.ones(50)])
    for model in models_of(dataset, form="a*f(b)", increasing=("b",)):
        assert np.diff(evaluate(model.tree, line)).min() > -1e-9


@pytest.mark.parametrize(
    ("form", "value"), [("a*f(b) + k", 0), ("f(a, b)", 0.5), ("k*a*b*exp(-r*b) + offset", 0.5)]
)
def test_a_form_is_fitted_to_pass_through_a_value(form, value):
    dataset = dataset_of(lambda a, b, c: 3 * a * b * np.exp(-0.7 * b) + value, low=0.1, noise=0.05)
    models = models_of(dataset, form=form, through=(f"b=0:{value}",))
    for model in models:
        assert evaluate(model.tree, dataset.x * [[1], [0], [1]]) == pytest.approx(value, abs=1e-7)
    assert models[-1].train_error < 0.08


def test_the_steadier_factor_of_a_product_is_positive():
    dataset, form = dataset_of(lambda a, b, c: (a + 9) * np.sin(3 * b) + 2, noise=0.01), "g(a)*f(b) + k"
    for seed in "g = -0.5*a - 4.5; f = -2*sin(3*b)", "g = 0.5*a + 4.5; f = 2*sin(3*b)":
        best = models_of(dataset, 400, form=form, seed_formulas=(f"k = 2; {seed}",))[-1]
        assert best.train_error < 0.02
        assert holes_of(best.tree, dataset, Settings(form=form))[0].curve()[1].min() > 0


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"form": "a*f(b"}, "closing bracket is missing"),
        ({"form": "f(a) + f(a, b)"}, "f(a) + ▸f(a, b)"),
        ({"form": "f(a) + f"}, "f(a) + ▸f"),
        ({"form": "g(f(a))"}, "▸g(f(a))"),
        ({"form": "a*f(B)"}, "Did you mean `b`"),
        ({"form": "a*f(2)"}, "a*▸f(2)"),
        ({"form": "a(b)"}, "is a column, not a function"),
        ({"form": "y*f(b)"}, "'y' is the target"),
        ({"form": "a*b"}, "nothing to find"),
        ({"form": "log(a - 2)*f(b)"}, "log(a − 2) has no value"),
        ({"form": "f(b)/(a - a)"}, "has no value"),
        ({"form": "k*f(b)", "limit": ("q=0..1",)}, "no parameter 'q'"),
        ({"form": "a*f(b)", "require": ("c",)}, "no place for it"),
        ({"form": "a*a*a*f(b)", "max_size": 5}, "--max-size"),
        ({"limit": ("k=0..1",)}, "--form"),
        ({"require": ("d",)}, "'d', which is not an input"),
        ({"only_in": ("sin",)}, "sin,cos=angle"),
    ],
)
def test_a_mistake_is_shown_at_its_place(settings, words):
    with pytest.raises(UserError, match=re.escape(words)):
        check_form(dataset_of(lambda a, b, c: a), Settings(**settings))


@pytest.mark.parametrize(
    "form",
    [
        "f(" * 140 + "a" + ")" * 140,
        "-" * 9000 + "f(a)",
        "f(" + "a," * 4000 + "a)",
        "f(a)+" * 140 + "k",
        "f(a)" + "".join(f"+k{number}*b" for number in range(30)),
    ],
    ids=["nested", "signs", "arguments", "holes", "parameters"],
)
def test_an_outsize_form_is_refused_in_words(form):
    with pytest.raises(UserError):
        check_form(dataset_of(lambda a, b, c: a), Settings(form=form))
