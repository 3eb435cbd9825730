"""Whether a search would have to compile first."""

from srcore.kernels.cache import completion_mark


def is_compiled() -> bool:
    return completion_mark().exists()
