"""Moving a fit until it obeys the user's rules: each test that it fails becomes a steep penalty."""

import numpy as np
from scipy.optimize import least_squares

from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.residuals import FitProblem
from srcore.fitting.template import Template
from srcore.kernels.constraints import Breach, breach
from srcore.problem.domain import Domain

_MOST_TESTS = 20
_STEEPNESS = (1e1, 1e4, 1e7)
"""By stages, since a wall from the start would keep the fit from sliding along it."""
_MARGIN = 0.02
"""A fit aims this share of its way past a bound, which leaves room for the places between the tests."""
_UNDEFINED = 1e50


def under_rules(
    template: Template, problem: FitProblem, best: np.ndarray, domain: Domain, most_tests: int = _MOST_TESTS
) -> np.ndarray:
    """The best values as they are if they obey, or if none are found that do."""
    values, tests = best, list[Breach]()
    while found := breach(template.filled(values), domain):
        tests.append(found)
        if (
            not len(best)
            or len(tests) > most_tests
            or not np.isfinite(_sums(template, tests, values)[0]).all()
        ):
            return best
        values = _penalised(template, problem.smooth(), tests, best)
    return values if problem.cost(values) < np.inf else best


def _sums(template: Template, tests: list[Breach], values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With their Jacobian, as tests by parameters."""
    pairs = [(values_and_jacobian(template, each.points, values), each.weights) for each in tests]
    with np.errstate(all="ignore"):
        sums, slopes = (np.array([found[part] @ weights for found, weights in pairs]) for part in (0, 1))
    return sums, slopes


def _penalised(template: Template, problem: FitProblem, tests: list[Breach], start: np.ndarray) -> np.ndarray:
    (lows, highs), free = np.transpose([each.limits for each in tests]), _sums(template, tests, start)[0]
    gaps = np.minimum(np.abs(free - lows), np.abs(free - highs))
    gaps = np.where(np.isfinite(gaps), gaps, 0) + [each.rule.tolerance for each in tests]
    margins = np.minimum(_MARGIN * gaps, (highs - lows) / 2)
    unit = np.linalg.norm(problem.y * problem.factors) / gaps

    def residuals(values: np.ndarray, steepness: float) -> tuple[np.ndarray, np.ndarray]:
        (misses, jacobian), (sums, slopes) = problem.losses(values), _sums(template, tests, values)
        beyond, scale = sums - sums.clip(lows + margins, highs - margins), steepness * unit
        slopes = slopes * (scale * ((beyond != 0) | (lows == highs)))[:, None]
        both = np.nan_to_num(np.r_[misses, beyond * scale], nan=_UNDEFINED).clip(-_UNDEFINED, _UNDEFINED)
        return both, np.nan_to_num(np.vstack([jacobian.T, slopes]), posinf=0, neginf=0)

    with np.errstate(all="ignore"):
        for steepness in _STEEPNESS:
            start = least_squares(
                lambda values, steepness: residuals(values, steepness)[0],
                start,
                lambda values, steepness: residuals(values, steepness)[1],
                bounds=template.bounds,
                xtol=1e-15,
                gtol=None,
                max_nfev=60,
                args=(steepness,),
            ).x
    return start
