"""PySINDy, in an environment of its own. Answers each JSON job with the systems that 36 set-ups find."""

import json
import sys
import warnings
from itertools import product

import numpy as np
import pysindy

THRESHOLDS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.5)
DIFFERENCES = (pysindy.FiniteDifference, pysindy.SmoothedFiniteDifference)

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        rows, systems = np.loadtxt(json.loads(line)["file"], delimiter=",", skiprows=1), []
        for degree, threshold, differences in product((1, 2, 3), THRESHOLDS, DIFFERENCES):
            model = pysindy.SINDy(
                optimizer=pysindy.STLSQ(threshold=threshold),
                feature_library=pysindy.PolynomialLibrary(degree),
                differentiation_method=differences(),
            ).fit(rows[:, 1:], t=rows[:, 0])
            terms = [name.replace(" ", "*").replace("^", "**") for name in model.get_feature_names()]
            sums = (zip(weights, terms, strict=True) for weights in model.coefficients().tolist())
            systems.append([" + ".join(f"{w!r}*{term}" for w, term in each if w) or "0" for each in sums])
        print(json.dumps({"systems": systems}), flush=True)
