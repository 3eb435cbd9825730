import pytest
from paretoscope.figures.errors import ErrorScale
from paretoscope.figures.front import Extras, front_figure
from paretoscope.figures.theme import LIGHT

from srcore.expressions.origins import Origin
from srcore.expressions.tree import Parameter
from srcore.problem.model import Model, Scores


def test_own_models_stand_apart_from_the_front_and_none_is_lost_above_it():
    def model(id, complexity, error):
        return Model(id, Parameter(1), Scores(1, complexity, error, None), Origin.TYPED, 0)

    own, scale = [model("u1", 30, 2), model("u2", 4, 1e30)], ErrorScale("RMSE", 1e-12, (-1, 1))
    figure = front_figure([model("m1", 1, 5)], {}, None, scale, "nodes", LIGHT, Extras(own))
    traces = {trace["name"]: trace for trace in figure["data"]}
    ids = {name: trace["customdata"] for name, trace in traces.items()}
    assert ids == {"training": ["m1"], "yours": ["u1", "u2"], "yours, above": ["u2"]}
    assert 5 < traces["yours, above"]["y"][0] < 10 and figure["layout"]["xaxis"]["range"][1] > 30


def test_the_labels_of_neighbours_stand_apart_and_within_the_plot():
    def places(*complexities):
        front = [
            Model(str(k), Parameter(1), Scores(1, k, 1 / k, None), Origin.RANDOM, 0)
            for k in (*complexities, 40)
        ]
        labels, scale = dict.fromkeys(map(str, complexities), "pick"), ErrorScale("RMSE", 1e-12, (-2, 0))
        layout = front_figure(front, labels, None, scale, "nodes", LIGHT)["layout"]
        return [label["ax"] for label in layout["annotations"]]

    assert places(13, 30) == pytest.approx([13, 30])
    first, second, third, last = places(1, 2, 38, 39)
    assert first > 1 and second > first + 3 and third + 3 < last < 39
