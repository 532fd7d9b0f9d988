"""The numba backend: it trains as numpy does, and classifies in one compiled loop."""

from typing import Any

from maxent_tc.plugin import Extractor, Table, require

from ..numpy_backend import *  # noqa: F403

NAME = "numba"
SPEED = 20
SCORES_BATCHES = True
REPAID_BY = 15_000_000  # characters: on these it saves the half second that it takes to start


def start() -> None:
    """Import numba, and compile the loop or read it from numba's cache."""
    require("numba", install="numba", extra="numba")
    from . import layout  # noqa: F401


def table_scorer(table: Table, extractor: Extractor) -> Any:  # type: ignore[no-redef]
    from .layout import CompiledScorer

    return CompiledScorer(table, extractor)
