"""Run the application in uvicorn."""

from __future__ import annotations

import logging
import socket
import warnings

import uvicorn
from fastapi import FastAPI

from maxent_tc import MaxentError, MaxentWarning

from .live_model import log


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
        uvicorn.Server(config).run([listener])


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
