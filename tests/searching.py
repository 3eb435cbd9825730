"""Tables, trees and searches for the engine's tests."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from srcore.expressions.operators import OPERATORS
from srcore.expressions.parsing import parse
from srcore.expressions.tree import Call, Parameter, Variable, evaluate
from srcore.kernels import layout
from srcore.kernels.algebra.terms import join_terms, split_into_terms
from srcore.kernels.optimiser.fitting import fit_parameters
from srcore.kernels.translation import read_program, write_program
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.search.search import Search

NAMES = ("a", "b", "c")
EVERY_OPERATOR = tuple(operator.name for operator in OPERATORS)


def dataset_of(law, rows=200, low=1.0, high=3.0, noise=0.0, held_out=0, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(low, high, (len(NAMES), rows))
    y = law(*x) + noise * random.standard_normal(rows)
    return Dataset(NAMES, "y", x, y, np.ones(rows), np.arange(rows) < held_out, np.arange(1, rows + 1))


def classes_of(log_odds, **options):
    dataset = dataset_of(log_odds, **options)
    dataset.y[:] = np.random.default_rng(1).logistic(size=len(dataset.y)) < dataset.y
    return dataset


def rounds_of(dataset, guesses=20_000, workers=1, seed=1, **settings):
    return rounds_under(dataset, Settings(guesses=guesses, workers=workers, seed=seed, **settings))


def rounds_under(dataset, settings):
    search, rounds = Search(dataset, settings), []
    with ThreadPoolExecutor(settings.workers) as executor:
        while not search.ending:
            rounds.append(search.advance(executor))
    return rounds


def island_of(dataset, **settings):
    return Search(dataset, Settings(workers=1, seed=1, **settings)).islands[0]


def program_of(tree):
    program = np.zeros(1, dtype=layout.PROGRAM)[0]
    write_program(tree, program)
    return program


def terms_of(island, formula):
    assert split_into_terms(island.state, program_of(parse(formula, NAMES)), island.state["terms"])
    return island.state["terms"]


def fitted(dataset, formula, double, **settings):
    island = island_of(dataset, **settings)
    terms, child = terms_of(island, formula), island.state["child"]
    fit_parameters(island.state, terms, island.data, layout.WORKING, double, 20, 1e-9)
    join_terms(island.state["rules"], terms, child)
    return evaluate(read_program(child), dataset.x)


def random_tree(random, height, operators=OPERATORS):
    if height == 1 or random.random() < 0.15:
        if random.random() < 0.7:
            return Variable(int(random.integers(len(NAMES))))
        return Parameter(float(random.choice([2, 0.5, random.uniform(-3, 3)])))
    operator = operators[random.integers(len(operators))]
    return Call(operator, tuple(random_tree(random, height - 1, operators) for _ in range(operator.arity)))


def random_trees(count, height=4, operators=OPERATORS):
    random = np.random.default_rng(count)
    return [random_tree(random, height, operators) for _ in range(count)]
