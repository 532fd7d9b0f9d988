"""The numba backend: it trains as numpy does, and classifies in one compiled loop."""

from typing import Any

from maxent_tc.plugin import Extractor, PluginError, Table, require

from ..numpy_backend import *  # noqa: F403

NAME = "numba"
SPEED = 20
SCORES_BATCHES = True
REPAID_BY = 15_000_000  # characters: on these it saves the half second that it takes to start


def start() -> None:
    """Import numba, and compile the loop or read it from numba's cache."""
    if require("numba", install="numba", extra="numba").config.DISABLE_JIT:
        raise PluginError("NUMBA_DISABLE_JIT is set, so numba compiles nothing: unset it")
    from . import layout  # noqa: F401


def table_scorer(table: Table, extractor: Extractor) -> Any:  # type: ignore[no-redef]
    from .layout import CompiledScorer

    return CompiledScorer(table, extractor)
