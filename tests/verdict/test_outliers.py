import numpy as np
import pytest
from scipy import stats

from srcore.verdict.outliers import CHANCE, outliers, robust_scale


@pytest.mark.parametrize("rows", [8, 30, 1000])
def test_a_row_is_an_outlier_beyond_students_quantile(rows):
    residuals = np.r_[np.inf, np.linspace(-1, 1, rows - 1)]
    limit = stats.t.isf(CHANCE / rows, 0.37 * rows) * robust_scale(residuals)
    found = [outliers(np.r_[share * limit, residuals[1:]], 0).tolist() for share in (0.99, 1.01)]
    assert found == [[], [0]]
