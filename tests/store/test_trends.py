from dataclasses import replace

import numpy as np
import pytest

from srcore.search.rounds import Round
from srcore.store import stream
from srcore.store.timeline import Layer
from srcore.store.trends import MOST_STEPS


def test_trends_are_the_statistics_of_the_guesses_in_each_step(feed):
    fed = feed().rounds(4, seconds=0.25)
    trends, guesses = fed.run.stream.trends(), fed.guesses
    steps = np.searchsorted(trends.edges, fed.times - 1e-9) - 1
    assert steps.max() == len(trends.edges) - 2 == 7
    for name, tolerance in (("log_error", 0.01), ("size", 1e-9), ("height", 1e-9)):
        trend = getattr(trends, name)
        for step in range(8):
            values = guesses[name][steps == step].astype(float)
            expected = [statistic(values) for statistic in (np.nanmean, np.nanstd, np.nanmin, np.nanmax)]
            found = [trend.mean[step], trend.spread[step], trend.least[step], trend.most[step]]
            assert found == pytest.approx(expected, abs=tolerance)
    assert np.isnan(trends.log_mutation_rate.mean).all()


def test_variety_and_the_mutation_rate_follow_the_batches(feed):
    fed = feed()
    for second, (distinct, rate) in enumerate([(500, 0.5), (50, 0.125)], 1):
        batch = replace(fed._batch(0, 1000, 0), mutation_rate=rate)
        batch.guesses["log_error"] = np.arange(1000) % distinct / 1000
        fed.writer.commit(Round((batch,), (), (), 1000 * second), second, {})
    trends = fed.run.stream.trends()
    assert trends.variety.mean[[0, -1]] == pytest.approx([1, 0.1])
    assert 10 ** trends.log_mutation_rate.mean[[0, -1]] == pytest.approx([0.5, 0.125])


def test_a_long_run_is_read_in_few_steps_that_count_every_guess(feed):
    fed = feed().rounds(2, seconds=12, guesses=5000, samples=0)
    assert len(fed.run.stream.trends().edges) <= MOST_STEPS + 1
    sketch = fed.run.stream.sketch((-1.1, 1.1), columns=20, rows=10)
    assert len(sketch.made) <= 21
    assert sketch.made.tolist() == pytest.approx(sketch.density.x_edges / 24 * 20_000, abs=2)
    assert sketch.density.counts.sum() == pytest.approx(np.isfinite(fed.guesses["log_error"]).sum())
    assert fed.run.stream.guesses_by(Layer.ISLAND) == {0: 10_000, 1: 10_000}


@pytest.mark.parametrize("quick_scan", [0, 10**6], ids=["counts", "singles"])
def test_cells_are_coloured_by_their_sources_in_proportion(feed, monkeypatch, quick_scan):
    monkeypatch.setattr(stream, "_QUICK_SCAN", quick_scan)
    fed = feed()
    batches = fed._batch(0, 30_000, 0), fed._batch(1, 10_000, 0)
    for batch in batches:
        batch.guesses["origin"] = np.where(batch.guesses["log_error"] < 0, 2, 7)
    fed.writer.commit(Round(batches, (), (), 40_000), 2, {})
    by_origin, by_island = (
        fed.run.stream.over_time(None, (-1, 1), columns=16, rows=40, by=by)
        for by in (Layer.ORIGIN, Layer.ISLAND)
    )
    assert (by_origin.sources[:19] == 2).all() and (by_origin.sources[21:] == 7).all()
    assert by_island.sources.mean() == pytest.approx(0.25, abs=0.06)
