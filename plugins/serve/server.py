"""Run the application in uvicorn."""

from __future__ import annotations

import asyncio
import logging
import socket
import warnings
from typing import Any

import uvicorn
from fastapi import FastAPI

from maxent_tc import MaxentError, MaxentWarning

from .live_model import log
from .messages import STALL_SECONDS

_STALL_SECONDS_AT_EXIT = 2


def listen(app: FastAPI, host: str, port: int) -> None:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    warnings.simplefilter("default", MaxentWarning)  # once, and not for every request
    # An access log would hold query strings, where a client may have put a text.
    config = uvicorn.Config(
        app, access_log=False, log_config=None, ws="none", timeout_graceful_shutdown=30
    )
    config.load()
    with _bound(host, port) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        log.info("Serving at http://%s:%d/ (press Ctrl-C to stop)", shown, port)
        _Server(config).run([listener])


class _Server(uvicorn.Server):
    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        dropping = asyncio.create_task(_drop_stalled(self))
        try:
            await super().serve(sockets)
        finally:
            dropping.cancel()


async def _drop_stalled(server: uvicorn.Server) -> None:
    """uvicorn times only the silence after an answer, and even then waits until that is read."""
    waits: dict[Any, tuple[object, int]] = {}  # how far each client has got, and for how long
    while True:
        await asyncio.sleep(1)
        earlier, waits = waits, {}
        connections: list[Any] = list(server.server_state.connections)
        for connection in connections:
            request, unsent = connection.cycle, connection.transport.get_write_buffer_size()
            is_ours = request and not request.response_complete and not unsent
            # The route times a body, but an exit should not wait that long.
            if is_ours and not (server.should_exit and request.more_body):
                continue
            place, seconds = earlier.get(connection, (None, 0))
            seconds = seconds + 1 if place == (request, unsent) else 0
            waits[connection] = (request, unsent), seconds
            if seconds >= (_STALL_SECONDS_AT_EXIT if server.should_exit else STALL_SECONDS):
                connection.transport.abort()


def _bound(host: str, port: int) -> socket.socket:
    """Bound here, so that a port in use is an ordinary error and a free one can be announced."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise MaxentError(f"cannot listen on {host!r}, port {port}: {error}") from error
    # Connections inherit this. asyncio would not set it, and each answer would wait for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
