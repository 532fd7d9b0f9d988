"""Refuse a foreign Host on loopback. Otherwise a web site could point its own name at 127.0.0.1,
and read the service's answers through its visitor's browser."""

from __future__ import annotations

import functools
import ipaddress
import re

from fastapi import HTTPException, Request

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


def check_host(request: Request, allowed: frozenset[str]) -> None:
    if (server := request.scope.get("server")) and _is_loopback(server[0]):
        for name in map(name_of, request.headers.getlist("host")):
            if not (_is_loopback(name) or name in allowed):
                raise HTTPException(400, _REFUSAL)
