"""Whether a long run, and a tab that watches all of it, stay small and quick.

    python -m benchmarks.long_run [--minutes 30] [--guesses 1e8] [--disk-budget 200]

One worker searches a made-up table until it is past both the minutes and the guesses. It needs the `test`
extra, Chromium and chromedriver. Times are taken inside the page, while the search goes on.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from selenium import webdriver

from benchmarks.waits.page import chromium
from srcore.store.catalog import list_runs, open_run
from srcore.store.run import Run

CHECKS = 15
"""How often in the minutes asked for the figures are taken."""

# It runs before the page's own scripts, and keeps nothing but what the next check takes away.
_WATCH = """
window.seen = {refreshes: [], answers: [], bytes: 0, asked: null, polled: null, opened: null};
window.guesses = () => document.querySelector("#guess-plot .js-plotly-plot");
window.until = (test) => new Promise((done) => {
  const began = performance.now();
  (function look() {
    const spent = performance.now() - began;
    if (test()) requestAnimationFrame(() => done((performance.now() - began) / 1000));
    else if (spent > 20000) done(null);
    else setTimeout(look, 10);
  })();
});
new PerformanceObserver((list) => list.getEntries().forEach((entry) => (seen.bytes += entry.transferSize)))
  .observe({type: "resource"});
const plainFetch = fetch;
window.fetch = (address, options) => {
  if (options?.body?.includes?.("run-answered.data")) seen.polled = performance.now();
  if (!options?.body?.includes?.("guess-plot-figure.data")) return plainFetch(address, options);
  const began = performance.now();
  seen.asked = seen.polled;
  return plainFetch(address, options).finally(() => seen.answers.push((performance.now() - began) / 1000));
};
const drawn = (id) => document.querySelector(`#${id} .js-plotly-plot`)?.data?.length;
const formula = () => document.querySelector("#model-formula[data-model]");
until(() => drawn("guess-plot") && drawn("front-plot") && formula())
  .then(() => (seen.opened = performance.now() / 1000));
"""
_FOLLOW = """
guesses().on("plotly_afterplot", () => {
  if (seen.asked) seen.refreshes.push((performance.now() - seen.asked) / 1000);
  seen.asked = null;
});
"""
_TAKE = """
const taken = [seen.refreshes, seen.answers, seen.bytes];
Object.assign(seen, {refreshes: [], answers: [], bytes: 0});
return taken;
"""
_CLICK = """
const row = [...document.querySelectorAll("#front-table .model-row")].slice(0, 3)
  .find((each) => each.getAttribute("aria-selected") !== "true");
for (const type of ["pointerdown", "click"]) row.dispatchEvent(new PointerEvent(type, {bubbles: true}));
return until(() => `row-${document.getElementById("model-formula").dataset.model}` === row.id);
"""
_ZOOM = """
const [start, end, whole] = arguments;
const width = () => { const x = guesses()._fullData[0].x ?? []; return x[x.length - 1] - x[0] || 0; };
Plotly.relayout(guesses(), {"xaxis.range[0]": start, "xaxis.range[1]": end});
return until(() => width() < whole / 2).then(async (seconds) => {
  document.getElementById("guess-plot-reset").click();
  await until(() => width() > whole / 2);
  return seconds;
});
"""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--guesses", type=float, default=1e8)
    parser.add_argument("--disk-budget", type=float, default=200, help="in MB")
    parser.add_argument("--at-most", type=float, default=60, help="minutes after which to end regardless")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PARETOSCOPE_HOME"] = scratch
        settings = ["--workers=1", "--seed=1", "--no-fit-constants", f"--disk-budget={options.disk_budget}"]
        table, seconds = _made_up_table(Path(scratch, "table.csv")), 60 * options.at_most + 600
        with (
            _command("search", table, f"--seconds={seconds}", *settings) as search,
            _command("serve", "--port=0", "--no-browser") as server,
            chromium() as browser,
        ):
            assert server.stdout
            address, token = re.findall(r"(http://\S+)\?(\S+)", server.stdout.readline())[0]
            while not any(each.state.rounds for each in list_runs()):
                if search.poll() is not None:
                    sys.exit("The search ended before its first round.")
                time.sleep(1)
            run = open_run(list_runs()[0].id)
            for thread in psutil.Process(search.pid).threads():  # as the dashboard starts its searches
                with suppress(ProcessLookupError):
                    os.setpriority(os.PRIO_PROCESS, thread.id, 10)
            browser.set_script_timeout(100)
            browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _WATCH})
            first_visit = _open(browser, f"{address}runs/{run.id}?{token}")
            print(f"page opens in a new browser, from a new server (s): {first_visit}", flush=True)
            browser.execute_script(_FOLLOW)
            checks = _watch(browser, run, {"search": search, "server": server}, options)
            for name, figure in chain(_over_the_run(checks).items(), _at_the_end(browser, run)):
                print(f"{name}: {figure}", flush=True)


def _watch(
    browser: webdriver.Chrome,
    run: Run,
    processes: dict[str, subprocess.Popen[str]],
    options: argparse.Namespace,
) -> list[dict[str, Any]]:
    checks = []
    while True:
        browser.execute_script(_TAKE)
        time.sleep(max(60 * options.minutes / CHECKS, 6))
        refreshes, answers, payload = browser.execute_script(_TAKE)
        click = browser.execute_script(_CLICK)
        browser.execute_cdp_cmd("HeapProfiler.collectGarbage", {})
        state = run.summary().state
        check = {
            "minutes": round(state.seconds / 60, 1),
            "million guesses": round(state.guesses / 1e6, 1),
            "disk MB": round(sum(_size(path) for path in run.folder.rglob("*")) / 1e6),
            **{
                f"{name} MB": round(psutil.Process(process.pid).memory_info().rss / 1e6)
                for name, process in processes.items()
            },
            "tab heap MB": round(browser.execute_cdp_cmd("Runtime.getHeapUsage", {})["usedSize"] / 1e6),
            "tab nodes": browser.execute_cdp_cmd("Memory.getDOMCounters", {})["nodes"],
            "refresh s": round(float(np.median(refreshes)), 2) if refreshes else None,
            "server's answer s": round(float(np.median(answers)), 2) if answers else None,
            "refresh KB": round(payload / len(refreshes) / 1e3) if refreshes else None,
            "click s": click and round(click, 2),
        }
        checks.append(check)
        print(json.dumps(check), file=sys.stderr, flush=True)
        enough = state.seconds >= 60 * options.minutes and state.guesses >= options.guesses
        if enough or state.seconds >= 60 * options.at_most or not state.live:
            return checks


def _over_the_run(checks: list[dict[str, Any]]) -> dict[str, Any]:
    """None stands for a check in which the page did not answer."""
    figures = {}
    for name in checks[0]:
        values = [check[name] for check in checks]
        most = None if None in values else max(values)
        figures[name] = (
            f"first {values[0]}, half way {values[len(values) // 2]}, last {values[-1]}, most {most}"
        )
    return figures


def _at_the_end(browser: webdriver.Chrome, run: Run) -> Iterator[tuple[str, Any]]:
    windows = {
        "an early tenth": (0.1, 0.2),
        "a late hundredth": (0.98, 0.99),
        "a late 10,000th": (0.99, 0.9901),
    }
    for name, (start, end) in windows.items():
        seconds = []
        for shift in 0, 1e-5, 2e-5:  # Dash ignores a zoom that equals the one before
            whole = run.summary().state.seconds
            seconds.append(browser.execute_script(_ZOOM, (start - shift) * whole, end * whole, whole))
        yield f"zoom to {name} (s)", [each and round(each, 2) for each in seconds]
    yield "page opens (s)", [_open(browser, browser.current_url) for _ in range(3)]
    with run.snapshot():
        state, totals = run.summary().state, run.stream.totals()
    yield "status", state.status
    yield "guesses, and guesses plotted", (state.guesses, totals.guesses)
    yield "only counts before (s)", round(totals.singles_since)
    yield "models", len(run.arrivals())


def _open(browser: webdriver.Chrome, address: str) -> float | None:
    """Seconds until both plots and the formula are drawn."""
    browser.get("about:blank")
    browser.get(address)
    seconds = browser.execute_script("return until(() => seen.opened).then(() => seen.opened)")
    return seconds and round(seconds, 2)


@contextmanager
def _command(*arguments: str) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "paretoscope", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        yield process
    finally:
        process.terminate()
        process.communicate()


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:  # folded into counts meanwhile
        return 0


def _made_up_table(path: Path) -> str:
    """With noise, so that no formula fits exactly and ends the search."""
    generator = np.random.default_rng(0)
    a, b, c, d = x = generator.uniform(0.5, 3, (4, 250))
    y = a * np.exp(-b / 2) + np.sin(2 * c) / d + generator.normal(0, 0.05, 250)
    np.savetxt(path, np.column_stack([*x, y]), delimiter=",", header="a,b,c,d,y", comments="")
    return str(path)


if __name__ == "__main__":
    main()
