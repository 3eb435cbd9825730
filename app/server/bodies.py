"""Refusing a request by its headers. Waitress would store its whole body before the application saw it."""

import flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from .guards import Gate, Refusal


def guarded_channel(gate: Gate) -> type[HTTPChannel]:
    class Parser(HTTPRequestParser):
        content_length: int

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            # A short body stays in memory. To hang up on it could cost its sender the answer.
            may_spill = self.chunked or self.content_length >= self.adj.inbuf_overflow
            if may_spill and (refusal := gate.refusal(_without_body(self))):
                self.error, self.body_rcv = _error(refusal), None
                self.content_length, self.expect_continue = 0, False

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel


def _without_body(parsed: HTTPRequestParser) -> flask.Request:
    headers = {f"HTTP_{name}": value for name, value in parsed.headers.items()}
    return flask.Request(headers | {"QUERY_STRING": parsed.query, "wsgi.url_scheme": parsed.url_scheme})


def _error(refusal: Refusal) -> Error:
    error = Error(refusal.message)
    error.code, error.reason = refusal.status.value, refusal.status.phrase
    return error
