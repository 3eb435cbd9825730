import os
import subprocess
import sys


def folder_for(**environment):
    ask = "from srcore.kernels.toolchain.cache import folder; print(folder())"
    return subprocess.check_output([sys.executable, "-c", ask], env=os.environ | environment)


def test_code_compiled_for_one_processor_is_not_found_by_another():
    assert folder_for() == folder_for() != folder_for(NUMBA_CPU_NAME="generic")
