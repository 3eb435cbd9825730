"""Ctrl-C as a request to stop. Signal handlers belong to the user's program, and are left alone."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait


def run_until_interrupted(jobs: Sequence[Callable[[], None]], stop: Callable[[], None]) -> None:
    """Each job gets a thread, so that an interrupt lands here and never halfway through a round."""
    interrupted = False
    with ThreadPoolExecutor(len(jobs), "fit") as threads:
        futures = []
        try:
            for job in jobs:
                futures.append(threads.submit(job))
            # Windows cannot interrupt a wait that has no timeout.
            while (state := wait(futures, 0.2, FIRST_EXCEPTION)).not_done:
                for future in state.done:
                    future.result()
        except KeyboardInterrupt:
            interrupted = True
            stop()
        except BaseException:
            stop()
            raise
    for future in futures:
        future.result()
    if interrupted:
        warnings.warn("The search was interrupted. The estimator keeps the front so far.", stacklevel=5)
