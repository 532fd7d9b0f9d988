"""Serve a model over HTTP, with FastAPI and uvicorn."""

from __future__ import annotations

from collections.abc import Callable

from maxent_tc.hooks import hookimpl

from .serve import run


@hookimpl
def maxent_tc_services() -> dict[str, Callable[..., None]]:
    return {"serve": run}
