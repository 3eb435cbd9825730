import argparse
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from paretoscope.commands import serve as serve_command
from paretoscope.commands.usage import COMMANDS
from paretoscope.pages.new import draft, ids
from paretoscope.pages.preset import Preset
from selenium.webdriver import ActionChains

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.store.catalog import delete_run, list_runs
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from tests.app.browser import Chromium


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
    with Chromium() as browser:
        yield browser


@pytest.fixture
def serve():
    """Starts `paretoscope serve ARGUMENTS`, and ends it after the test."""
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(serving(*arguments, **options))


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """One address for all tests, so that the browser parses its scripts once."""
    home = tmp_path_factory.mktemp("home")
    with serving(PARETOSCOPE_HOME=str(home)) as server:
        server.home = home
        yield server


def form_for(server, arguments):
    """The form for a new search, as `paretoscope serve ARGUMENTS` fills it in, but with its file uploaded."""
    COMMANDS["serve"](parser := argparse.ArgumentParser())
    options = parser.parse_args(["--seed=1", "--workers=1", *map(str, arguments)])
    readers = serve_command.reading_from, serve_command.recipe_from, serve_command.settings_from
    form = draft.opening(Preset(options.file or Path(), *(read(options) for read in readers)), {})
    source = None
    if options.file:
        sent = requests.put(f"{server.origin}/uploads?{server.query}", options.file.read_bytes())
        source = sent.json() | {"name": options.file.name}
    return form | {ids.SOURCE: source, draft._ORIGIN: draft.opening(None, {})[draft._ORIGIN]}


@pytest.fixture
def dashboard(chromium, shared_server, monkeypatch, request):
    """Opens a path and returns the browser. The test fails if the console is not clean.

    Arguments fill in the form for a new search. Unless the page is `searching`, it starts no search.
    """

    def leave():
        if not chromium.driver.current_url.startswith(f"{shared_server.origin}/"):
            chromium.driver.get(f"{shared_server.origin}/nowhere?{shared_server.query}")
        chromium.go("/nowhere")
        chromium.shows("#page", "There is no such page")

    def open_page(path="/", *arguments, searching=False):
        leave()
        memory = {"new": form_for(shared_server, arguments)} if arguments else {}
        script = """
            dash_clientside.set_props("memory", {data: arguments[0]});
            Object.assign(watch, {isSearching: arguments[1], launches: []});
            document.body.click();  // or a first press of Start could pass for the last test's second"""
        chromium.driver.execute_script(script, memory, searching)
        chromium.go(path)
        chromium.until("!watch.text('#page').includes('There is no such page')")
        return chromium

    monkeypatch.setenv("PARETOSCOPE_HOME", str(shared_server.home))
    chromium.base_url, failures = shared_server.origin, request.session.testsfailed
    chromium.get_logs()
    yield open_page
    logs = chromium.get_logs()
    if request.session.testsfailed == failures:
        leave()
    else:
        ActionChains(chromium.driver).reset_actions()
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
