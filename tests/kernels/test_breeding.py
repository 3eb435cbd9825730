import numpy as np
import pytest

from srcore.expressions.tree import Call, nodes, size
from srcore.kernels.evolution.initialisation import push_random_tree
from srcore.kernels.evolution.pareto import vary
from srcore.kernels.evolution.selection import offer, tournament
from srcore.kernels.translation import read_program
from tests.searching import dataset_of, island_of, program_of, random_trees

DATASET = dataset_of(lambda a, b, c: a * b)


def leaf_depths(tree):
    return (
        {1 + depth for part in tree.operands for depth in leaf_depths(part)}
        if isinstance(tree, Call)
        else {1}
    )


@pytest.mark.parametrize(("full", "depths"), [(True, {4}), (False, {2, 3, 4})])
def test_full_trees_are_level_and_grown_ones_ragged(full, depths):
    state, found = island_of(DATASET).state, set()
    for _ in range(50):
        state["child"]["size"] = 0
        push_random_tree(state, state["child"], 4, full)
        found |= leaf_depths(read_program(state["child"]))
    assert found == depths


def test_every_variation_makes_a_well_formed_tree():
    island, origins = island_of(DATASET), set()
    state, child = island.state, island.state["child"]
    parents = [program_of(tree) for tree in random_trees(60)]
    for parent in parents:
        offer(state["archive"], parent)
    for parent in parents * 30:
        origins.add(vary(state, island.data, parent, state["archive"]))
        lengths = [size(node) for node in nodes(read_program(child))]
        assert child["length"][: child["size"]].tolist() == lengths
    assert len(origins) == 8


def test_a_large_tournament_returns_the_whole_front_and_nothing_else():
    state, random = island_of(DATASET).state, np.random.default_rng(0)
    pool, errors, complexities = state["archive"], random.random(30), random.integers(1, 12, 30)
    pool["count"], pool["fitness"][:30], pool["complexity"][:30] = 30, errors, complexities
    front = {
        each
        for each in range(30)
        if not ((errors < errors[each]) & (complexities <= complexities[each])).any()
    }
    assert {tournament(state, pool, 1000) for _ in range(500)} == front
