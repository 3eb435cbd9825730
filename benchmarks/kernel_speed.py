"""Evaluation and the search loop, against Operon's: `python -m benchmarks.kernel_speed OPERON_PYTHON...`"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numba import njit

from benchmarks.engines import Peer, save
from srcore.expressions.operators import operator_named
from srcore.expressions.tokens import to_tokens
from srcore.expressions.tree import Call, Parameter, Tree, Variable
from srcore.kernels import layout
from srcore.kernels.compiler import address
from srcore.kernels.translation import write_program
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.search.search import Search
from srcore.workbench.prediction import predict

ROWS, INPUTS, TREES, REPEATS, SECONDS = 1000, 5, 200, 200, 3
OPERATOR_SETS = {"arithmetic": ("add", "sub", "mul", "div"), "full set": Settings().operators}


def random_tree(random: np.random.Generator, operators: tuple[str, ...], size: int) -> Tree:
    fitting = [each for each in map(operator_named, operators) if each.arity < size]
    if not fitting:
        return (
            Variable(int(random.integers(INPUTS)))
            if random.random() < 0.75
            else Parameter(random.uniform(1, 3))
        )
    operator = fitting[random.integers(len(fitting))]
    if operator.arity == 1:
        return Call(operator, (random_tree(random, operators, size - 1),))
    left = 1 + 2 * int(random.integers((size - 1) // 2))
    return Call(
        operator, (random_tree(random, operators, left), random_tree(random, operators, size - 1 - left))
    )


@njit
def predict_all(programs: np.ndarray, sheet: np.ndarray, stack: np.ndarray) -> None:
    for program in programs:
        predict(program, program.size - 1, sheet, layout.DESIGN, address(stack, 0))


def our_evaluation(search: Search, trees: list[Tree]) -> float:
    programs, stack = np.zeros(len(trees), dtype=layout.PROGRAM), np.zeros(layout.MAX_NODES, dtype=np.int64)
    for tree, program in zip(trees, programs, strict=True):
        write_program(tree, program)
    best = np.inf
    for _ in range(REPEATS):
        start = time.perf_counter()
        predict_all(programs, search.islands[0].data.single[layout.WORKING], stack)
        best = min(best, time.perf_counter() - start)
    return best


def our_loop(search: Search) -> tuple[float, float]:
    """Guesses a second, and their mean size without the four nodes of scale and offset."""
    sizes = []
    with ThreadPoolExecutor(1) as executor:
        for seconds in (1, SECONDS):
            sizes, start = [], time.perf_counter()
            while time.perf_counter() - start < seconds:
                sizes.append(search.advance(executor).batches[0].guesses["size"])
    return sum(map(len, sizes)) / (time.perf_counter() - start), float(np.concatenate(sizes).mean()) - 4


def their_loop(peer: Peer, file: Path, operators: tuple[str, ...], size: float) -> dict[str, float]:
    """Operon's rate with the limit on length that brings its mean size nearest to ours."""
    length, trials = round(2 * size), []
    for seed in range(1, 9):
        trials.append(peer.ask("loop", file, operators=operators, seconds=SECONDS, seed=seed, length=length))
        if abs(trials[-1]["size"] - size) < 1:
            break
        length = min(round(length * (size / trials[-1]["size"]) ** 0.7), 100)
    return min(trials, key=lambda trial: abs(trial["size"] - size))


def main(pythons: list[str]) -> None:
    random = np.random.default_rng(0)
    x = random.uniform(1, 5, (INPUTS, ROWS))
    y = np.sin(x[0] * x[1]) + np.abs(x[2] - 3) * np.tanh(x[3] - x[4]) + 0.1 * random.standard_normal(ROWS)
    dataset = Dataset(tuple("abcde"), "y", x, y, np.ones(ROWS), np.zeros(ROWS, dtype=bool), np.arange(ROWS))
    peers = {python: Peer("operon", python) for python in pythons}
    with tempfile.TemporaryDirectory() as folder:
        file = save(np.column_stack([*x, y]), Path(folder) / "table.csv")
        for name, operators in OPERATOR_SETS.items():
            search = Search(dataset, Settings(operators=operators, fit_constants=False, workers=1, seed=1))
            trees = [random_tree(random, operators, 21 + 2 * (index % 3)) for index in range(TREES)]
            tokens = [to_tokens(tree) for tree in trees]
            seconds, (rate, size) = our_evaluation(search, trees), our_loop(search)
            nodes = sum(map(len, tokens)) * ROWS / 1e9
            print(f"{name}: {nodes / seconds:.1f} G nodes/s; {rate:,.0f} guesses/s at size {size:.1f}")
            for python, peer in peers.items():
                theirs = peer.ask("evaluation", file, trees=tokens, repeats=REPEATS)["seconds"]
                loop = their_loop(peer, file, operators, size)
                print(
                    f"  {python}: {nodes / theirs:.1f} G nodes/s (ratio {theirs / seconds:.2f}); "
                    f"{loop['rate']:,.0f} guesses/s at size {loop['size']:.1f} "
                    f"(ratio {rate / loop['rate']:.2f})"
                )


if __name__ == "__main__":
    main(sys.argv[1:])
