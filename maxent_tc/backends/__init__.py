"""Backends: the few bulk operations that every algorithm is written against."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from .. import registry
from ..errors import PluginError
from .protocol import Backend


def _python() -> Backend:
    from . import python

    return python


BACKENDS: dict[str, Callable[[], Backend]] = {"python": _python}


def load_backend(name: str) -> Backend:
    """The backend of this name, or for "auto" the fastest whose libraries are installed."""
    if name != "auto":
        return registry.find("backend", name, BACKENDS)()
    usable = [_python()]
    for offered in sorted(registry.offers("backend")):
        with contextlib.suppress(PluginError):
            usable.append(load_backend(offered))
    return max(usable, key=lambda backend: backend.SPEED)
