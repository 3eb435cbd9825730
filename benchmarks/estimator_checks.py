"""All of scikit-learn's estimator checks, with no failure expected.

python -m benchmarks.estimator_checks ParetoGPRegressor ParetoGPClassifier --seconds 0.2
"""

import argparse
import warnings
from collections import Counter

from sklearn.utils.estimator_checks import check_estimator

import srcore


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("estimators", nargs="+")
    limit = parser.add_mutually_exclusive_group(required=True)
    limit.add_argument("--seconds", type=float)
    limit.add_argument("--guesses", type=int)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.estimators:
        estimator = getattr(srcore, name)(seconds=options.seconds, guesses=options.guesses)
        results = check_estimator(estimator, on_fail=None)
        print(estimator, dict(Counter(result["status"] for result in results)))
        for result in results:
            if result["status"] != "passed":
                print(f"  {result['check_name']} {result['status']}: {result['exception']!r:.300}")


if __name__ == "__main__":
    main()
