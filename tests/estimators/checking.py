"""Those of scikit-learn's checks that the suite has time for. `benchmarks/estimator_checks.py` runs all."""

from functools import partial

from sklearn.utils.estimator_checks import estimator_checks_generator

SLOW = {"check_estimators_dtypes"}


def quick_checks(estimator):
    """Calls without arguments, by name. Of the variants of one check, only the first."""
    checks = {}
    for instance, check in estimator_checks_generator(estimator):
        inner = check
        while isinstance(inner, partial):
            inner = inner.func
        if inner.__name__ not in SLOW:
            checks.setdefault(inner.__name__, partial(check, instance))
    return checks
