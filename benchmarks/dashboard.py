"""How quickly the dashboard answers while a search takes one core.

    python benchmarks/dashboard.py [FILE]

It needs the `test` extra, Chromium and chromedriver. Without a FILE it makes a table of 1,000 rows.
All times are taken inside the page.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

CLICKS = 40
WATCHED_SECONDS = 10

_WATCH = """
window.seen = {presses: [], draws: []};
addEventListener("pointerdown", (event) => seen.presses.push(event.timeStamp), true);
let drawn;
(function look() {
  const guesses = document.querySelector("#guess-plot .js-plotly-plot")?.data?.[0];
  if (guesses && guesses.x !== drawn) seen.draws.push(performance.now());
  drawn = guesses?.x;
  requestAnimationFrame(look);
})();
"""
_POINTS = """
const graph = document.querySelector("#front-plot .js-plotly-plot");
const {xaxis, yaxis} = graph._fullLayout, frame = graph.getBoundingClientRect();
const front = graph.data.find((trace) => trace.name === "training");
const shown = document.getElementById("model-formula").dataset.model;
return front.customdata.map((id, index) => ({
  id,
  x: frame.left + xaxis._offset + xaxis.d2p(front.x[index]),
  y: frame.top + yaxis._offset + yaxis.d2p(front.y[index]),
})).filter((point) => point.id !== shown);
"""
_EXPECT = """
const id = arguments[0];
const data = (plot) => document.querySelector(`#${plot} .js-plotly-plot`).data;
const before = [data("tree-plot"), data("fit-plot")];
window.answer = new Promise((done) => {
  const began = performance.now();
  let formula = null;
  (function look() {
    const now = performance.now(), since = now - seen.presses.at(-1);
    if (document.getElementById("model-formula").dataset.model === id) formula ??= since;
    if (formula && data("tree-plot") !== before[0] && data("fit-plot") !== before[1]) done([formula, since]);
    else if (now - began > 4000) done(null);
    else requestAnimationFrame(look);
  })();
});
"""
_OPENED = """
window.opened = new Promise(function look(done) {
  const drawn = (plot) => document.querySelector(`#${plot}-plot .js-plotly-plot`)?.data?.length;
  const written = document.querySelector(".verdict p");
  if (written && ["guess", "front", "tree", "fit"].every(drawn)) done(performance.now());
  else requestAnimationFrame(() => look(done));
});
"""
_PAYLOAD = """
return performance.getEntriesByType("resource")
  .filter((entry) => entry.startTime > arguments[0]).reduce((sum, entry) => sum + entry.transferSize, 0);
"""


def main() -> None:
    subprocess.run([sys.executable, "-c", "import srcore.search.search"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        table = sys.argv[1] if len(sys.argv) > 1 else _made_up_table(Path(scratch, "table.csv"))
        options = [table, "--port=0", "--no-browser", "--seconds=300", "--workers=1"]
        server = subprocess.Popen(
            [sys.executable, "-m", "paretoscope", "serve", *options],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PARETOSCOPE_HOME": scratch},
        )
        try:
            assert server.stdout
            with chromium() as browser:
                browser.get(address := re.findall(r"http://\S+", server.stdout.readline())[0])
                found = _measure(browser)
                run = f"{browser.current_url.partition('?')[0]}?{address.partition('?')[2]}"
                found["a run opens, median (s)"] = statistics.median(_open(browser, run) for _ in range(5))
            with chromium() as browser:
                time.sleep(2)  # until it has started
                found["in a new browser (s)"] = _open(browser, run)
            print(json.dumps(found, indent=1))
        finally:
            server.terminate()
            server.wait()


def _measure(browser: webdriver.Chrome) -> dict[str, Any]:
    wait = WebDriverWait(browser, 60, poll_frequency=0.25)
    start = wait.until(lambda _: browser.find_element("css selector", "#start:enabled"))
    time.sleep(3)
    browser.execute_script(_WATCH)
    start.click()
    wait.until(lambda _: browser.execute_script("return seen.draws.length"))
    time.sleep(3)
    began = browser.execute_script("performance.clearResourceTimings(); return performance.now()")
    time.sleep(WATCHED_SECONDS)
    seen, payload = browser.execute_script("return seen"), browser.execute_script(_PAYLOAD, began)
    draws = [moment for moment in seen["draws"] if moment > began]
    answers = [answer for answer in (_click_a_model(browser) for _ in range(CLICKS)) if answer]
    formulas, panels = np.array(answers).T / 1000
    return {
        "first points (s)": round((seen["draws"][0] - seen["presses"][0]) / 1000, 2),
        "refresh period, median (s)": round(statistics.median(np.diff(draws)) / 1000, 2),
        "one refresh (KB)": round(payload / len(draws) / 1000),
        "clicks that landed": f"{len(answers)} of {CLICKS}",
        "click to formula, median and most (s)": np.quantile(formulas, [0.5, 1]).round(2).tolist(),
        "click to tree and fit, median and most (s)": np.quantile(panels, [0.5, 1]).round(2).tolist(),
        "status at the end": browser.find_element("id", "run-status").text,
    }


def _open(browser: webdriver.Chrome, address: str) -> float:
    """Seconds until the formula, the verdict and all four plots are there."""
    browser.get("about:blank")
    script = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _OPENED})
    browser.get(address)
    browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)
    return round(browser.execute_script("return opened") / 1000, 2)


def _click_a_model(browser: webdriver.Chrome) -> list[float] | None:
    time.sleep(random.uniform(0.2, 0.7))  # so that clicks fall on every part of a refresh
    # The simpler half, since the search may displace a complex model between aiming and clicking.
    points = browser.execute_script(_POINTS)
    point = random.choice(points[: len(points) // 2 + 1])
    browser.execute_script(_EXPECT, point["id"])
    for kind in ("mousePressed", "mouseReleased"):
        event = {"type": kind, "x": point["x"], "y": point["y"], "button": "left", "clickCount": 1}
        browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)
    return browser.execute_script("return answer")


def _made_up_table(path: Path) -> str:
    generator = np.random.default_rng(0)
    a, b, c, d = x = generator.uniform(0.5, 3, (4, 1000))
    y = a * np.exp(-b / 2) + np.sin(2 * c) / d + generator.normal(0, 0.05, 1000)
    np.savetxt(path, np.column_stack([*x, y]), delimiter=",", header="a,b,c,d,y", comments="")
    return str(path)


def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("google-chrome") or ""
    for flag in ("headless", "disable-background-networking", "disable-gpu", "window-size=1440,1040"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


if __name__ == "__main__":
    main()
