"""Reaching a scheduler, or saying why that failed."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from srcore.errors import UserError

ANSWER_SECONDS = 10
"""How long the scheduler may take to answer."""


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A Dask client."""
    try:
        from distributed import Client
    except ImportError as problem:
        raise UserError(
            "Searching on a cluster needs Dask. Install paretoscope with its extra: paretoscope[cluster]."
        ) from problem
    # Dask would log a traceback for each thing that the run reports in a sentence.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.batched").setLevel(logging.CRITICAL)
    try:
        _greet(address, ANSWER_SECONDS)
        client = Client(address, timeout=ANSWER_SECONDS, set_as_default=False, direct_to_workers=True)
    except Exception as problem:  # Dask has no one error for an address that is malformed or not its own
        raise UserError(
            f"Cannot reach a Dask scheduler at {address!r}: {str(problem).rstrip('.')}. "
            "Give the address that 'dask scheduler' prints, such as tcp://10.0.0.5:8786."
        ) from problem
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=2)


def is_in_reach(worker: str) -> bool:
    """Whether this machine can connect to it."""
    with suppress(Exception):
        _greet(worker, ANSWER_SECONDS / 5)
        return True
    return False


def _greet(address: str, seconds: float) -> None:
    """A Dask client would wait for ever on a port where something else listens, such as Dask's dashboard."""
    import asyncio  # slow to load, and every search imports this module

    from distributed import Security
    from distributed.comm import connect

    async def greeting() -> None:
        attempt = connect(address, timeout=2 * seconds, **Security().get_connection_args("client"))
        (await asyncio.wait_for(attempt, seconds)).abort()

    try:
        with ThreadPoolExecutor(1) as thread:  # in a notebook, this thread has an event loop already
            thread.submit(asyncio.run, greeting()).result()
    except TimeoutError:
        raise TimeoutError(f"none answered within {seconds} seconds") from None
