"""Seconds from a click on each tab of the model panel until it shows the front's most complex model.

python -m benchmarks.tabs [ROWS]
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from selenium.webdriver.support.wait import WebDriverWait

from benchmarks.dashboard import chromium
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.store.run import Run
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe

_STEPS = {
    "Fit, residuals": ('[value="Residuals"]', "#residual-plot .point"),
    "Fit, whole front": ('[value="Whole front"]', "#row-error-plot .hm"),
    "Explore": (".tab-explore", "#response-curves > :last-child .point"),
    "Explore, surface": ('[value="Surface"]', "#surface-plot .contour"),
    "Explore, what if": ('[value="What if"]', "#what-if-nearest td"),
    "Compare": (".tab-compare", ".model-card:last-child .point"),
    "Compare, similar": ('[value="Similar"]', "#similar-list button"),
    "Checks": (".tab-checks", "#rivals td"),
    "Checks, until the trees are fitted": (".tab-checks", "#rivals .caption"),
    "Checks, constants": ('[value="Constants"]', "#constants td"),
}
_TIME = """
const [control, result, done] = arguments, start = performance.now();
document.querySelector(control).click();
const check = () =>
  (document.querySelector(result) ? done(performance.now() - start) : requestAnimationFrame(check));
check();
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PARETOSCOPE_HOME"] = scratch
        run = _search(Path(scratch, "table.parquet"), int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
        command = [sys.executable, "-m", "paretoscope", "serve", "--port=0", "--no-browser"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        try:
            assert server.stdout
            address, token = re.findall(r"(http://\S+)/\?(\S+)", server.stdout.readline())[0]
            _measure(address, token, run)
        finally:
            server.terminate()
            server.wait()


def _search(path: Path, rows: int) -> Run:
    random = np.random.default_rng(0)
    a, b, c, d, e, _ = x = random.uniform(0.5, 3, (6, rows))
    y = a * np.exp(-b / 2) + np.sin(2 * c) / d + np.tanh(e - a) + random.normal(0, 0.05, rows)
    pyarrow.parquet.write_table(pa.table([*x, y], names=list("abcdefy")), path)
    run = create(read_table(path), Recipe(), Settings(seconds=10, seed=1), path.name)
    drive(run.id)
    return run


def _measure(address: str, token: str, run: Run) -> None:
    front = run.summary().front
    print(f"{len(front)} models on the front; the last has {front[-1].size} nodes")
    with chromium() as browser:
        browser.set_script_timeout(120)
        browser.get(f"{address}/runs/{run.id}?{token}&model={front[0].id}")
        WebDriverWait(browser, 60).until(lambda _: browser.find_element("css selector", "#fit-plot .point"))
        time.sleep(4)
        overview = {"Fit": (f"#row-{front[-1].id}", f"#tree-plot .point:nth-child({front[-1].size})")}
        for name, selectors in (overview | _STEPS).items():
            print(f"{name}: {browser.execute_async_script(_TIME, *selectors) / 1000:.2f}", flush=True)
            time.sleep(0 if name == "Checks" else 1)


if __name__ == "__main__":
    main()
