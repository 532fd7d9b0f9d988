"""The HTTP service: `create_app` for any ASGI server, and `run` for the command."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from maxent_tc.plugin import require

if TYPE_CHECKING:
    from fastapi import FastAPI

_PACKAGES = "fastapi uvicorn httptools"


def create_app(
    path: str | os.PathLike[str], *, language: str | None = None, allowed_hosts: Iterable[str] = ()
) -> FastAPI:
    """Load and warm up a model, and give an ASGI application that serves it.

    Args:
        path: The model's file. The application takes up any good model that replaces it.
        language: Of the page, "en" or "zh". By default it follows the locale.
        allowed_hosts: Names besides localhost that a request over loopback may have as its Host.
    """
    require("fastapi", install=_PACKAGES, extra="serve")
    from .app import build

    return build(path, language, allowed_hosts)


def run(path: str, host: str, port: int, language: str, allowed_hosts: Iterable[str]) -> None:
    """Serve until the process is told to stop."""
    require("uvicorn", install=_PACKAGES, extra="serve")
    from .server import listen

    listen(create_app(path, language=language, allowed_hosts=[host, *allowed_hosts]), host, port)
