import numpy as np
import pytest

from srcore.dynamics.likelihood import Levels, Likelihood
from srcore.dynamics.refitting import refit, settled
from srcore.dynamics.shooting import Shooter
from tests.dynamics.series import exact, frame, predators, study, trees

TIME = np.linspace(0, 20, 60)


def test_shots_end_where_scipy_does():
    track = study(frame(predators, [5, 1], TIME)).track
    shooter = Shooter(trees("xy", "1.1*x + -0.4*x*y", "0.25*x*y + -0.7*y"), track)
    shots = shooter.shoot(track.path, shooter.values, np.full(2, 1e-8))
    start, step = track.path[7], TIME[7:9]
    assert shots.ends[7] == pytest.approx(exact(predators, start, step)[:, -1], rel=1e-7)
    nudged = (exact(predators, start + [1e-4, 0], step) - exact(predators, start - [1e-4, 0], step)) / 2e-4
    assert shots.by_state[7, :, 0] == pytest.approx(nudged[:, -1], rel=1e-4)


def test_the_banded_likelihood_is_that_of_the_dense_covariance():
    track = study(frame(predators, [5, 1], TIME[:12], noise=0.05)).track
    shooter = Shooter(trees("xy", "1.0*x + -0.4*x*y", "0.25*x*y + -0.7*y"), track)
    shots = shooter.shoot(track.path, shooter.values, np.full(2, 1e-9))
    levels = Levels(np.array([0.002, 0.004]), np.array([0.001, 0.0005]))
    found = Likelihood(track, track.path, shots, levels, np.ones(4, dtype=bool))
    steps = np.eye(22, 24, 2)
    for at, block in enumerate(shots.by_state):
        steps[2 * at : 2 * at + 2, 2 * at : 2 * at + 2] = -block
    covariance = steps * found.variances.ravel() @ steps.T + np.diag((levels[1] * track.profiles[1]).ravel())
    misses = steps @ (track.observed - track.path).ravel() + (track.path[1:] - shots.ends).ravel()
    assert found.nats == pytest.approx(
        (misses @ np.linalg.solve(covariance, misses) + np.linalg.slogdet(covariance)[1]) / 2
    )


def test_parameters_of_a_chaotic_system_are_found_from_a_poor_start():
    def lorenz(_, y):
        return [10 * (y[1] - y[0]), 28 * y[0] - y[1] - y[0] * y[2], y[0] * y[1] - 8 / 3 * y[2]]

    track = study(frame(lorenz, [1, 5, 20], np.linspace(0, 9, 190), noise=0.2), "xyz").track
    fit = settled(refit(trees("xyz", "7*(y - x)", "20*x - y - x*z", "x*y - 4*z"), track))
    assert fit.values == pytest.approx([10, 28, 8 / 3], rel=0.01)
    assert not fit.is_disturbed


@pytest.mark.parametrize("formula", ["1e9*(y - x)", "1e3*x*x*x", "2*log(x - 3)"])
def test_a_system_that_is_stiff_or_blows_up_or_has_no_value_is_given_up(formula):
    assert refit(trees("xy", formula, "0.5*y"), study(frame(predators, [5, 1], TIME)).track) is None
