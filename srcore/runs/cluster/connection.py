"""Reaching a scheduler, or saying why that failed."""

import asyncio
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
        with ThreadPoolExecutor(1) as thread:  # in a notebook, this thread has an event loop already
            thread.submit(asyncio.run, _greet(address)).result()
        client = Client(address, timeout=ANSWER_SECONDS, set_as_default=False)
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


async def _greet(address: str) -> None:
    """A Dask client would wait for ever on a port where something else listens, such as Dask's dashboard."""
    from distributed import Security
    from distributed.comm import connect

    greeting = connect(address, timeout=2 * ANSWER_SECONDS, **Security().get_connection_args("client"))
    try:
        (await asyncio.wait_for(greeting, ANSWER_SECONDS)).abort()
    except TimeoutError:
        raise TimeoutError(f"none answered within {ANSWER_SECONDS} seconds") from None
