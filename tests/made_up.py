"""Tables and formulas for tests that need no search."""

import numpy as np

from srcore.expressions.operators import OPERATORS
from srcore.expressions.origins import Origin
from srcore.expressions.parsing import parse
from srcore.expressions.tree import Call, Literal, Parameter, Variable, evaluate, size, with_constants
from srcore.fitting.template import Template
from srcore.kernels.constraints import Constraint, violation
from srcore.problem.dataset import Dataset
from srcore.problem.domain import training_domain
from srcore.problem.losses import Loss
from srcore.problem.model import Model, Scores
from srcore.problem.settings import Settings

CLASS_LOSSES = [loss for loss in Loss if loss.classifies]


def dataset(y, weights=1.0, held_out=False, **columns):
    """As under a header, the first row is row 2 of its file."""
    rows, x = len(y), np.array(list(columns.values()), dtype=float)
    return Dataset(
        tuple(columns), "y", x, y, np.full(rows, weights), np.full(rows, held_out), np.arange(rows) + 2
    )


def formula(text, data):
    return parse(text, data.inputs)


def as_found(tree):
    """With whole and half numbers as literals, and the others as parameters."""
    return with_constants(tree, lambda value: (Parameter if 2 * value % 1 else Literal)(value))


def model(id, text, data):
    tree = as_found(formula(text, data))
    error = tree_error(tree, data, ~data.held_out, Settings())
    return Model(id, tree, Scores(size(tree), size(tree), error, None), next(iter(Origin)), 0.0)


def random_formula(random, height):
    """Of two inputs, over every operator."""
    if height == 1 or random.random() < 0.1:
        if random.random() < 0.7:
            return Variable(int(random.integers(2)))
        return Parameter(float(random.choice([2, -1, 0.5, random.uniform(-3, 3)])))
    operator = OPERATORS[random.integers(len(OPERATORS))]
    return Call(operator, tuple(random_formula(random, height - 1) for _ in range(operator.arity)))


def template(text, names):
    """With every number open."""
    return Template.of(with_constants(parse(text, names), Parameter), len(names))


def has_pole(tree, data):
    return violation(tree, training_domain(data), Constraint.NO_POLE) is not None


def tree_error(tree, data, rows, settings):
    return settings.objective.error(evaluate(tree, data.x)[rows], data.y[rows], data.weights[rows])
