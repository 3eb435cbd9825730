import numpy as np
import plotly.graph_objects as go
from paretoscope.figures.errors import ErrorScale
from paretoscope.figures.guesses import Colouring, History, guess_figure, thinned
from paretoscope.figures.theme import LIGHT

from srcore.search.rounds import GUESS
from srcore.store.marks import Kind, Mark
from srcore.store.models import Arrival
from srcore.store.stream import Points
from srcore.store.timeline import Layer

SCALE = ErrorScale("RMSE", 1e-12, (-2, 1))
TWO = Points(np.array([0.1, 0.2]), np.array([0, 1]), np.zeros(2, GUESS))


def test_the_random_level_and_marks_are_drawn_and_a_marks_words_stay_text():
    marks = [Mark(1.5, Kind.CHANGED, "Seeded <b>x</b>"), Mark(1.5, Kind.RESUMED, "")]
    layout = guess_figure(History(TWO, [], 2, 2, None, 0, 0.3, 5000, marks), SCALE, LIGHT)["layout"]
    go.Layout(layout)
    (level, moment), (size_penalty, change) = layout["shapes"], layout["annotations"]
    assert (level["y0"], size_penalty["text"]) == (0.3, "best of 5,000 random guesses")
    assert (moment["x0"], change["text"]) == (1.5, "changed")
    assert change["hovertext"] == "Seeded &lt;b&gt;x&lt;/b&gt;<br>resumed"


def test_a_change_that_rescores_the_front_shares_the_mark_of_its_pause():
    marks = [Mark(1.5, Kind.PAUSED, "Paused."), Mark(np.nextafter(1.5, 2), Kind.CHANGED, "Smaller.", True)]
    layout = guess_figure(History(TWO, [], 2, 2, None, 0, marks=marks), SCALE, LIGHT)["layout"]
    labels = [(each["text"], each["hovertext"]) for each in layout["annotations"]]
    assert labels == [("changed", "Paused.<br>Smaller.")]


def test_guesses_of_one_origin_on_two_islands_differ_in_colour_only_by_island():
    def colours(layer):
        figure = guess_figure(History(TWO, [], 2, 2, None, 0), SCALE, LIGHT, Colouring(layer))
        return set(figure["data"][0]["marker"]["color"])

    assert (len(colours(Layer.ORIGIN)), len(colours(Layer.ISLAND))) == (1, 2)


def test_a_thinned_staircase_keeps_its_ends_its_large_steps_and_any_step_up():
    errors = [9, 8.9, 2, 1.99, 2.01, 2, 1.999]
    steps = [Arrival(f"m{time}", time, 1, error, 1, 0) for time, error in enumerate(errors)]
    assert [step.train_error for step in thinned(steps, 4)] == [9, 2, 2.01, 1.999]
