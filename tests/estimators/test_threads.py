import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from srcore import ParetoGPRegressor


def test_overlapping_fits_leave_the_process_as_it_was(table, noisy):
    first_began, second_began, first_ended = Event(), Event(), Event()

    def fit(began, awaited):
        def loss(y_true, y_pred):
            began.set()
            assert awaited.wait(300)
            return np.abs(y_true - y_pred).mean()

        ParetoGPRegressor(loss=loss, guesses=50).fit(table, noisy)

    ParetoGPRegressor(guesses=50).fit(table, noisy)  # loads every library that has a pool
    with threadpool_limits(2), ThreadPoolExecutor(2) as threads:
        before = sys.getswitchinterval(), threadpool_info()
        first = threads.submit(fit, first_began, second_began)
        first.add_done_callback(lambda _: first_ended.set())
        assert first_began.wait(300)
        threads.submit(fit, second_began, first_ended).result()
        first.result()
        assert (sys.getswitchinterval(), threadpool_info()) == before
