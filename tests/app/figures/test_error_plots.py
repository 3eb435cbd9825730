import base64
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
from paretoscope.figures.errors import ErrorScale, density_trace
from paretoscope.figures.front import front_figure
from paretoscope.figures.guesses import MOST_MARKERS, History, guess_figure
from paretoscope.figures.theme import LIGHT

from srcore.expressions.origins import Origin
from srcore.expressions.tree import Variable
from srcore.problem.model import Model, Scores
from srcore.search.rounds import GUESS
from srcore.store.models import Arrival
from srcore.store.stream import Density, Points

SCALE = ErrorScale("RMSE", 1e-12, (-13, 1))
BEST = [Arrival("m1", 0.1, 1, 5.0, 1, 0), Arrival("m2", 0.7, 3, 0.0, 3, 0)]


def model(id, complexity, train, validation):
    return Model(id, Variable(0), Scores(complexity, complexity, train, validation), Origin.RANDOM, 0)


def history(count):
    guesses = np.zeros(count, GUESS)
    guesses["log_error"] = np.linspace(-1, 1, count)
    return History(Points(np.linspace(0, 2, count), np.zeros(count), guesses), BEST, 2.0, 60, 3.0, 0)


def traces(figure):
    go.Figure(figure)  # raises on any attribute that Plotly does not know
    return {trace["name"]: trace for trace in figure["data"]}


def shades(x_edges, counts):
    trace = density_trace(Density(np.array(x_edges), np.array([0.0, 1.0]), np.array([counts])), LIGHT.density)
    return list(base64.b64decode(trace["z"]["bdata"]))


def test_one_guess_shows_beside_a_billion_and_an_empty_cell_stays_clear():
    empty, one, many = shades([0, 1, 2, 3], [0, 1, 1e9])
    assert 0 == empty < one < many


def test_a_narrow_last_column_has_the_shade_of_its_rate():
    assert len(set(shades([0, 1, 2, 2.1], [1000, 1000, 100]))) == 1


def test_few_guesses_are_points_and_many_are_counts():
    assert traces(guess_figure(history(3), SCALE, LIGHT))["guesses"]["y"] == [0.1, 1, 10]
    assert traces(guess_figure(history(MOST_MARKERS + 1), SCALE, LIGHT))["guesses"]["type"] == "heatmap"


def test_the_best_so_far_line_runs_to_now_and_draws_an_exact_fit_at_the_floor():
    best = traces(guess_figure(history(3), SCALE, LIGHT))["best so far"]
    assert (best["x"], best["y"]) == ([0.1, 0.7, 2.0], [5.0, 1e-12, 1e-12])


def test_lines_mark_the_linear_fit_and_where_zooming_ends():
    linear, folded = guess_figure(replace(history(3), singles_since=1.5), SCALE, LIGHT)["layout"]["shapes"]
    assert (linear["y0"], folded["x0"]) == (3.0, 1.5)


def test_the_front_shows_both_errors_but_no_point_for_a_failed_validation():
    front = [model("m1", 1, 5.0, 6.0), model("m2", 4, 1.0, np.inf)]
    figure = front_figure(front, {"m2": "elbow"}, None, SCALE, "nodes", LIGHT)
    assert traces(figure)["training"]["customdata"] == ["m1", "m2"]
    assert traces(figure)["validation"]["y"] == [6.0, None]
    assert [(label["text"], label["x"], label["y"]) for label in figure["layout"]["annotations"]] == [
        ("elbow", 4, 0)
    ]


def test_without_held_out_rows_the_front_has_no_validation_points():
    assert list(traces(front_figure([model("m1", 1, 5.0, None)], {}, None, SCALE, "nodes", LIGHT))) == [
        "training"
    ]
