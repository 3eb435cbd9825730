"""Stored runs whose models a test dictates."""

import numpy as np

from srcore.expressions.origins import Origin
from srcore.expressions.parsing import parse
from srcore.problem.front import front_of
from srcore.problem.model import Model
from srcore.problem.scoring import Scorer
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.store import models
from srcore.store.state import Status
from srcore.store.writer import writing
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe


def table_file(path, seed=0, names="a,b,c,d,y"):
    """y is about 2*a/b + c, and d, which is of no use, takes both signs."""
    random = np.random.default_rng(seed)
    a, b, c, d = random.uniform(1, 3, (4, 120))
    y = 2 * a / b + c + random.normal(0, 0.05, 120)
    np.savetxt(path, np.column_stack([a, b, c, d - 2, y]), delimiter=",", header=names, comments="")
    return path


def triangle_file(path):
    """y is about a + b, which is below 1 in every row."""
    a, b, noise = np.random.default_rng(0).random((3, 400))
    rows = np.column_stack([a, b, a + b + noise / 100])[a + b < 1]
    np.savetxt(path, rows, delimiter=",", header="a,b,y", comments="")
    return path


def stored(path, formulas, recipe=None, **settings):
    run = create(read_table(path), recipe or Recipe(), Settings(**{"seed": 1} | settings), path.name)
    return finished(run, formulas)


def finished(run, formulas):
    found = []
    for number, formula in enumerate(formulas, 1):
        tree = parse(formula, run.about.inputs)
        scores = Scorer(run.dataset, run.about.settings).scores(tree)
        found.append(Model(f"m{number}", tree, scores, next(iter(Origin)), 0.0))
    front = tuple(model.id for model in front_of(found))
    with writing(run) as writer:
        models.add(run.results, found, 0, 1)
        writer.update(status=Status.FINISHED, front=front, recommended=front[-1] if front else None)
    return run
