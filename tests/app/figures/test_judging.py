import numpy as np
import plotly.graph_objects as go
import pytest
from paretoscope.figures.part import part_figure
from paretoscope.figures.residuals import residual_figure, row_error_figure
from paretoscope.figures.response import curves_figure, surface_figure
from paretoscope.figures.theme import LIGHT
from paretoscope.figures.tree import tree_figure

from srcore.diagnostics.factors import factors_of
from srcore.diagnostics.parts import part_values, worths
from srcore.diagnostics.residuals import residuals_of, row_errors
from srcore.diagnostics.response import response_of, surface_of
from srcore.problem.settings import Settings
from tests.made_up import dataset, formula, model

A, B = np.random.default_rng(0).uniform(1, 3, (2, 80))
DATA = dataset(A * B, held_out=np.arange(80) < 20, a=A, **{"<b>$b$</b>": B})
FACTORS = factors_of(DATA)
PRODUCT = formula("a * `<b>$b$</b>`", DATA)


def trace(figure, name):
    """Plotly checks the figure on the way."""
    return next(go.Figure(figure).select_traces({"name": name}))


def test_residuals_are_drawn_by_row_number_around_zero():
    figure = residual_figure(residuals_of(formula("2*a", DATA), DATA, Settings()), DATA, B, "<b>", (), LIGHT)
    points = trace(figure, "validation")
    assert points.x == pytest.approx(B[:20]) and points.y == pytest.approx((A * B - 2 * A)[:20])
    assert points.customdata == tuple(range(2, 22))
    assert sum(figure["layout"]["yaxis"]["range"]) == pytest.approx(0)
    assert figure["layout"]["xaxis"]["title"]["text"] == "&lt;b&gt;"


def test_the_heatmap_has_a_line_for_each_model_and_marks_rows_without_a_value():
    models = [model("m1", "sqrt(a - 2)", DATA), model("m2", "2*a", DATA)]
    heatmap = trace(row_error_figure(row_errors(models, DATA, Settings()), "m2", 1e-12, LIGHT), "misses")
    worst = np.abs(A * B - 2 * A).argmax()
    assert np.shape(heatmap.z) == (2, 80)
    assert heatmap.text[1][0].startswith(f"row {worst + 2}<br>m2 misses by")
    failed = np.array(["no value" in text for text in heatmap.text[0]])
    assert failed.sum() == (A < 2).sum()
    assert np.array(heatmap.z[0])[failed] == pytest.approx(heatmap.zmax, abs=1e-3)


def test_each_curve_is_shaded_beyond_the_training_rows():
    figure = go.Figure(curves_figure(response_of(PRODUCT, DATA, FACTORS, {"0": 2.0}), LIGHT))
    _, second = figure.select_traces({"name": "model"})
    assert second.y == pytest.approx(2 * np.array(second.x))
    left, right = (shape for shape in figure.layout.shapes if shape.xref == second.xaxis)
    assert (left.x0, left.x1, right.x0, right.x1) == (second.x[0], B[20:].min(), B[20:].max(), second.x[-1])


def test_a_curve_breaks_at_a_pole_which_does_not_stretch_the_axis():
    figure = curves_figure(response_of(formula("4 + 0.1/(a - 2.001)", DATA), DATA, FACTORS[:1], {}), LIGHT)
    curve = trace(figure, "model")
    [gap] = np.flatnonzero(np.isnan(curve.y))
    assert curve.x[gap - 1] < 2.001 < curve.x[gap + 1]
    assert figure["layout"]["shapes"][-1]["x0"] == pytest.approx(2.001)
    assert figure["layout"]["yaxis"]["range"][1] < 12


def test_the_surface_is_a_contour_map_of_the_formula():
    figure = surface_figure(surface_of(PRODUCT, DATA, FACTORS, {}, FACTORS), (2, 2), LIGHT)
    surface = trace(figure, "surface")
    assert surface.type == "contour" and np.array(surface.z) == pytest.approx(np.outer(surface.y, surface.x))
    assert "<b>" not in surface.hovertemplate and "$" not in figure["layout"]["yaxis"]["title"]["text"]


def test_nodes_are_coloured_by_worth_and_the_selected_part_is_outlined():
    tree = formula("a * `<b>$b$</b>` + 0.0001*a + 0.3", DATA)
    found = worths(tree, DATA, Settings(), 1e-12)
    nodes = trace(tree_figure(tree, DATA.inputs, 4, (560, 290), LIGHT, found, (0, 1)), "nodes")
    fills = dict(zip(nodes.customdata, nodes.marker.color, strict=True))
    assert (fills["0.0"], fills["0.1"]) == (LIGHT.density[-1], LIGHT.panel)
    assert dict(zip(nodes.customdata, nodes.text, strict=True))["0.1.0"] == "0.0001"
    outlined = np.array(nodes.customdata)[np.array(nodes.marker.line.color) == LIGHT.selected]
    assert set(outlined) == {"0.1", "0.1.0", "0.1.1"}


def test_a_part_is_drawn_over_its_one_input_or_under_the_target():
    curve = trace(part_figure(part_values(formula("log(a)", DATA), DATA), LIGHT), "part")
    assert curve.y == pytest.approx(np.log(curve.x))
    points = trace(part_figure(part_values(formula("a + `<b>$b$</b>`", DATA), DATA), LIGHT), "training")
    assert points.x == pytest.approx((A + B)[20:]) and points.y == pytest.approx(DATA.y[20:])
