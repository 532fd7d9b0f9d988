"""Tasks for the workers: those that need a backend, and those that may warn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

from maxent_tc.plugin import Backend, Cluster, Held, collecting_warnings, load_backend, warn

T = TypeVar("T")


class Workers(NamedTuple):
    cluster: Cluster
    xp: Backend

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Held:
        """Call `function(*arguments, xp)`. A backend cannot travel, so its name does."""
        return self.cluster.submit(partial(_with_backend, function, self.xp.NAME), *arguments)

    def share(self, *values: Any) -> Held:
        """A tuple that many tasks need, so that it goes to each worker once."""
        return self.cluster.submit(tuple, values)


def _with_backend(function: Callable[..., T], backend: str, *arguments: Any) -> T:
    return function(*arguments, load_backend(backend))


def warning_once(results: Iterable[tuple[T, list[str]]]) -> Iterator[T]:
    """The results of `with_warnings`, whose warnings are given here."""
    told: set[str] = set()
    for result, messages in results:
        for message in messages:
            if message not in told:
                told.add(message)
                warn(message)
        yield result


def with_warnings(function: Callable[..., T], *arguments: Any) -> tuple[T, list[str]]:
    """Nobody watches a worker's stderr, so its warnings travel with its result."""
    with collecting_warnings() as messages:
        return function(*arguments), messages
