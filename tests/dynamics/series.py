"""Made-up series in time."""

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

from srcore.dynamics.choosing import Chooser
from srcore.dynamics.preparation import study_of
from srcore.dynamics.rules import Rules
from srcore.estimators.frames import table_of
from srcore.expressions.parsing import parse
from srcore.expressions.tree import Parameter, with_constants
from srcore.tables.recipe import Recipe


def predators(_, y):
    return [1.1 * y[0] - 0.4 * y[0] * y[1], 0.25 * y[0] * y[1] - 0.7 * y[1]]


def exact(rates, start, time, **options):
    return solve_ivp(rates, (time[0], time[-1]), start, "LSODA", time, rtol=1e-10, atol=1e-12, **options).y


def frame(rates, start, time, noise=0.0, relative=0.0, names="xyz", seed=0, **options):
    values, random = exact(rates, start, time, **options), np.random.default_rng(seed)
    values = values * random.normal(1, relative, values.shape) + random.normal(0, noise, values.shape)
    return pd.DataFrame({"t": time, **dict(zip(names, values, strict=False))})


def study(table, rates="xy", **recipe):
    return study_of(table_of(table), Recipe(time="t", rates=tuple(rates), **recipe), 0)[0]


def trees(names, *formulas):
    return [with_constants(parse(each, names), Parameter) for each in formulas]


def chosen(study, fronts=None, fits=30):
    chooser = Chooser(study.short_track, [Rules()] * len(study.names.measured))
    if fronts:
        chooser.offer(fronts)
    chooser.search(lambda: chooser.fits >= fits)
    return chooser.solution(study, thorough=True)
