"""What the core asks of a cluster. The plugin that gives one schedules, spills and recovers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, Protocol

from ..errors import PluginError
from . import registry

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
