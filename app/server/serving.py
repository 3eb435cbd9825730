"""Serving the dashboard until Ctrl-C."""

import errno
import ipaddress
import logging
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import waitress

from srcore.errors import UserError
from srcore.search.settings import Settings
from srcore.tables.limits import MAX_BYTES
from srcore.tables.recipe import Recipe
from srcore.tables.table import Reading

from ..preset import Preset
from .application import create_app
from .jobs import SearchManager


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
    with _listen(host, port) as listener, tempfile.TemporaryDirectory(prefix="paretoscope-") as scratch:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        token = None if address.is_loopback else secrets.token_urlsafe(32)
        name = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
        url = f"http://{name}:{port}/{'new' if file else ''}{f'?token={token}' if token else ''}"
        # Waitress warns whenever a request waits for a thread, which is usual while a page loads.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with closing(SearchManager(Path(scratch))) as manager:
            app = create_app(preset, manager, host, port, token)
            server = waitress.create_server(
                app.server, sockets=[listener], threads=8, max_request_body_size=MAX_BYTES + 1
            )
            print(f"paretoscope is at {url}  (Ctrl-C to quit)", flush=True)
            if open_browser:
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            server.run()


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
