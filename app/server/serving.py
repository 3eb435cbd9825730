"""Serving the dashboard until Ctrl-C."""

import errno
import gc
import html
import ipaddress
import logging
import signal
import socket
import threading
import webbrowser
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import waitress

from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.tables.limits import MAX_BYTES
from srcore.tables.recipe import Recipe
from srcore.tables.table import Reading

from ..pages.preset import Preset
from .application import create_app
from .bodies import guarded_channel
from .guards import Gate
from .jobs import SearchManager
from .scratch import scratch_folder
from .tokens import users_token


def serve(
    file: Path | None,
    reading: Reading,
    recipe: Recipe,
    host: str,
    port: int,
    open_browser: bool,
    settings: Settings | None = None,
) -> None:
    """Port 0 takes any free one."""
    preset = Preset(file.resolve(), reading, recipe, settings or Settings()) if file else None
    with _listen(host, port) as listener, scratch_folder() as scratch:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        gate = Gate(users_token(), host if address.is_loopback else None)
        name = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
        url = f"http://{name}:{port}/{'new' if file else ''}?{urlencode({'token': gate.token})}"
        # Waitress warns whenever a request waits for a thread, which is usual while a page loads.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        _quit_on_signals()
        with closing(SearchManager(scratch / "jobs")) as manager:
            app = create_app(preset, manager, gate)
            gc.freeze()  # or every large request has the collector walk through all the modules
            server = waitress.create_server(
                app.server, sockets=[listener], threads=8, max_request_body_size=MAX_BYTES + 1
            )
            server.channel_class = guarded_channel(gate)
            print(f"paretoscope is at {url}  (Ctrl-C to quit)", flush=True)
            if open_browser:
                threading.Thread(target=webbrowser.open, args=(_way_in(url, scratch),), daemon=True).start()
            server.run()


def _way_in(url: str, scratch: Path) -> str:
    """A private page that leads to the address. Every account can read a browser's command line."""
    page, link = scratch / "open.html", html.escape(url)
    page.touch(mode=0o600)
    page.write_text(
        f'<!DOCTYPE html><meta charset="utf-8"><meta http-equiv="refresh" content="0;url={link}">'
        f'<title>paretoscope</title><a href="{link}">Open paretoscope</a>',
        "utf-8",
    )
    return page.as_uri()


def _quit_on_signals() -> None:
    def hang_up(number: int, frame: object) -> None:
        # A closing terminal and its shell each send one, and the second must not cut the quitting short.
        signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # `nohup` ignores it on purpose.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, hang_up)


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UserError(f"A port is a number from 0 to 65535, not {port}.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is in use, perhaps by another paretoscope. Choose another with --port."
            ) from error
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
