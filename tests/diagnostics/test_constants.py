import numpy as np
import pytest
from scipy import stats

from srcore.diagnostics.constants import Doubt, estimates
from srcore.problem.settings import Settings
from tests.made_up import dataset, template

X, Z, NOISE = np.random.default_rng(0).normal(0, 1, (3, 50))
DATA = dataset(2 * X + 7 + NOISE, x=X, z=Z, far=X + 100)


def doubts(text):
    return [each.doubt for each in estimates(template(text, DATA.inputs), DATA, Settings())]


def test_a_line_has_the_textbooks_intervals_and_far_from_zero_its_constants_are_tied():
    line = stats.linregress(X + 100, DATA.y)
    slope, offset = estimates(template(f"{line.slope}*far + {line.intercept}", DATA.inputs), DATA, Settings())
    assert [slope.stderr, offset.stderr] == pytest.approx([line.stderr, line.intercept_stderr])
    assert slope.margin == pytest.approx(stats.t.ppf(0.975, 48) * line.stderr)
    assert (slope.partner, offset.partner) == (1, 0)


def test_constants_that_the_data_do_not_pin_down_are_flagged():
    assert doubts("2*x + 7 + 0.01*z") == [None, None, Doubt.MAY_BE_ZERO]
    assert doubts("2*x + 7 + 0.4*z") == [None, None, Doubt.LOOSE]
    assert doubts("4*(0.5*x) + 7") == [Doubt.REDUNDANT, Doubt.REDUNDANT, None]
