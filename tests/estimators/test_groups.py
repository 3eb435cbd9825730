import pickle

import numpy as np
import pytest

from srcore import ParetoGPRegressor
from tests.grouped import HEIGHTS, LABELS, decays


@pytest.mark.parametrize("run_name", [None, "decays"])
def test_a_regressor_takes_a_form_and_groups(run_name):
    frame = decays(rates=0.7)
    X, settings = frame[["subject", "t"]], {"per": "subject", "form": "h*exp(-k*t)", "limit": {"k": "0.."}}
    fitted = ParetoGPRegressor(
        guesses=500, loss="squared", settings=settings, random_state=1, run_name=run_name
    )
    fitted.fit(X, frame.y)
    for each in (pickle.loads(pickle.dumps(fitted)), *(fitted.from_run(id) for id in fitted.run_ids_)):
        heights = each.group_values()["h"]
        assert tuple(heights.index) == LABELS
        assert heights.to_numpy() == pytest.approx(HEIGHTS)
        assert each.predict(X[::-1]) == pytest.approx(frame.y[::-1].to_numpy())
        with pytest.warns(RuntimeWarning) as warned:
            assert np.isnan(each.predict(X.assign(subject="new"))).all()
        assert "'new'" in str(warned[0].message)
