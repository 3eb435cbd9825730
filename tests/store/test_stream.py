from dataclasses import replace

import numpy as np
import pytest

from srcore.expressions.origins import Origin
from srcore.search.rounds import Round
from srcore.store.stream import MOST_POINTS, Density, Points
from srcore.store.timeline import Layer, Timeline
from srcore.workbench.guesses import openable

EVERYTHING = (-2, 2)


def scored(guesses):
    return np.count_nonzero(~np.isnan(guesses["log_error"]))


def test_a_new_run_has_nothing_to_plot(new_run):
    run = new_run()
    assert run.stream.totals().guesses == 0
    assert run.stream.over_time() is run.stream.over_complexity() is run.stream.error_span() is None
    assert openable(run) == []


@pytest.mark.parametrize("seed", range(3))
def test_every_guess_is_counted_once_whatever_the_rounds_last(feed, seed):
    fed, random = feed(), np.random.default_rng(seed)
    for _ in range(25):
        seconds = random.choice([1e-4, 0.125, 0.5, random.uniform(0, 1), random.uniform(0, 12)])
        fed.rounds(1, seconds, guesses=random.choice([0, 1, 300]))
        totals = fed.run.stream.totals()
        assert totals.guesses == len(fed.guesses)
        assert totals.failed == fed.run.summary().state.failed == len(fed.guesses) - scored(fed.guesses)
    assert len(fed.run.stream.over_time(None, EVERYTHING).times) == scored(fed.guesses)


@pytest.mark.parametrize("seconds", [0.2, 2, 9])
def test_the_density_is_the_histogram_of_the_guesses(feed, seconds):
    fed = feed().rounds(10, seconds, guesses=30_000)
    density = fed.run.stream.over_time(rows=20)
    edges = density.log_error_edges, density.x_edges + 1e-9
    expected = np.histogram2d(fed.guesses["log_error"], fed.times, edges)[0]
    assert density.counts.shape[1] >= 150
    assert density.counts.sum(axis=0) == pytest.approx(expected.sum(axis=0), abs=2.01)
    assert density.counts.sum(axis=1) == pytest.approx(expected.sum(axis=1), rel=0.01)


@pytest.mark.parametrize(("low", "high"), [(-40, -28), (28, 40), (-40, 40), (3, 3.3), (3, 3.01)])
def test_errors_of_any_size_and_range_fill_the_plot_evenly(feed, low, high):
    stream = feed(low, high).rounds(2, guesses=150_000).run.stream
    assert stream.error_span() == pytest.approx((low, high), abs=(high - low) / 15)
    for density in (
        stream.over_time(None, (low, high), rows=100),
        stream.over_complexity((low, high), rows=100),
    ):
        rows = density.counts.sum(axis=1)[5:-5]
        assert rows.min() > 0.9 * rows.mean()


def test_counts_narrow_to_an_origin_or_an_island(feed):
    fed = feed().rounds(10, guesses=30_000)
    stream, crossed = fed.run.stream, scored(fed.guesses[fed.guesses["origin"] == Origin.CROSSOVER])
    assert stream.over_time(None, EVERYTHING, origin=Origin.CROSSOVER).counts.sum() == pytest.approx(crossed)
    assert stream.over_complexity(EVERYTHING, origin=Origin.CROSSOVER).counts.sum() == pytest.approx(crossed)
    on_island = scored(fed.guesses[fed.islands == 1])
    assert stream.over_time(None, EVERYTHING, island=1).counts.sum() == pytest.approx(on_island)


def test_sizes_and_heights_are_counted_too(feed):
    fed = feed().rounds(12)
    shapes = Timeline(fed.run.results).total(Layer.SHAPE)
    assert shapes.table.sum(axis=1) @ shapes.rows == fed.guesses["size"].sum()
    assert shapes.table.sum(axis=0) @ shapes.bins == fed.guesses["height"].sum()


def test_the_cloud_has_a_column_for_each_complexity(feed):
    fed = feed().rounds(5)
    cloud = fed.run.stream.over_complexity(EVERYTHING)
    assert cloud.x_edges.tolist() == [complexity + 0.5 for complexity in range(30)]
    expected = [scored(fed.guesses[fed.guesses["complexity"] == each]) for each in range(1, 30)]
    assert cloud.counts.sum(axis=0) == pytest.approx(expected)


def test_zooming_gives_finer_counts_and_then_the_very_guesses(feed):
    fed = feed().rounds(10, seconds=4, guesses=60_000)
    widths = [np.diff(fed.run.stream.over_time(times).x_edges)[0] for times in (None, (30, 33))]
    assert widths[1] < widths[0] / 10
    points = fed.run.stream.over_time((27.00001, 33.00001), (0, 0.125))
    errors = fed.guesses["log_error"]
    inside = (fed.times > 27.00001) & (fed.times < 33.00001) & (errors >= 0) & (errors <= 0.125)
    assert isinstance(points, Points) and 5000 < len(points.times) <= MOST_POINTS
    assert points.guesses.tolist() == fed.guesses[inside].tolist()
    assert points.islands.tolist() == fed.islands[inside].tolist()
    assert points.times == pytest.approx(fed.times[inside])


@pytest.mark.parametrize("times", [(50, 60), (-5, -1), (0.3, 0.3)])
def test_a_window_beside_the_run_is_empty(feed, times):
    assert len(feed().rounds(2).run.stream.over_time(times).times) == 0


def test_past_the_budget_old_guesses_fold_but_stay_in_the_picture(feed):
    fed = feed(disk_budget=20)
    for _ in range(130):
        assert fed.rounds(1, seconds=1.1, guesses=10_000, samples=250).run.disk_bytes() <= 20e6
    stream, totals = fed.run.stream, fed.run.stream.totals()
    assert fed.run.disk_bytes() > 14e6
    assert totals.guesses == len(fed.guesses)
    assert stream.over_time(None, EVERYTHING).counts.sum() == pytest.approx(scored(fed.guesses))
    assert 0 < totals.singles_since < totals.seconds - 10
    assert isinstance(stream.over_time((totals.singles_since, totals.singles_since + 0.1)), Points)
    old = stream.over_time((totals.singles_since - 1, totals.singles_since - 0.9), EVERYTHING)
    inside = (fed.times > old.x_edges[0]) & (fed.times <= old.x_edges[-1])
    assert isinstance(old, Density)
    assert old.counts.sum() == pytest.approx(scored(fed.guesses[inside]), abs=4)


def test_a_round_that_cannot_be_stored_leaves_no_trace(feed):
    fed = feed().rounds(3)
    before = fed.run.stream.totals(), fed.run.summary()
    batch = fed.batches[0][1]
    broken = replace(batch, samples=(replace(batch.samples[0], position=10**6),))
    with pytest.raises(IndexError):
        fed.writer.commit(Round((broken,), (), (), 7000), 1.0, {})
    assert (fed.run.stream.totals(), fed.run.summary()) == before
