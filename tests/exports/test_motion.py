"""Each export of differential equations is really run, by its language's own integrator."""

import ctypes
import sys
from dataclasses import replace

import numpy as np
import pytest

from srcore.dynamics.equations import Names
from srcore.dynamics.record import Misses, Solution
from srcore.exports import motion
from srcore.expressions.parsing import parse
from srcore.verdict.record import Verdict
from tests.dynamics.series import exact
from tests.exports.running import execute, program

NAMES = Names("when", ('end "x"\n', "state"), drivers=("idle", "if", "when"))
TREES = ("b - 0.3*max(a, 0.2) + u*sin(t)", "-a - 0.1*sqrt(b**2 + 1)")
MOTION = motion.Motion(
    "brisk-otter",
    NAMES,
    Solution(
        tuple(parse(each, ["a", "b", "idle", "u", "t"]) for each in TREES),
        0,
        (1.0, -0.5),
        Misses((0.1, 0.1), 0.99),
        None,
        Verdict(True, ()),
    ),
    (1.0, 4.0),
    (9.0, 0.7, 1.0),
    None,
)


def in_python(folder, system):
    (folder / "motion.py").write_text(motion.as_python(system), encoding="utf-8")
    return execute(folder, sys.executable, "motion.py").replace("]", "").split()[-2:]


def in_c(folder, system):
    (folder / "motion.c").write_text(motion.as_c(system), encoding="utf-8")
    execute(
        folder,
        program("cc"),
        *["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "motion.c", "-o", "m.so", "-lm"],
    )
    library, double = ctypes.CDLL(str(folder / "m.so")), ctypes.c_double
    state = (double * 2)(*(double * 2).in_dll(library, "START"))
    library.simulate(state, double(1), double(4), ctypes.c_long(3000), (double * 1)(0.7))
    return list(state)


def in_r(folder, system):
    if "TRUE" not in execute(folder, program("Rscript"), "-e", 'cat(requireNamespace("deSolve"))'):
        pytest.skip("R lacks deSolve")
    code = motion.as_r(system)
    usage = code.partition("Run it with: ")[2].splitlines()[0]
    (folder / "motion.R").write_text(f'{code}cat(sprintf("%.17g", {usage}[201, 2:3]))', encoding="utf-8")
    return execute(folder, "Rscript", "motion.R").split()


def in_octave(folder, system):
    (folder / "rates.m").write_text(code := motion.as_matlab(system), encoding="utf-8")
    usage = next(line for line in code.splitlines() if "ode45" in line).strip(" %")
    return execute(folder, program("octave-cli"), "--eval", f"{usage} printf('%.17g ', y(end, :))").split()


@pytest.mark.parametrize("run", [in_python, in_c, in_r, in_octave])
def test_an_export_integrates_to_the_same_end(run, tmp_path):
    def rates(t, y):
        return [y[1] - 0.3 * max(y[0], 0.2) + 0.7 * np.sin(t), -y[0] - 0.1 * np.hypot(y[1], 1)]

    end = exact(rates, [1, -0.5], np.array([1.0, 4.0]))[:, -1]
    assert list(map(float, run(tmp_path, MOTION))) == pytest.approx(end, abs=1e-4)


@pytest.mark.parametrize("run", [in_python, in_c, in_r, in_octave])
def test_an_emptied_tank_stays_empty(run, tmp_path):
    trees = tuple(parse(each, ["a", "b"]) for each in ("-2*sqrt(a)", "2*sqrt(a) - 1"))
    tank = replace(MOTION, solution=replace(MOTION.solution, trees=trees, start=(1.0, 0.0)))
    assert (tank.stopping, MOTION.stopping) == ([0], [])
    assert list(map(float, run(tmp_path, tank))) == pytest.approx([0, -2], abs=1e-4)
