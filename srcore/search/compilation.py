"""Compiling ahead of a search, with its progress told. As a program, it compiles every kernel."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from srcore.kernels.compiler import Feature, every_kernel
from srcore.kernels.constraints import check, hunting, intervals, measuring
from srcore.kernels.toolchain.building import Progress, build
from srcore.problem.settings import Settings, Strategy
from srcore.search.strategies import MAIN_LOOPS, features_of, main_loop


def compile_search(
    settings: Settings, progress: Progress = lambda share: None, politely: bool = False
) -> None:
    """Whatever the cache lacks for a search, its pilots, its random baseline and its checks. Then load it."""
    features = features_of(settings)
    strategies = Strategy.PARETO, Strategy.RANDOM, settings.strategy
    loops = [MAIN_LOOPS[each] for each in strategies if each in MAIN_LOOPS]
    checks = [check.check, intervals.bound_boxes, measuring.measure]
    ways_in = loops + checks + [hunting.draw_tests] * (Feature.RULES in features)
    build({kernel.name for each in ways_in for kernel in each.needs(features)}, progress, politely)
    main_loop(settings)


@contextmanager
def printing_progress() -> Iterator[Progress]:
    """On one line that only grows, which suits a terminal, a notebook and a log alike."""
    told = -1

    def say(words: str) -> None:
        print(words, end="", file=sys.stderr, flush=True)

    def tell(share: float) -> None:
        nonlocal told
        if (tenths := int(10 * share)) > told:
            say("paretoscope is compiling its engine. This is done once." * (told < 0) + f" {10 * tenths}%")
            told = tenths

    try:
        yield tell
        if told >= 0:
            tell(1)
    finally:
        if told >= 0:
            say("\n")


if __name__ == "__main__":
    with printing_progress() as printer:
        build([each.name for each in every_kernel()], printer)
