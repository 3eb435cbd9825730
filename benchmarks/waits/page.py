"""The waits on the page, in Chromium. From Start until Stop, a search takes one core."""

import os
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

from selenium import webdriver

from benchmarks.waits.bench import Bench, Refused, Wait
from srcore.store import marks
from srcore.store.run import Run

_READING_SECONDS = 4
"""For which a user looks at the form, or at a search, before the next step."""
_CLICKS = 7
_UNTIL = """
const done = arguments[0], $ = (selector) => document.querySelector(selector);
const data = (plot) => $(`#${plot}-plot .js-plotly-plot`)?.data;
const began = %s;
%s;
(function look() {
  if (%s) done((performance.now() - began) / 1000);
  else setTimeout(look, 10);
})();
"""
_FORM = "$('#start:enabled') && $('#summary')?.textContent"
_POINTS = "data('guess')?.length"
_PLOTS = "['guess', 'front', 'tree', 'fit'].every((plot) => data(plot)?.length)"
_TABS = {
    "residuals": ('[value="Residuals"], .tab-residuals', "#residual-plot .point"),
    "response curves": (".tab-explore, .tab-response", "#response-curves .point, #response-plot .point"),
    "a surface": ('[value="Surface"]', "#surface-plot .contour, #response-plot .contour"),
    "what if": ('[value="What if"], .tab-what-if', "#what-if-nearest td"),
    "checks": (".tab-checks", "#rivals td"),
    "constants": ('[value="Constants"], .tab-constants', "#constants td, #constants-table td"),
}


def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("google-chrome") or ""
    for flag in ("headless", "disable-background-networking", "disable-gpu", "window-size=1440,1040"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    browser = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    browser.set_script_timeout(90)
    return browser


def until(browser: webdriver.Chrome, condition: str, action: str = "") -> float:
    """Seconds from the action, or without one since the page was asked for."""
    return browser.execute_async_script(_UNTIL % ("performance.now()" if action else 0, action, condition))


@contextmanager
def serving(bench: Bench, **environment: str) -> Iterator[Callable[[str], str]]:
    """Gives the address of a path, with the token if there is one."""
    command = bench.command("serve {table} --port 0 --no-browser --seconds 600 --workers 1 --seed 1")
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=bench.environment | environment
    ) as server:
        try:
            origin, token = re.findall(r"(http://[^/]+)/new\??(\S*)", server.stdout.readline())[0]
            yield lambda path: f"{origin}{path}{'&' if '?' in path else '?'}{token}"
        finally:
            server.terminate()


class Visit:
    """One user's way through the dashboard. Each step takes those before it that it needs."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.home = bench, bench.crowded_home
        self.browser = bench.stack.enter_context(chromium())
        start = time.perf_counter()
        self.address = bench.stack.enter_context(serving(bench, PARETOSCOPE_HOME=self.home))
        self.opened("/new", _FORM)
        self.opening = time.perf_counter() - start
        time.sleep(_READING_SECONDS)

    def opened(self, path: str, condition: str, browser: webdriver.Chrome | None = None) -> float:
        (browser := browser or self.browser).get("about:blank")
        browser.get(self.address(path))
        return until(browser, condition)

    def upload(self) -> float:
        file = shutil.copy(self.bench.tables.table, self.bench.folder / "upload.csv")
        start = time.perf_counter()
        self.browser.find_element("id", "file-picker").send_keys(str(file))
        until(self.browser, f"$('#file-name').textContent.includes('upload') && {_FORM}")
        seconds = time.perf_counter() - start
        time.sleep(_READING_SECONDS / 2)
        return seconds

    @cached_property
    def started(self) -> tuple[float, str]:
        """The wait, and the run's id."""
        seconds = until(self.browser, _POINTS, "$('#start').click()")
        time.sleep(_READING_SECONDS)
        return seconds, re.findall(r"/runs/([\w-]+)", self.browser.current_url)[0]

    def click(self) -> float:
        """On the front's simpler models, which the search does not displace meanwhile."""
        _ = self.started
        seconds = []
        for click in range(_CLICKS):
            row = f"document.querySelectorAll('.model-row[data-model]')[{1 + click % 3}]"
            action = f"const row = {row}, id = row.dataset.model, tree = data('tree'); row.click()"
            shown = "$('#model-formula').dataset.model === id && data('tree') !== tree"
            seconds.append(until(self.browser, shown, action))
            time.sleep(0.2)
        return statistics.median(seconds)

    def mark(self) -> float:
        """Until the search has stored a model that it found under a mark, which the best ones break."""
        run = Run(Path(self.home, "runs", self.started[1]))
        if not self.browser.execute_script("return 'runPage' in window"):
            raise Refused("marks")
        mark = {"action": "mark", "tool": "decreasing", "factor": "2", "left": 0.5, "right": 3}
        act = "runPage.act({...arguments[0], model: runPage.model}).then(arguments[1])"
        if problem := self.browser.execute_async_script(act, mark).get("error"):
            raise RuntimeError(problem)
        start, before = time.perf_counter(), len(marks.read(run.results))
        self.browser.execute_async_script(act, {"action": "search-marks"})
        while not any(
            run.summary().state.improved_at > each.time + 1e-6 for each in marks.read(run.results)[before:]
        ):
            time.sleep(0.05)
        return time.perf_counter() - start

    def reopen(self) -> float:
        return statistics.median(self.opened(f"/runs/{self.started[1]}", _PLOTS) for _ in range(3))

    def new_browser(self) -> float:
        path = f"/runs/{self.started[1]}"
        with chromium() as browser:
            time.sleep(1)  # until it has started
            return self.opened(path, _PLOTS, browser)

    @cached_property
    def stop(self) -> float:
        self.opened(f"/runs/{self.started[1]}", _PLOTS)
        return until(self.browser, "!$('#stop')?.offsetParent", "$('#stop').click()")

    @cached_property
    def tabs(self) -> dict[str, float]:
        """Of the front's most complex model."""
        _ = self.stop
        last = "[...document.querySelectorAll('.model-row[data-model]')].at(-1)"
        until(self.browser, f"$('#model-formula').dataset.model === {last}.dataset.model", f"{last}.click()")
        seconds = {}
        for name, (control, result) in _TABS.items():
            time.sleep(0.4)
            seconds[name] = until(self.browser, f"$('{result}')", f"$('{control}').click()")
        return seconds

    def library(self, view: str, condition: str) -> float:
        return self.opened(f"/library?runs={','.join(self.bench.pooled)}{view}", condition)


def _first_start(bench: Bench) -> float:
    """With nothing compiled: from the command to the first points, with Start pressed at once."""
    with chromium() as browser:
        start = time.perf_counter()
        with serving(bench, XDG_CACHE_HOME=str(bench.folder / "empty-cache")) as address:
            browser.get(address("/new"))
            until(browser, _FORM)
            until(browser, _POINTS, "$('#start').click()")
            return time.perf_counter() - start


def _on_a_visit(step: Callable[[Visit], float], bench: Bench) -> float:
    if Visit not in bench.kept:
        bench.kept[Visit] = Visit(bench)
    return step(bench.kept[Visit])


_STEPS: dict[str, Callable[[Visit], float]] = {
    "from serve to the form": lambda visit: visit.opening,
    "upload": Visit.upload,
    "Start to the first points": lambda visit: visit.started[0],
    "a click on a model": Visit.click,
    "a run opens": Visit.reopen,
    "a run opens in a new browser": Visit.new_browser,
    "from a mark to new models": Visit.mark,
    "Stop": lambda visit: visit.stop,
    **{f"tab, {name}": lambda visit, name=name: visit.tabs[name] for name in _TABS},
    "the list of runs": lambda visit: visit.opened("/", "$('.run-name')"),
    "the library": lambda visit: visit.library("", "$('#library-plot .point')"),
    "runs compared": lambda visit: visit.library("&view=compare", "$('#guess-plots .hm image')"),
}
WAITS = (
    Wait("page: first start, compiling included", _first_start, has_sizes=False),
    *(Wait(f"page: {name}", partial(_on_a_visit, step)) for name, step in _STEPS.items()),
)
