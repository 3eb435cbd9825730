"""Time and memory from a large CSV to a first front: `python -m benchmarks.scale`"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.engines import save


def measure(rows: int, folder: Path) -> str:
    random = np.random.default_rng(0)
    x = random.uniform(1, 5, (9, rows))
    y = x[0] * x[1] / x[2] + np.sin(x[3]) + 0.1 * random.standard_normal(rows)
    file = save(np.column_stack([*x, y]), folder / "table.csv")
    command = [sys.executable, "-m", "paretoscope", "search", str(file), "--seconds", "1", "--json"]
    environment = os.environ | {"PARETOSCOPE_HOME": str(folder / "runs")}
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The search failed on {rows:,} rows.")
    seconds, megabytes = time.perf_counter() - start, file.stat().st_size / 1e6
    return f"{rows:>9,} rows, {megabytes:.0f} MB: {seconds:.1f} s, {usage.ru_maxrss / 1000:.0f} MB of memory"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for count in (100_000, 1_000_000):
            print(measure(count, Path(scratch)))
