"""Who may talk to the server: checks that run before every route, callback, asset and upload."""

import secrets
from urllib.parse import urlsplit

import flask

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    # Dash and Plotly need inline code. No source but the server itself is allowed.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def guard(server: flask.Flask, host: str, port: int, token: str | None) -> None:
    """Without a token, answer only to this machine's own names, which defeats DNS rebinding."""
    # Browsers share cookies between the ports of a host.
    cookie = f"paretoscope-token-{port}"

    def is_token(offered: str | None) -> bool:
        return bool(token and offered and secrets.compare_digest(offered.encode(), token.encode()))

    @server.before_request
    def check() -> flask.Response | None:
        request = flask.request
        if token is None:
            if urlsplit(f"//{request.host}").hostname not in (*LOOPBACK_NAMES, host):
                return _refusal(400, "This dashboard answers only to localhost.")
        elif not (is_token(request.args.get("token")) or is_token(request.cookies.get(cookie))):
            return _refusal(403, "This dashboard needs its token. Open the address it printed at its start.")
        if request.origin is not None and request.origin.partition("://")[2] != request.host:
            return _refusal(403, "Requests from other sites are refused.")
        return None

    @server.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        if token and is_token(flask.request.args.get("token")):
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response


def _refusal(status: int, message: str) -> flask.Response:
    return flask.Response(message + "\n", status, mimetype="text/plain")
