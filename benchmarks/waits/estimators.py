"""The waits in Python. Importing is timed once, as a whole process, and the rest inside a warm one."""

import json
from functools import partial

from benchmarks.waits.bench import Bench, Refused, Wait

_FIRST_FIT = """
import sys, numpy as np, srcore
rows = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
X, y, briefly = rows[:, :-1], rows[:, -1], dict(guesses=1000, random_state=0)
regressor = srcore.ParetoGPRegressor(**briefly).fit(X, y)
"""
_STEPS = {
    "regressor, fit": "srcore.ParetoGPRegressor(**briefly).fit(X, y)",
    "regressor, predict": "regressor.predict(X)",
    "regressor, fit into the store": "srcore.ParetoGPRegressor(run_name='stored', **briefly).fit(X, y)",
    "load_run": "srcore.load_run('stored')",
    "classifier, fit": "classifier = srcore.ParetoGPClassifier(**briefly).fit(X, y > np.median(y))",
    "classifier, predict_proba": "classifier.predict_proba(X)",
    "transformer, fit_transform": "srcore.ParetoGPTransformer(**briefly).fit_transform(X, y)",
    "boosted regressor, fit": "srcore.BoostedGPRegressor(**briefly).fit(X, y)",
    "dynamics, fit": "dynamics = srcore.ParetoGPDynamics(**briefly).fit(series, 't', ['u', 'v'])",
    "dynamics, simulate": "dynamics.simulate({'u': 1, 'v': 1}, 30)",
}
_PREPARED = """
import json, time, pandas
series, seconds = pandas.read_csv(sys.argv[2]), {}
"""
_TIMED = """
try:
    start = time.perf_counter()
    {step}
    seconds[{name!r}] = time.perf_counter() - start
except (AttributeError, NameError):
    pass
"""


def _first_fit(bench: Bench) -> float:
    return bench.timed(lambda: [*bench.python, "-c", _FIRST_FIT, str(bench.tables.table)])


def _step(name: str, bench: Bench) -> float:
    if _step not in bench.kept:
        steps = "".join(_TIMED.format(name=name, step=step) for name, step in _STEPS.items())
        program = f"{_FIRST_FIT}{_PREPARED}{steps}print(json.dumps(seconds))"
        files = str(bench.tables.table), str(bench.tables.series)
        bench.kept[_step] = json.loads(bench.output([*bench.python, "-c", program, *files]))
    if name not in bench.kept[_step]:
        raise Refused(name)
    return bench.kept[_step][name]


WAITS = (
    Wait("Python: import and fit", _first_fit),
    *(Wait(f"Python: {name}", partial(_step, name)) for name in _STEPS),
)
