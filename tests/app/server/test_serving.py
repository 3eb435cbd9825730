import os
import re
import signal
import socket
from types import SimpleNamespace

import psutil
import pytest
import requests
from paretoscope.server.serving import serve as serve_here

from srcore.cores import lower_priority
from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.tables.table import Reading


def launch(server, file, **settings):
    """Makes a run and fires the background callback, as a page does."""
    run = create(read_table(file), Recipe(), Settings(workers=1, **settings), file.name)
    callbacks = requests.get(f"{server.origin}/_dash-dependencies?{server.query}").json()
    (output,) = (each["output"] for each in callbacks if each.get("background"))
    body = {
        "output": output,
        "outputs": [],
        "inputs": [{"id": "launch", "property": "data", "value": run.id}],
    }
    requests.post(f"{server.origin}/_dash-update-component?{server.query}", json=body).raise_for_status()
    return run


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

    assert len(searches()) == 2, "one searches, and the other waits for the next"
    assert long.summary().state.status == "running"
    assert searches()[0].nice() >= 10
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0
    state = long.summary().state
    assert state.status == "stopped"
    assert state.guesses == long.stream.totals().guesses > 0


def test_a_search_imports_nothing_from_the_working_folder(serve, noisy_file, tmp_path, wait_for):
    (folder := tmp_path / "work").mkdir()
    for module in ("random", "signal", "numba"):
        (folder / f"{module}.py").write_text("open('imported', 'w').close(); raise SystemExit")
    # As the installed command starts: with no working folder on its path.
    server = serve(prelude=f"import os, sys; sys.path[:] = filter(None, sys.path); os.chdir({str(folder)!r})")
    run = launch(server, noisy_file, guesses=100)
    wait_for(lambda: (folder / "imported").exists() or run.summary().state.status == "finished")
    assert not (folder / "imported").exists()


def test_on_windows_a_search_takes_a_lower_priority_class(monkeypatch):
    asked = []
    monkeypatch.delattr(os, "nice")
    monkeypatch.setattr(psutil, "WINDOWS", True)
    monkeypatch.setattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 0x4000, raising=False)
    monkeypatch.setattr(psutil, "Process", lambda pid: SimpleNamespace(nice=asked.append))
    lower_priority()
    assert asked == [0x4000]


def test_scripts_and_styles_keep_their_types_whatever_the_system_calls_them(serve):
    types = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
    server = serve(
        prelude=f"import mimetypes\nfor end in {types}: mimetypes.add_type('text/plain', '.' + end)"
    )
    with requests.Session() as browser:
        links = re.findall(r'(?:src|href)="([^"?]+)', browser.get(server.url).text)
        sent = {
            (link.split(".")[-1], browser.get(server.origin + link).headers["Content-Type"]) for link in links
        }
    assert sent == {(end, f"{type}; charset=utf-8") for end, type in types.items()}


_NOTE_WHAT_IS_OPEN = """
import os, psutil, shutil
remove = shutil.rmtree
def noting(path, *rest, **options):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    living = [each for each in family if each.status() != psutil.STATUS_ZOMBIE]
    if os.path.dirname(path) == os.environ["TMPDIR"]:
        print([file.path for each in living for file in each.open_files() if file.path.startswith(str(path))])
    remove(path, *rest, **options)
shutil.rmtree = noting
"""


@pytest.fixture
def temp(tmp_path):
    (folder := tmp_path / "temp").mkdir()
    return folder


def upload(server, temp):
    key = requests.put(f"{server.origin}/uploads?{server.query}", b"a,b\n1,2\n").json()["key"]
    (path,) = temp.rglob(key)
    return path


def test_a_closed_terminal_keeps_the_search_and_removes_the_temp_folder_with_nothing_open(
    serve, temp, noisy_file, wait_for
):
    server = serve(prelude=_NOTE_WHAT_IS_OPEN, TMPDIR=str(temp))
    requests.get(server.url).raise_for_status()
    table = upload(server, temp)
    assert [path for path in (table, *temp.iterdir()) if path.stat().st_mode & 0o077] == []
    run = launch(server, noisy_file, seconds=300)
    wait_for(lambda: run.summary().front)
    server.send_signal(signal.SIGHUP)
    assert server.wait(60) == 0
    assert server.stdout.read() == "[]\n"
    assert list(temp.iterdir()) == []
    assert run.summary().state.status == "stopped"


def test_a_killed_server_leaves_no_upload_and_a_living_one_keeps_its_own(serve, temp):
    def kill(server, with_children):
        children = psutil.Process(server.pid).children()
        for child in children:
            if with_children or "spawn_main" in str(child.cmdline()):
                child.kill()
        server.kill()
        server.wait()
        return children

    cut_off = serve(TMPDIR=str(temp))
    living = serve(TMPDIR=str(temp))
    abandoned, kept = upload(cut_off, temp), upload(living, temp)
    kill(cut_off, with_children=True)
    assert abandoned.exists()
    serve(TMPDIR=str(temp))
    assert (abandoned.exists(), kept.exists()) == (False, True)

    psutil.wait_procs(kill(living, with_children=False), timeout=20)
    assert not kept.exists()
