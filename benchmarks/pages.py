"""How quickly the list of runs and a library open, while a search takes one core.

    python -m benchmarks.pages [FILE]

It needs the `test` extra, Chromium and chromedriver. Twenty runs are searched, on FILE or on a made-up table,
and copied until there are 1,000. Each page is opened by its address, in a browser that has been there before.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from selenium import webdriver

from benchmarks.dashboard import chromium
from benchmarks.library import PLANTED, plant, run_on, searched
from srcore.problem.settings import Settings
from srcore.store.catalog import open_run
from srcore.store.listing import entries

POOLED, VISITS, IDLE_SECONDS = 20, 5, 10
_PROGRAM = [sys.executable, "-m", "paretoscope"]
_WAIT = """
const [selector, done] = arguments;
const look = () => (document.querySelector(selector) ? done(performance.now() / 1000) : setTimeout(look, 20));
look();
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--home", help="keep the runs in this folder, and use those that it has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PARETOSCOPE_HOME"] = options.home or scratch
        plant(made_up := Path(scratch, "table.csv"), PLANTED[2][1], 0)
        if not entries():
            searched(run_on(options.file or made_up, Settings(guesses=40_000, workers=1, seed=1)), POOLED)
        pooled = [each for each in entries() if not each.id[-1].isdigit()][-POOLED:]
        for total in 300, 1000:
            for number in range(len(entries()), total):
                original = pooled[number % len(pooled)].folder
                shutil.copytree(original, original.with_name(f"{original.name}-{number}"))
            if len(entries()) == 300:
                _time_the_command()
        with _searching(made_up), _dashboard() as (server, address), chromium() as browser:
            browser.get(address)
            origin = address.partition("/?")[0]
            time.sleep(8)  # the server's spare process loads the kernels
            _open(browser, "The list of 1,000 runs", origin, ".run-name")
            _idle(browser, server)
            library = f"{origin}/library?runs={','.join(each.id for each in pooled)}"
            _open(browser, f"A library of {POOLED} runs", library, "#library-plot .point", pooled[0].id)


def _time_the_command() -> None:
    time.sleep(2)  # fresh files are not trusted to stay as they are
    for title in "the first time", "again":
        start = time.perf_counter()
        subprocess.run([*_PROGRAM, "runs", "--json"], check=True, stdout=subprocess.DEVNULL)
        print(f"runs --json of 300 runs, {title}: {time.perf_counter() - start:.2f} s", flush=True)


@contextmanager
def _searching(table: Path) -> Iterator[None]:
    command = [*_PROGRAM, "search", str(table), "--workers=1", "--seconds=600"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as search:
        try:
            yield
        finally:
            search.kill()


@contextmanager
def _dashboard() -> Iterator[tuple[psutil.Process, str]]:
    command = [*_PROGRAM, "serve", "--port=0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield psutil.Process(server.pid), re.findall(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def _open(browser: webdriver.Chrome, title: str, address: str, selector: str, touched: str = "") -> None:
    seconds = []
    for visit in range(VISITS):
        browser.get("about:blank")
        if touched:
            open_run(touched).rename(f"visit {visit}")  # so that the server pools the runs again
        browser.get(address)
        seconds.append(browser.execute_async_script(_WAIT, selector))
        time.sleep(1)
    print(f"{title}: first {seconds[0]:.2f} s, median {statistics.median(seconds):.2f} s", flush=True)


def _idle(browser: webdriver.Chrome, server: psutil.Process) -> None:
    sides = {
        "server": [server],
        "browser": psutil.Process(browser.service.process.pid).children(recursive=True),
    }

    def used() -> list[float]:
        return [
            sum(sum(each.cpu_times()[:2]) for each in side if each.is_running()) for side in sides.values()
        ]

    before = used()
    time.sleep(IDLE_SECONDS)
    for name, start, end in zip(sides, before, used(), strict=True):
        print(f"While it idles, the {name} takes {(end - start) / IDLE_SECONDS:.1%} of a core", flush=True)


if __name__ == "__main__":
    main()
