import re
import signal
import socket

import psutil
import pytest
import requests
from paretoscope.server.serving import serve as serve_here

from srcore.errors import UserError
from srcore.runs.creation import create
from srcore.search.settings import Settings
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.tables.table import Reading


def launch(server, file, **settings):
    """Makes a run and fires the background callback, as a page does."""
    run = create(read_table(file), Recipe(), Settings(workers=1, **settings), file.name)
    callbacks = requests.get(server.url + "_dash-dependencies").json()
    (output,) = (each["output"] for each in callbacks if each.get("background"))
    body = {
        "output": output,
        "outputs": [],
        "inputs": [{"id": "launch", "property": "data", "value": run.id}],
    }
    requests.post(server.url + "_dash-update-component", json=body).raise_for_status()
    return run


def test_on_loopback_only_this_machines_names_and_pages_are_answered(serve):
    url = serve().url
    page = requests.get(url)
    assert page.status_code == 200
    assert page.headers["X-Frame-Options"] == "DENY"
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert {link[0] for link in re.findall(r'(?:src|href)="([^"]+)', page.text)} == {"/"}
    assert requests.get(url, headers={"Host": "localhost:9000"}).status_code == 200
    assert requests.get(url, headers={"Host": "rebound.example"}).status_code == 400
    for origin, status in ((url.rstrip("/"), 201), ("http://other.example", 403), ("null", 403)):
        assert requests.put(url + "uploads", b"a,b\n1,2\n", headers={"Origin": origin}).status_code == status


def test_on_other_addresses_everything_needs_the_token(serve):
    url = serve("--host=0.0.0.0").url
    base, token = url.split("?token=")
    assert len(token) >= 32
    pages = ["", "new", "runs/x", "assets/theme.css", "_dash-layout", "_dash-dependencies", "_favicon.ico"]
    calls = [*(("GET", page) for page in pages), ("POST", "_dash-update-component"), ("PUT", "uploads")]
    for method, path in calls:
        for query in ("", "?token=", "?token=wröng"):
            assert requests.request(method, base + path + query).status_code == 403
    with requests.Session() as browser:
        assert "HttpOnly" in browser.get(url).headers["Set-Cookie"]
        assert [browser.get(base + page).status_code for page in pages] == [200] * len(pages)
        assert (
            browser.put(base + "uploads", b"1", headers={"Origin": "http://other.example"}).status_code == 403
        )


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UserError, match=f"Port {port} is in use"):
            serve_here(None, Reading(), Recipe(), "127.0.0.1", port, open_browser=False)


def test_a_search_outlives_a_second_one_and_ctrl_c_keeps_its_results(serve, noisy_file, wait_for):
    server = serve()
    long, short = launch(server, noisy_file, seconds=300), launch(server, noisy_file, guesses=2000)
    wait_for(lambda: short.summary().state.status == "finished" and long.summary().front)

    def searches():
        children = psutil.Process(server.pid).children()
        return [
            child for child in children if child.status() == "zombie" or "spawn_main" in str(child.cmdline())
        ]

    wait_for(lambda: len(searches()) == 1)
    assert long.summary().state.status == "running"
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0
    state = long.summary().state
    assert state.status == "stopped"
    assert state.guesses == long.stream.totals().guesses > 0
