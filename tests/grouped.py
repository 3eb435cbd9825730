"""Tables whose groups follow one law, each with numbers of its own."""

import numpy as np
import pandas as pd

HEIGHTS = np.array([1.5, 2.0, 2.6, 3.1, 3.9, 4.4])
RATES = np.array([0.9, 0.35, 0.6, 1.2, 0.5, 0.75])
LABELS = tuple("uvwxyz")


def decays(noise=0.0, rows=15, rates=RATES):
    """Its `mass` is twice each group's height."""
    random = np.random.default_rng(0)
    group, t = np.repeat(np.arange(len(LABELS)), rows), random.uniform(0, 4, len(LABELS) * rows)
    y = HEIGHTS[group] * np.exp(-np.broadcast_to(rates, len(LABELS))[group] * t)
    y += noise * random.standard_normal(len(t))
    return pd.DataFrame({"subject": np.array(LABELS)[group], "mass": 2 * HEIGHTS[group], "t": t, "y": y})


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def values_of(formula, frame):
    """By SymPy, as a user of the run document would work them out."""
    import sympy

    expression = sympy.parse_expr(formula)
    names = sorted(map(str, expression.free_symbols))
    return sympy.lambdify(names, expression)(*(frame[name].to_numpy() for name in names)) + np.zeros(
        len(frame)
    )
