"""gplearn, in an environment of its own. Reads one JSON job a line and answers each with a line."""

import json
import sys

import numpy as np
from gplearn.genetic import SymbolicClassifier

FUNCTIONS = ("add", "sub", "mul", "div", "sqrt", "log", "sin", "cos")

if __name__ == "__main__":
    for line in sys.stdin:
        job = json.loads(line)
        rows = np.loadtxt(job["file"], delimiter=",", skiprows=1)
        model = SymbolicClassifier(function_set=FUNCTIONS, random_state=job["seed"])
        probabilities = model.fit(rows[:, :-1], rows[:, -1]).predict_proba(np.array(job["test"]))
        print(json.dumps({"probabilities": probabilities.tolist()}), flush=True)
