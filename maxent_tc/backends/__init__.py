"""Backends: the few bulk operations that every algorithm is written against."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ..errors import MissingLibraryError, warn
from ..support import registry
from .counting import Backend


def _python() -> Backend:
    from . import python

    return cast(Backend, python)  # its functions take only its own arrays


BACKENDS: dict[str, Callable[[], Backend]] = {"python": _python}


_in_use: list[Backend] = []


def backend_in_use() -> Backend | None:
    """The backend that "auto" last found, if it has looked. It costs no import."""
    return _in_use[0] if _in_use else None


def load_backend(name: str) -> Backend:
    """The backend of this name, or for "auto" the fastest whose libraries are installed."""
    if name != "auto":
        return registry.find("backend", name, BACKENDS)()
    usable = [_python()]
    for offered, offers in sorted(registry.offers("backend").items()):
        # Outside the `try`, so that a clash is an error.
        if offered in BACKENDS or not (offer := registry.sole_offer("backend", offered)):
            continue
        try:
            usable.append(offer.component())
        except (Exception, SystemExit) as error:
            # An extra that is not installed is normal, but a replacement hides another backend.
            if not isinstance(error, MissingLibraryError) or len(offers) > 1:
                warn(f"plugin {offer.plugin!r} failed to load the backend {offered!r}: {error!r}")
    fastest = max(usable, key=lambda backend: backend.SPEED)
    _in_use[:] = [fastest]
    return fastest
