"""The shapes that people fit every day. The search puts any part of a formula through one."""

import numpy as np

from srcore.expressions.parsing import parse
from srcore.kernels.constraints import demands
from srcore.kernels.translation import write_program
from srcore.problem.settings import Settings

SHAPES = {
    "line": "u - centre",
    "parabola": "(u - centre)**2",
    "power": "u**0.7",
    "logarithm": "log(u + centre)",
    "exponential": "exp((u - centre)/width)",
    "approach": "1 - exp(-1*u/centre)",
    "hyperbola": "1/(u - centre)",
    "saturation": "u/(u + centre)",
    "Hill": "1/(1 + (u/centre)**-1.7)",
    "sigmoid": "1/(1 + exp((u - centre)/width))",
    "peak": "exp(-1*((u - centre)/width)**2)",
    "resonance": "1/(1 + ((u - centre)/width)**2)",
    "wave": "cos((u - centre)/width)",
    "floor": "max(u, centre)",
    "ceiling": "min(u, centre)",
    "step": "step(u - centre)",
}
_TREES = [parse(text, ("u", "centre", "width")) for text in SHAPES.values()]


def write_shapes(settings: Settings, shapes: np.void) -> None:
    """Those that the settings' operators can spell."""
    for tree in _TREES:
        needs = demands(tree)
        if (
            needs.operators <= settings.admitted_operators
            and needs.has_fixed_power <= settings.fits_exponents
        ):
            write_program(tree, shapes["program"][shapes["count"]])
            shapes["count"] += 1
