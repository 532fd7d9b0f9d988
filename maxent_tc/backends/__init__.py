"""Backends: the few bulk operations that every algorithm is written against."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ..errors import MissingLibraryError, PluginError, warn
from ..support import registry
from .counting import Backend


def _python() -> Backend:
    from . import python

    return cast(Backend, python)  # its functions take only its own arrays


BACKENDS: dict[str, Callable[[], Backend]] = {"python": _python}


def load_backend(name: str) -> Backend:
    """The backend of this name, or for "auto" the fastest that starts at once."""
    return _started(registry.find("backend", name, BACKENDS)()) if name != "auto" else fastest(0)


def fastest(characters: float) -> Backend:
    """Among those whose libraries are installed, and whose start this much text repays."""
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
    repaid = [own for own in usable if getattr(own, "REPAID_BY", 0) <= characters]
    for backend in sorted(repaid, key=lambda own: -own.SPEED):
        try:
            return _started(backend)
        except PluginError as error:  # such as a numba that was built for another numpy
            warn(f"{error}. A slower backend takes its place")
    return usable[0]


def _started(backend: Backend) -> Backend:
    try:
        getattr(backend, "start", lambda: None)()
    except (Exception, SystemExit) as error:  # a library can fail in any way
        reason = str(error) if isinstance(error, PluginError) else repr(error)
        raise PluginError(f"the backend {backend.NAME!r} failed to start: {reason}") from error
    return backend
