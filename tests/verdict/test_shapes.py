import numpy as np
import pytest

from srcore.verdict.shapes import described, shape_of
from tests.made_up import dataset, formula


def shape(text, low=0.5, high=8.0):
    x, z = np.random.default_rng(0).uniform(low, high, (2, 60))
    data = dataset(x, x=x, z=z)
    return shape_of(formula(text, data), data)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("(x - 2)/4 + x", "line: slope 1.25, intercept −0.5"),
        ("x*(6 - x)", "parabola: vertex 3, maximum 9, scale −1"),
        ("2*x*sqrt(x)", "power law: exponent 1.5, scale 2"),
        ("5 + exp(1 - 0.7*log(x))", "power law: exponent −0.7, scale 2.72, offset 5"),
        ("3*sqrt(x + 2)", "power law: exponent 0.5, scale 3, origin −2"),
        ("log(x**2/4)", "logarithm: scale 2, offset −1.39"),
        ("3*2**x", "exponential growth: rate 0.693, doubling every 1"),
        ("exp(5*x - 30)", "exponential growth: rate 5, doubling every 0.139"),
        ("20 + 70/sqrt(exp(x))", "exponential decay: rate 0.5, half-life 1.39, floor 20"),
        ("4*(exp(x) - 1)/exp(x)", "exponential approach: ceiling 4, rate 1, half-life 0.693"),
        ("5 - 10/(x + 2)", "saturation (Michaelis–Menten): ceiling 5, half-way at 2"),
        ("1/(0.2 + 0.4/x) + 1", "saturation: ceiling 6, half-way at 2, start 1"),
        ("x/(10 - x)", "hyperbola: limit −1, pole 10, scale −10"),
        ("7*x**2.5/(32 + x**2.5)", "Hill curve: ceiling 7, midpoint 4, exponent 2.5"),
        ("0.5406/(0.04505 + exp(-x))", "logistic: ceiling 12, midpoint 3.1, rate 1"),
        ("2 - tanh(3*x - 12)", "logistic: ceiling 3, midpoint 4, rate −6, floor 1"),
        ("exp(2*x - 0.5*x**2)", "Gaussian peak: centre 2, width 1 (σ), height 7.39"),
        ("1 - exp(-8*(x - 5)**2)", "Gaussian dip: centre 5, width 0.25 (σ), depth 1, ceiling 1"),
        (
            "1 + 8/(x*(x - 6) + 13)",
            "Lorentzian peak: centre 3, width 2 (half, at half height), height 2, floor 1",
        ),
        ("3*sin(2*x) + 4*cos(2*x)", "wave: period 3.14, amplitude 5"),
        ("sin(40*x)**2", "wave: period 0.0785, amplitude 0.5, mean 0.5"),
        ("max(1, 2*x - 5)", "hinge: knot 3, value there 1, slope before 0, slope after 2"),
        ("abs(x - 3) + 3*x", "hinge: knot 3, value there 9, slope before 2, slope after 4"),
        ("2 + abs(x - 3)/(x - 3)", "step: threshold 3, before 1, after 3"),
        ("-3*x/sqrt(z)", "product of powers: x to the power 1, z to the power −0.5, scale −3"),
    ],
)
def test_a_known_shape_is_named_however_it_is_written(text, said):
    assert described(shape(text), 7.5) == said


@pytest.mark.parametrize(
    "text",
    [
        "atan(x - 4)",
        "exp(-exp(3 - x))",
        "exp(-33*sin(0.16*x + 4))",
        "exp(-x**2) + 1e-4*x",
        "sin(x) + 1e-4*x",
        "x + 1e-5*x**3",
        "sqrt(1 + (x - 3)**2)",
        "max(1, min(x, 5))",
        "x*z + 1e-3",
        "x - x",
        "log(x - 3)",
    ],
)
def test_a_look_alike_is_not(text):
    assert shape(text) is None


def test_far_from_zero_a_shape_keeps_its_name_and_its_place():
    peak = shape("300 + 900*exp(-(x - 1223.4)**2/2.42)", 1200, 1250)
    assert described(peak, 50) == "Gaussian peak: centre 1223.4, width 1.1 (σ), height 900, floor 300"
    wave = shape("12 + 0.3*sin(2.651*x + 1)", 2_460_000, 2_460_060)
    assert described(wave, 60) == "wave: period 2.37, amplitude 0.3, mean 12"
    assert shape("sqrt(x)", 1000, 1001).name == "power law"
