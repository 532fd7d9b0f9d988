"""The `numpy` backend's entry point."""

from collections.abc import Callable
from typing import cast

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Backend, require


def _load() -> Backend:
    for module in ("numpy", "scipy.sparse"):
        require(module, install="numpy scipy", extra="numpy")
    from . import numpy_backend

    return cast(Backend, numpy_backend)


@hookimpl
def maxent_tc_backends() -> dict[str, Callable[[], Backend]]:
    return {"numpy": _load}
