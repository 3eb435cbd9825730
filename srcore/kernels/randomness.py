"""Random numbers and hashes. The state belongs to an island, so seeds hold under threads."""

import numpy as np

from srcore.kernels.compiler import inlined
from srcore.kernels.layout import Record

_STEP = np.uint64(0x9E3779B97F4A7C15)
_ODD = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


@inlined
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> _HALF)) * _ODD
    bits = (bits ^ (bits >> _HALF)) * _ODD
    return bits ^ (bits >> _HALF)


@inlined
def mix(first: int, second: int) -> np.int64:
    """A hash of two integers."""
    bits = (np.uint64(first) * _STEP + np.uint64(second)) * _ODD
    return np.int64(bits ^ (bits >> _HALF))


@inlined
def random_bits(random: Record) -> np.uint64:
    random.state += _STEP
    return _scramble(random.state)


@inlined
def uniform(random: Record) -> float:
    """From 0 up to, but not including, 1."""
    return float(np.int64(random_bits(random) >> np.uint64(11))) * 2.0**-53


@inlined
def chance(random: Record, probability: float) -> bool:
    return uniform(random) < probability


@inlined
def below(random: Record, count: int) -> int:
    return int(uniform(random) * count)


@inlined
def bell(random: Record) -> float:
    """Bell-shaped about 0, with a standard deviation of 1."""
    return 2.0 * (uniform(random) + uniform(random) + uniform(random)) - 3.0


@inlined
def sign(random: Record) -> float:
    return 1.0 if chance(random, 0.5) else -1.0
