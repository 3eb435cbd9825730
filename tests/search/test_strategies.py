import numpy as np
import pytest

from srcore.expressions.origins import Origin
from srcore.search.strategies import mutation_rate
from tests.searching import dataset_of, rounds_of

DATASET = dataset_of(lambda a, b, c: a * np.exp(-b / c) + np.sqrt(a + c) / b + np.sin(a * b), noise=0.001)


def stream_of(rounds):
    return np.concatenate([batch.guesses for round in rounds for batch in round.batches])


@pytest.fixture(scope="module")
def random_rounds():
    return rounds_of(DATASET, 12_000, workers=2, strategy="random")


def test_random_guessing_neither_seeds_nor_breeds_nor_learns(random_rounds):
    assert set(stream_of(random_rounds)["origin"]) == {Origin.RANDOM}
    early, late = np.array_split(stream_of(rounds_of(DATASET, 6000, strategy="random"))["log_error"], 2)
    assert np.nanmedian(late) == pytest.approx(np.nanmedian(early), abs=0.05)


@pytest.mark.parametrize(
    ("strategy", "origin"), [("hill-climb", Origin.NODE_MUTATION), ("classic", Origin.CROSSOVER)]
)
def test_a_rival_strategy_beats_random_guessing(random_rounds, strategy, origin):
    rounds = rounds_of(DATASET, 12_000, strategy=strategy)
    assert np.bincount(stream_of(rounds)["origin"]).argmax() == origin
    assert rounds[-1].front[-1].train_error < 0.5 * random_rounds[-1].front[-1].train_error


def test_the_mutation_rate_halves_and_jumps_back():
    rates = [mutation_rate(round) for round in range(0, 18, 2)]
    assert rates == [1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64, 1 / 128, 1 / 256, 1 / 2]
    assert rounds_of(DATASET, 100, strategy="hill-climb")[0].batches[0].mutation_rate == 0.5


def test_parsimony_keeps_classic_formulas_small():
    sizes = [
        stream_of(rounds_of(DATASET, 5000, strategy="classic", parsimony=parsimony))["size"][-1000:].mean()
        for parsimony in (0, 0.2)
    ]
    assert sizes[1] < 0.7 * sizes[0]


@pytest.mark.parametrize("variety", ["age", "crowding"])
def test_a_third_objective_changes_who_breeds(variety):
    plain, varied = (stream_of(rounds_of(DATASET, 9000, variety=each)) for each in ("none", variety))
    assert plain[:100].tobytes() == varied[:100].tobytes()
    assert plain.tobytes() != varied.tobytes()
