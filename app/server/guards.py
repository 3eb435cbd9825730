"""Who may talk to the server: checks that run before every route, callback, asset and upload."""

import hmac
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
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
_COOKIE_LIFE = timedelta(days=365)


@dataclass(frozen=True)
class Refusal:
    status: HTTPStatus
    message: str


@dataclass(frozen=True)
class Gate:
    token: str
    loopback_host: str | None
    """The address listened on, if it is loopback. Other names are then refused, against DNS rebinding."""

    @property
    def cookie(self) -> tuple[str, str]:
        """Its name and value. Browsers send it to every port of a host.

        So servers with different tokens use different names, and neither part gives the token away.
        """
        name, value = (hmac.digest(self.token.encode(), part, "sha256").hex() for part in (b"name", b"value"))
        return f"paretoscope-{name[:12]}", value

    def has_token(self, request: flask.Request) -> bool:
        return _is_same(request.args.get("token", ""), self.token)

    def refusal(self, request: flask.Request) -> Refusal | None:
        names = (*LOOPBACK_NAMES, self.loopback_host)
        if self.loopback_host and not (request.host and urlsplit(f"//{request.host}").hostname in names):
            return Refusal(HTTPStatus.BAD_REQUEST, "This dashboard answers only to localhost.")
        name, value = self.cookie
        if not (self.has_token(request) or _is_same(request.cookies.get(name, ""), value)):
            message = "This dashboard needs its token. Open the address it printed at its start."
            return Refusal(HTTPStatus.FORBIDDEN, message)
        if request.origin is not None and request.origin.partition("://")[2] != request.host:
            return Refusal(HTTPStatus.FORBIDDEN, "Requests from other sites are refused.")
        return None


def guard(server: flask.Flask, gate: Gate) -> None:
    @server.before_request
    def check() -> flask.Response | None:
        if refusal := gate.refusal(flask.request):
            return flask.Response(refusal.message + "\n", refusal.status, mimetype="text/plain")
        return None

    @server.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        if gate.has_token(flask.request):
            response.set_cookie(*gate.cookie, max_age=_COOKIE_LIFE, httponly=True, samesite="Lax")
        return response


def _is_same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(), secret.encode())
