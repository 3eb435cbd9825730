import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest
from dash.testing.browser import Browser
from selenium import webdriver

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.store.catalog import delete_run, list_runs
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe


class Chromium(Browser):
    """Dash's test browser on the Chromium that is installed, with no traffic of its own."""

    def _get_chrome(self):
        names = ("chromium", "chromium-browser", "google-chrome")
        options = webdriver.ChromeOptions()
        options.binary_location = next(filter(None, map(shutil.which, names)), "")
        for flag in ("headless", "disable-background-networking", "disable-component-update", "disable-gpu"):
            options.add_argument(f"--{flag}")
        options.add_argument("--disable-dev-shm-usage")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
        window = {"width": 1440, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", window)
        return driver


@contextmanager
def serving(*arguments, prelude="", browser=False, **environment):
    """On a free port. The process has the printed `url`, its `origin`, and its `query` with the token.

    The prelude is Python that the server runs first.
    """
    program = f"{prelude}\nfrom paretoscope.cli import main; raise SystemExit(main())"
    options = ["--port=0", *([] if browser else ["--no-browser"]), *map(str, arguments)]
    command = [sys.executable, "-c", program, "serve", *options]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment)
    try:
        server.url = re.search(r"http://\S+", server.stdout.readline()).group()
        server.origin, server.query = re.match(r"http://[^/]+", server.url)[0], urlsplit(server.url).query
        yield server
    finally:
        server.send_signal(signal.SIGTERM)
        server.communicate(timeout=90)


@pytest.fixture(scope="session")
def chromium():
    with Chromium("chrome", percy_run=False, percy_finalize=False, wait_timeout=30) as browser:
        yield browser


@pytest.fixture
def serve():
    """Starts `paretoscope serve ARGUMENTS`, and ends it after the test."""
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(serving(*arguments, **options))


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """One address for all tests that need no arguments, so that the browser parses its scripts once."""
    home = tmp_path_factory.mktemp("home")
    with serving(PARETOSCOPE_HOME=str(home)) as server:
        server.home = home
        yield server


@pytest.fixture
def dashboard(chromium, serve, shared_server, monkeypatch):
    """Opens a path and returns the browser. The test fails if the console is not clean."""

    def open_page(path="/", *arguments):
        server = serve(*arguments) if arguments else shared_server
        chromium.base_url = server.origin
        chromium.driver.get(f"{server.origin}{path}{'&' if '?' in path else '?'}{server.query}")
        chromium.wait_for_element("#page > *")
        return chromium

    monkeypatch.setenv("PARETOSCOPE_HOME", str(shared_server.home))
    chromium.get_logs()
    yield open_page
    logs = chromium.get_logs()
    chromium.driver.execute_script("try { localStorage.clear(); sessionStorage.clear() } catch {}")
    chromium.driver.get("about:blank")
    for run in list_runs():
        delete_run(run.id)
    assert logs == []


@pytest.fixture
def search():
    """Searches in a file to the end, in this process, and returns the run."""

    def run_search(path, guesses=20_000, validation=0.2, **settings):
        chosen = Settings(guesses=guesses, seed=1, workers=1, **settings)
        run = create(read_table(path), Recipe(validation=validation), chosen, path.name)
        drive(run.id)
        return run

    return run_search
