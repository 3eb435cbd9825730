import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.tree import Call, Parameter, Variable, call, evaluate
from srcore.kernels.translation import read_program
from srcore.problem.settings import Settings, Strategy
from srcore.search.search import Search
from srcore.search.snapshots import Snapshot, Unsound, is_sound
from tests.searching import dataset_of

DATASET = dataset_of(lambda a, b, c: np.sin(a * b) + c, noise=0.1, rows=100)


def searched(checkpoint=None, guesses=6000, **settings):
    guesses += checkpoint.guesses if checkpoint else 0
    search = Search(DATASET, Settings(guesses=guesses, workers=1, seed=1, **settings), checkpoint)
    with ThreadPoolExecutor(1) as thread:
        while not search.ending:
            search.advance(thread)
    return search


def members(search, pool):
    pool = search.islands[0].state[pool]
    return [read_program(program) for program in pool["member"][: pool["count"]]]


def by_hand(nodes, constants=(), sizes=None, **head):
    sizes = sizes or [len(nodes)]
    head = {
        "operators": ["sin", "add"],
        "pools": {"archive": len(sizes)},
        "nodes": len(nodes),
        "life": {},
    } | head
    arrays = np.array(sizes, "u1"), np.array(nodes, "<i4"), np.array(constants, "<f8")
    return zlib.compress(json.dumps(head).encode() + b"\n" + b"".join(map(bytes, arrays)))


@pytest.fixture(scope="module")
def first():
    return searched()


def test_a_snapshot_holds_both_pools_exactly(first):
    pools = Snapshot.from_bytes(first.checkpoint().snapshots[0], 3).trees()
    for name in ("population", "archive"):
        assert set(pools[name]) == set(members(first, name)) != set()


def test_populations_carry_on(first):
    def errors(search, pool):
        return np.array([np.std(evaluate(tree, DATASET.x) - DATASET.y) for tree in members(search, pool)])

    count = len(members(first, "population")) + len(members(first, "archive")) + len(first.front)
    second = searched(first.checkpoint(), count)
    for pool in ("population", "archive"):
        before, after = errors(first, pool), errors(second, pool)
        assert (after <= np.nanmedian(before)).sum() > 0.35 * len(before)
    assert second.islands[0].state["epoch"] == first.islands[0].state["epoch"]


def test_a_search_that_ends_while_restoring_keeps_its_snapshot(first):
    assert searched(first.checkpoint(), 5).checkpoint().snapshots == first.checkpoint().snapshots


def test_a_climber_carries_on():
    before = searched(guesses=2000, strategy=Strategy.HILL_CLIMB)
    after = searched(before.checkpoint(), 1, strategy=Strategy.HILL_CLIMB)
    (old,), (new,) = members(before, "population"), members(after, "population")
    assert np.corrcoef(evaluate(old, DATASET.x), evaluate(new, DATASET.x))[0, 1] > 0.99


def test_operators_go_by_name():
    trees = Snapshot.from_bytes(by_hand([2, -2, -1, -3], [1.5]), 3).trees()
    assert trees == {"archive": [call("add", call("sin", Variable(2)), Parameter(1.5))]}


@pytest.mark.parametrize(
    "stored",
    [
        b"",
        by_hand([3]),
        by_hand([0, -4]),
        by_hand([0, -3]),
        by_hand([0, 0]),
        by_hand([0, 0, -3, 0], sizes=[1, 3]),
        by_hand([-1]),
        by_hand([-1], [np.nan]),
        by_hand([0] + [-2] * 150),
        by_hand([0], operators=["system"]),
        by_hand([0], life={"epoch_size": -5}),
    ],
    ids=range(11),
)
def test_unsound_bytes_are_refused(stored):
    with pytest.raises(Unsound):
        Snapshot.from_bytes(stored, 3)


def test_whatever_passes_the_check_is_made_of_whole_formulas():
    random, passed = np.random.default_rng(0), 0
    for _ in range(1500):
        sizes = random.integers(1, 4, 2).tolist()
        nodes = random.integers(-4, 4, sum(sizes))
        try:
            snapshot = Snapshot.from_bytes(by_hand(nodes, [1.0] * int((nodes == -1).sum()), sizes), 3)
        except Unsound:
            continue
        passed += 1
        assert [is_sound(tree, 3) for tree in snapshot.trees()["archive"]] == [True, True]
    assert passed > 10


def test_an_island_with_an_unsound_snapshot_starts_from_the_front(first):
    second = searched(replace(first.checkpoint(), snapshots=(by_hand([99]),)), len(first.front))
    least = min(np.std(evaluate(tree, DATASET.x) - DATASET.y) for tree in members(second, "archive"))
    assert least < 1.05 * first.front[-1].train_error


@pytest.mark.parametrize("tree", [Variable(3), Variable(-1), Call(call("add").operator, (Variable(0),))])
def test_a_damaged_model_never_reaches_a_kernel(first, tree):
    with pytest.raises(UserError, match="damaged"):
        searched(replace(first.checkpoint(), front=(replace(first.front[0], tree=tree),)))
