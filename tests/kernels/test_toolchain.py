import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from srcore.errors import UserError
from srcore.expressions.parsing import parse
from srcore.kernels.compiler import Feature
from srcore.kernels.constraints import Constraint, check, regions
from srcore.kernels.interpreter.evaluation import forward
from srcore.kernels.interpreter.programs import push_node
from srcore.kernels.toolchain import cache
from srcore.kernels.toolchain.building import build
from srcore.problem.domain import Domain
from srcore.problem.settings import Settings
from srcore.search.compilation import compile_search, printing_progress
from tests.searching import program_of

SMALL = push_node.name


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty cache."""
    path = tmp_path / cache.key()
    path.mkdir()
    monkeypatch.setattr(cache, "folder", lambda: path)
    return path


def compilers():
    children = (each for each in psutil.process_iter(["ppid", "cmdline"]) if each.info["ppid"] == os.getpid())
    return [each for each in children if "srcore.kernels.toolchain.backend" in (each.info["cmdline"] or ())]


def test_code_compiled_for_one_processor_is_not_found_by_another(monkeypatch):
    assert cache.key.__wrapped__() == cache.key()
    monkeypatch.setenv("NUMBA_CPU_NAME", "another")
    assert cache.key.__wrapped__() != cache.key()


def test_a_bare_script_compiles_the_same_code_with_no_cache_to_write_to_and_never_loads_numba(tmp_path):
    build([SMALL])
    (tmp_path / "file").touch()
    (tmp_path / "script.py").write_text("""
import sys, numpy
from srcore.kernels.interpreter.programs import push_node
from srcore.kernels.layout import PARAMETER, PROGRAM
program = numpy.zeros(1, PROGRAM)[0]
push_node(program, PARAMETER, 2.5)
print(program["value"][0], "numba" in sys.modules)
""")
    odd = {"XDG_CACHE_HOME": f"{tmp_path}/file/cache", "TMPDIR": str(tmp_path), "NUMBA_DISABLE_JIT": "1"}
    said = subprocess.check_output([sys.executable, tmp_path / "script.py"], env=os.environ | odd)
    assert said.split() == [b"2.5", b"False"]
    (compiled,) = tmp_path.glob("paretoscope-*/*/*.o")
    assert compiled.read_bytes() == (cache.folder() / compiled.name).read_bytes()


def test_a_damaged_file_counts_as_missing(folder):
    cache.write(folder, SMALL, b"object code")
    assert cache.read(SMALL) == b"object code"
    (file,) = folder.iterdir()
    for damaged in (file.read_bytes()[:-1], b""):
        file.write_bytes(damaged)
        assert cache.read(SMALL) is None


def test_it_waits_for_a_process_that_is_compiling_and_tells_how_far_that_is(folder):
    names, shares = ["first", "second"], []

    def as_the_other_process(share):
        assert not compilers()
        (folder / "compiling").touch()
        cache.write(folder, names[len(shares)], b"object code")
        shares.append(share)

    build(names, as_the_other_process)
    assert shares == [0, 0.5]


def test_it_takes_over_from_a_killed_process_and_ctrl_c_leaves_no_compiler(folder):
    (folder / "compiling").touch()
    os.utime(folder / "compiling", (0, 0))

    def interrupt(share):
        if compilers():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compile_search(Settings(), interrupt)
    assert not compilers() and not (folder / "compiling").exists()


def test_a_compiler_that_is_killed_is_reported(folder):
    with pytest.raises(UserError, match="could not be compiled"):
        build([SMALL], lambda share: [each.kill() for each in compilers()])


def test_other_versions_folders_go_once_they_are_long_unused(folder):
    old, recent, foreign = (folder.with_name(name) for name in ("0" * 16, "1" * 16, "notes"))
    for other, days in ((old, 40), (recent, 20), (foreign, 40)):
        other.mkdir()
        os.utime(other, (0, time.time() - days * 24 * 3600))
    cache.delete_unused()
    assert [each.exists() for each in (folder, old, recent, foreign)] == [True, False, True, True]


def test_a_feature_is_compiled_only_for_a_search_that_has_it(monkeypatch):
    asked = []
    monkeypatch.setattr("srcore.search.compilation.build", lambda names, *_: asked.append(names))
    for settings in (Settings(), Settings(form="a*f(x)"), Settings(increasing=("x",))):
        compile_search(settings)
    plain, with_form, with_rule = asked
    assert plain < with_form and plain < with_rule and with_form & with_rule == plain


def test_calling_a_kernel_that_was_left_out_is_an_error():
    region = regions.region_for(parse("x", ["x"]), Domain(np.ones((1, 3))), [0])
    with pytest.raises(RuntimeError, match="find_broken_rule"):
        check.check.linked(Feature.NONE)(region, Constraint.RULES.value, -1)


@pytest.mark.parametrize("sheet", [np.zeros((400, 8), int), np.zeros((400, 8))[:, ::2], np.zeros(8), None])
def test_an_argument_that_a_kernel_would_misread_is_refused(sheet):
    with pytest.raises(TypeError, match="forward expected a contiguous array"):
        forward(program_of(parse("x", ["x"])), sheet, 0, 4)


def test_progress_is_printed_in_tenths_and_only_when_there_is_some(capsys):
    with printing_progress():
        pass
    assert capsys.readouterr().err == ""
    with printing_progress() as tell:
        for share in (0, 0.05, 0.31, 0.33):
            tell(share)
    assert capsys.readouterr().err.endswith("once. 0% 30% 100%\n")
