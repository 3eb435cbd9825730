from contextlib import suppress

import numpy as np

from srcore.search.rounds import GUESS, Batch
from srcore.store.bins import ErrorBins
from srcore.store.pooled import Pooled
from srcore.store.shelf import make_shelf
from srcore.store.timeline import Layer, Timeline


def test_a_round_that_is_taken_back_leaves_no_counts(tmp_path):
    def add(count):
        batch = Batch(0, np.zeros(count, GUESS), ())
        Timeline(shelf).add(1.0, Pooled([batch], ErrorBins(0, -9)), 1e9)

    with make_shelf(tmp_path) as shelf:
        with suppress(OSError), shelf.transact():
            add(800)
            raise OSError
        add(80)
        assert Timeline(shelf).total().total == 80
        assert Timeline(shelf).over_time(Layer.ALL, None, 0, 1, 4, most_read=4)[1].total == 80
