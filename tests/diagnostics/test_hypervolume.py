import numpy as np
import pytest

from srcore.diagnostics.hypervolume import progress_of


def test_it_is_the_mean_depth_of_the_front_below_its_simplest_model():
    times, complexities, errors = np.array([(0, 1, 10), (1, 3, 1), (8, 4, 0.1)]).T
    progress = progress_of(times, complexities, errors, (0, 10), 1e-9)
    assert progress.hypervolumes[[0, 60, -1]] == pytest.approx([0, 2 / 4, 3 / 4])
    assert progress.recent_gain == pytest.approx(1 - 10**-0.25)
    assert progress.recent_gain_of_best == pytest.approx(0.9)


def test_it_agrees_with_counting_cells_and_never_falls():
    random = np.random.default_rng(0)
    times, errors = np.sort(random.uniform(0, 50, 200)), 10 ** random.uniform(-4, 0, 200)
    complexities = random.integers(2, 30, 200)
    times[0], complexities[0], errors[0] = 0, 1, 1
    progress = progress_of(times, complexities, errors, (0, 50), 1e-3)
    for moment, found in zip(progress.times[::10], progress.hypervolumes[::10], strict=True):
        best = [
            errors[(times <= moment) & (complexities <= c)].min() for c in range(1, complexities.max() + 1)
        ]
        assert found == pytest.approx(-np.log10(np.maximum(best, 1e-3)).mean())
    assert (np.diff(progress.hypervolumes) >= 0).all()
