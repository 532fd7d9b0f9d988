"""Refuse a foreign Host on loopback. Otherwise a web site could point its own name at 127.0.0.1,
and read the service's answers through its visitor's browser."""

from __future__ import annotations

import functools
import ipaddress
import re

from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_PORT = re.compile(r"(?<!:):\d+$")
_REFUSAL = "the Host header is not localhost: to allow another name, serve with --allow-host NAME"


@functools.lru_cache(64)
def name_of(host: str) -> str:
    return _PORT.sub("", host).strip("[]").lower()


@functools.lru_cache(64)
def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return name == "localhost"


class HostCheck:
    def __init__(self, app: ASGIApp, allowed: frozenset[str]) -> None:
        self._app, self._allowed = app, allowed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and (server := scope.get("server")) and _is_loopback(server[0]):
            for key, value in scope["headers"]:
                if key == b"host":
                    name = name_of(value.decode("latin-1"))
                    if not (_is_loopback(name) or name in self._allowed):
                        app = JSONResponse({"detail": _REFUSAL}, 400)
        await app(scope, receive, send)
