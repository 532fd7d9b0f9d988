"""The `numba` backend's entry point."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import cast

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Backend, require


def _load() -> Backend:
    # "auto" loads every backend to compare them, so numba itself is imported only when chosen.
    for module in ("numpy", "scipy.sparse", *([] if find_spec("numba") else ["numba"])):
        require(module, install="numba scipy", extra="numba")
    from . import numba_backend

    return cast(Backend, numba_backend)


@hookimpl
def maxent_tc_backends() -> dict[str, Callable[[], Backend]]:
    return {"numba": _load}
