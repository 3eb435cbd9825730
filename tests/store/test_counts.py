from collections import Counter

import numpy as np
import pytest

from srcore.store.bins import COMPLEXITY_EDGES, FAILED, ErrorBins, complexity_bins
from srcore.store.counts import Axis, Counts


def cells(counts):
    return {
        (counts.rows[row], counts.bins[column]): counts.table[row, column]
        for row, column in zip(*counts.table.nonzero(), strict=True)
    }


@pytest.mark.parametrize("seed", range(20))
def test_counts_add_up_and_survive_storage(seed):
    random = np.random.default_rng(seed)
    expected, parts = Counter(), []
    for length in random.integers(0, 300, 3):
        rows, bins = random.integers(0, 12, length), random.integers(0, random.integers(1, FAILED), length)
        expected.update(zip(rows, bins, strict=True))
        parts.append(Counts.from_bytes(Counts.of(Axis.dense(rows), Axis.sparse(bins)).to_bytes()))
    assert cells(Counts.from_bytes(Counts.sum(parts).to_bytes())) == expected


@pytest.mark.parametrize("count", [255, 256, 2**16, 2**32, 2**50])
def test_a_cell_holds_any_count(count):
    counts = Counts(np.array([700]), np.array([3, 5000]), np.array([[1, count]]))
    assert cells(Counts.from_bytes(counts.to_bytes())) == {(700, 3): 1, (700, 5000): count}


@pytest.mark.parametrize("anchor", [-35.0, 0.25, 38.0])
def test_every_error_lies_between_the_edges_of_its_bin(anchor):
    random = np.random.default_rng(0)
    errors = np.concatenate([random.uniform(-40, 40, 5000), random.normal(anchor, 0.01, 5000), [anchor]])
    bins = ErrorBins(anchor, -50.0)
    found = bins.of(errors.astype(np.float32))
    assert (bins.edges[found] <= errors + 1e-5).all() and (errors - 1e-5 <= bins.edges[found + 1]).all()


def test_only_nan_counts_as_failed():
    bins = ErrorBins(0.0, -12.0)
    found = bins.of(np.array([np.nan, -np.nan, np.inf, 300, -np.inf, -12], np.float32))
    assert found.tolist()[:4] == [FAILED, FAILED, FAILED - 1, FAILED - 1]
    assert found[4] == found[5]


def test_every_complexity_lies_in_its_bin():
    complexities = np.arange(2**16, dtype=np.uint16)
    found = complexity_bins(complexities)
    assert ((COMPLEXITY_EDGES[found] <= complexities) & (complexities < COMPLEXITY_EDGES[found + 1])).all()
    assert found[:128].tolist() == list(range(128))
