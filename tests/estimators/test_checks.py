from contextlib import suppress
from unittest import SkipTest

import pytest

from srcore import ParetoGPClassifier, ParetoGPRegressor, ParetoGPTransformer
from tests.estimators.checking import quick_checks


@pytest.mark.filterwarnings("ignore:.*has no value on")
@pytest.mark.parametrize("kind", [ParetoGPRegressor, ParetoGPClassifier, ParetoGPTransformer])
def test_passes_scikit_learns_checks(kind):
    checks = quick_checks(kind(guesses=600))
    assert "check_sample_weight_equivalence_on_dense_data" in checks
    for check in checks.values():
        with suppress(SkipTest):
            check()
