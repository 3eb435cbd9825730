import numpy as np
import pandas as pd
import pytest

from tests.dynamics.series import study


def rms(values):
    return np.sqrt(np.mean(values**2))


def test_rates_of_noisy_uneven_rows_with_gaps_beat_differences_and_know_their_error():
    random = np.random.default_rng(0)
    time = np.sort(random.uniform(0, 12, 190))
    x = np.where(random.random(190) < 0.1, np.nan, np.sin(time) + random.normal(0, 0.05, 190))
    track = study(pd.DataFrame({"t": time, "x": x}), "x", order=1).track
    miss = rms(track.smooth.derivatives[1, 0] - np.cos(track.rows.time))
    known = np.isfinite(x)
    assert miss < 0.08 < rms(np.gradient(x[known], time[known]) - np.cos(time[known])) / 10
    assert 0.4 < rms(track.smooth.errors[1, 0]) / miss < 2.5
    assert np.sqrt(track.smooth.noise.mean()) == pytest.approx(0.05, rel=0.2)


def test_exact_rows_give_exact_rates_and_proportional_noise_spares_small_values():
    time = np.linspace(0, 10, 100)
    waves = study(pd.DataFrame({"t": time, "x": np.sin(time)}), "x", order=1).track.smooth
    assert np.abs(waves.derivatives[1, 0] - np.cos(time)).max() < 1e-5
    x = np.exp(-time) * np.random.default_rng(0).normal(1, 0.05, 100)
    decay = study(pd.DataFrame({"t": time, "x": x}), "x").track.smooth
    assert decay.derivatives[1, 0] == pytest.approx(-np.exp(-time), rel=0.1)


def test_a_fast_wave_is_not_taken_for_noise():
    time = np.arange(150.0)
    smooth = study(pd.DataFrame({"t": time, "x": np.sin(1.3 * time)}), "x", order=1).track.smooth
    assert rms(smooth.derivatives[0, 0] - np.sin(1.3 * time)) < 0.1


def test_a_long_record_is_condensed_without_flattening_it_and_keeps_its_start():
    time = np.linspace(0, 2000, 60_000)
    x = np.sin(time) + np.random.default_rng(0).normal(0, 0.05, len(time))
    rows = study(pd.DataFrame({"t": time, "x": x}), "x", order=1, validation=0).rows
    assert len(rows.time) <= 3200 and rows.time[0] == 0 and rows.time[-1] > 1900
    assert rms(rows.values[0] - np.sin(rows.time)) < 0.05


def test_held_out_rows_do_not_reach_the_smoothed_training_rows():
    time = np.linspace(0, 10, 100)
    x = np.exp(-time / 4) + np.random.default_rng(0).normal(0, 0.01, 100)
    one, other = (
        study(pd.DataFrame({"t": time, "x": x + jump * (time > 8.1)}), "x", validation=0.2) for jump in (0, 5)
    )
    assert np.array_equal(one.track.smooth.derivatives, other.track.smooth.derivatives)
