import random
import re
from itertools import combinations

import plotly.graph_objects as go
from paretoscope.figures.formula import expression_html
from paretoscope.figures.theme import LIGHT
from paretoscope.figures.tree import tree_figure

from srcore.expressions.latex import latex
from srcore.expressions.parsing import parse
from srcore.expressions.tokens import from_tokens
from srcore.expressions.tree import Parameter, Variable, call

NAMES = ("length_displacement_ratio", "Lifetime Post Total Impressions by people who like your Page", "温度")
ROOM = (560, 290)


def random_tree(rng, size):
    if size == 1:
        return rng.choice([Variable(rng.randrange(3)), Parameter(rng.uniform(-9, 9))])
    if size == 2 or rng.random() < 0.2:
        return call(rng.choice(["sqrt", "exp", "square"]), random_tree(rng, size - 1))
    left = rng.randrange(1, size - 1)
    return call(rng.choice(["add", "mul"]), random_tree(rng, left), random_tree(rng, size - 1 - left))


def test_a_small_tree_hangs_from_its_root_with_operands_in_order():
    figure = go.Figure(tree_figure(from_tokens([2.123456, [2], "div"]), NAMES, 4, ROOM, LIGHT))
    nodes = figure.data[1]
    assert nodes.text == ("÷", "2.123", "温度")
    assert nodes.y[0] < nodes.y[1] == nodes.y[2]
    assert nodes.base[1] < nodes.base[2]
    assert (figure.layout.width, figure.layout.height) == ROOM


def test_large_trees_with_long_names_stay_readable_and_nothing_overlaps():
    rng = random.Random(0)
    for size in [*range(1, 46), 100] * 3:
        figure = tree_figure(random_tree(rng, size), NAMES, 4, ROOM, LIGHT)
        nodes, layout = figure["data"][1], figure["layout"]
        boxes, height = list(zip(nodes["base"], nodes["x"], nodes["y"], strict=True)), nodes["width"]
        assert len(boxes) == size
        assert nodes["textfont"]["size"] >= 11
        for left, width, y in boxes:
            assert 0 <= left <= layout["width"] - width and height / 2 <= y <= layout["height"] - height / 2
        for (a, a_width, a_y), (b, b_width, b_y) in combinations(boxes, 2):
            assert abs(a_y - b_y) >= height or a + a_width <= b or b + b_width <= a


def test_steps_and_corners_go_by_their_plain_names_also_beside_a_column_called_step():
    names = ("step", "b")
    tree = parse("max(Heaviside(step - 2, 0), min(b, 1))", names)
    assert {"step", "min", "max"} <= set(tree_figure(tree, names, 4, ROOM, LIGHT)["data"][1]["text"])
    assert re.sub("<.*?>|&nbsp;| ", "", expression_html(tree, names, 4)) == "max(step(step−2),min(b,1))"
    assert r"\operatorname{step}\left(\text{step} - 2\right)" in latex(tree, names)
