import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from dash.testing.browser import Browser
from selenium import webdriver

from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.search.settings import Settings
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


@pytest.fixture(scope="session")
def chromium():
    with Chromium("chrome", percy_run=False, percy_finalize=False, wait_timeout=30) as browser:
        yield browser


@pytest.fixture
def serve():
    """Starts `paretoscope serve ARGUMENTS` on a free port. The process has its address as `url`."""
    servers = []

    def start(*arguments):
        program = "from paretoscope.cli import main; raise SystemExit(main())"
        command = [sys.executable, "-c", program, "serve", "--port=0", "--no-browser", *map(str, arguments)]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        servers.append(server)
        server.url = re.search(r"http://\S+", server.stdout.readline()).group()
        return server

    yield start
    for server in servers:
        server.send_signal(signal.SIGTERM)
        server.communicate(timeout=90)


@pytest.fixture
def dashboard(chromium, serve):
    """Opens a path of a new server and returns the browser. The test fails if the console is not clean."""

    def open_page(path="/", *arguments):
        chromium.base_url = re.match(r"http://[^/]+", serve(*arguments).url).group()
        chromium.driver.get(chromium.base_url + path)
        chromium.wait_for_element("#page > *")
        return chromium

    chromium.get_logs()
    yield open_page
    logs = chromium.get_logs()
    chromium.driver.get("about:blank")
    assert logs == []


@pytest.fixture
def search():
    """Searches in a file to the end, in this process, and returns the run."""

    def run_search(path, guesses=20_000, **settings):
        run = create(
            read_table(path), Recipe(), Settings(guesses=guesses, seed=1, workers=1, **settings), path.name
        )
        drive(run.id)
        return run

    return run_search
