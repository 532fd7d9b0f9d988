"""What the core asks of a cluster. The plugin that gives one schedules, spills and recovers."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from ..errors import MaxentWarning, PluginError, warn
from . import registry

T = TypeVar("T")
Held = Any  # stands for a value that stays on a worker, for as long as this is kept


class Cluster(Protocol):
    workers: int
    memory: float  # the bytes that one task may count on
    folder: str  # for files that this process writes and the workers read

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Held:
        """Call a pure function, if possible where its first argument is held. It gets a copy of
        each argument, with the value in place of any that is held."""

    def gather(self, held: Iterable[Held], /) -> Iterator[Any]:
        """The values in order. It reads only far enough ahead to keep the workers busy."""


def connect(where: object) -> AbstractContextManager[Cluster]:
    service = registry.service("cluster")
    if service is None:
        raise PluginError("a cluster needs Dask: " + registry.how_to_get("'maxent_tc[dask]'"))
    connection: AbstractContextManager[Cluster] = service(where)
    return connection


def with_warnings(function: Callable[..., T], *arguments: Any) -> tuple[T, list[str]]:
    """Nobody watches a worker's stderr, so its warnings travel with its result."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", MaxentWarning)
        result = function(*arguments)
    return result, [str(each.message) for each in caught if each.category is MaxentWarning]


def warn_once(messages: Iterable[str], told: set[str]) -> None:
    for message in messages:
        if message not in told:
            told.add(message)
            warn(message)
